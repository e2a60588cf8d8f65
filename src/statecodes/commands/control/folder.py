"""The folder that `statecodes learn` writes, and that `act` and `evaluate` read."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from statecodes.control.controller import Controller
from statecodes.errors import InputError

CONTROLLER = "controller.npz"
SPACE = "space.npz"
CELLS = "cells.csv"
IMAGE = "controller.png"
SUMMARY = "summary.json"
SUMMARY_KIND, SUMMARY_VERSION = "controller summary", 2

OUTPUTS = CONTROLLER, SPACE, CELLS, IMAGE, SUMMARY


def controller_path(folder: Path) -> Path:
    path = folder if folder.suffix == ".npz" and folder.is_file() else folder / CONTROLLER
    if not path.is_file():
        raise InputError(
            f"{folder}: holds no {CONTROLLER}. Give the folder that `statecodes learn` wrote."
        )
    return path


def load_controller(folder: Path) -> Controller:
    return Controller.load(controller_path(folder))


def open_controller(path: Path) -> Controller:
    """Return a stored controller, which reads tables as its log was read if `learn` made it."""
    controller = Controller.load(path)
    if "input" not in controller.report_:
        return controller
    return TableController.from_arrays(*controller.to_arrays())


def observed_columns(report: dict[str, Any]) -> list[str]:
    """Return the log's names for the observations. One of its columns may hold a list of them."""
    return report.get("input", {}).get("roles", {}).get("observation", report["columns"] or [])


class TableController(Controller):
    """A controller that also takes a file's name, and reads it or a data frame as `act` does."""

    def _as_logged(self, levels: np.ndarray) -> np.ndarray:
        """One column of plain actions gives one value for each row."""
        actions = super()._as_logged(levels)
        is_plain = self.report_.get("input", {}).get("action_widths") == [0]
        return actions[:, 0] if is_plain and actions.ndim > 1 else actions

    def _readings(self, observations: Any) -> tuple[np.ndarray, bool]:
        from statecodes.commands.control.act import observations_in
        from statecodes.commands.given_table import given_table

        self._check_fitted()
        if isinstance(observations, str | PathLike) or self._needs_reading(observations):
            names = observed_columns(self.report_)
            with given_table(observations, names) as table:
                observations = observations_in(table, names, self.report_)[0]
        return super()._readings(observations)

    def _needs_reading(self, frame: Any) -> bool:
        """Numbers under the controller's own names, or under none, are taken as they are."""
        if not any(isinstance(name, str) for name in getattr(frame, "columns", ())):
            return False
        kinds = {name: np.asarray(frame[name]).dtype.kind for name in frame.columns}
        return any(kinds.get(name, "O") not in "biuf" for name in self.report_["columns"] or ())
