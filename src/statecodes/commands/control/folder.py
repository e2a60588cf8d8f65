"""The folder that `statecodes learn` writes, and that `act` and `evaluate` read."""

from pathlib import Path

from statecodes.control.controller import Controller
from statecodes.errors import InputError

CONTROLLER = "controller.npz"
SPACE = "space.npz"
CELLS = "cells.csv"
IMAGE = "controller.png"
SUMMARY = "summary.json"
SUMMARY_KIND, SUMMARY_VERSION = "controller summary", 1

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
