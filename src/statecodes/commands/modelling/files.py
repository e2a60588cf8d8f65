"""The files in a fit's output folder."""

from pathlib import Path

import numpy as np

from statecodes.storage import load_arrays, save_arrays

SUMMARY = "summary.json"
MODEL = "model.npz"
DIAGNOSTICS = "diagnostics.npz"
DENSITY_PLOT = "density.png"
CALIBRATION_PLOT = "calibration.png"
MODEL_KIND = "table model"
_DIAGNOSTICS_FORMAT = ("fit diagnostics", 2)

OUTPUTS = SUMMARY, MODEL, DIAGNOSTICS, DENSITY_PLOT, CALIBRATION_PLOT


def save_diagnostics(folder: Path, arrays: dict[str, np.ndarray], targets: list[str]) -> None:
    save_arrays(folder / DIAGNOSTICS, *_DIAGNOSTICS_FORMAT, arrays, {"targets": targets})


def load_diagnostics(folder: Path) -> tuple[dict[str, np.ndarray], list[str]]:
    arrays, metadata = load_arrays(folder / DIAGNOSTICS, *_DIAGNOSTICS_FORMAT)
    return arrays, metadata["targets"]
