"""`load`: from any stored file to its object."""

from pathlib import Path
from typing import Any

import statecodes
from statecodes.errors import InputError
from statecodes.storage import opening, stored_kind

# Each kind of file, and its class. Only the class that is needed gets imported.
_PUBLIC_CLASSES = {
    "GeCRP": "GeCRP",
    "LSCDE": "LSCDE",
    "EpsilonKDE": "EpsilonKDE",
    "ReducedDensity": "ReducedDensity",
    "SCEReducer": "SCEReducer",
    "SMIReducer": "SMIReducer",
    "TransitionModel": "TransitionModel",
    "policy": "Policy",
}
_IN_FOLDER = ("model.npz", "controller.npz")


def load(path: str | Path) -> Any:
    """Open any file that a `save` wrote, or the folder of `statecodes fit` or `statecodes learn`.

    The folder of `fit` gives a `TableModel`, and that of `learn` a `Controller`. Both take a file's
    name or a data frame, and read its columns as `statecodes predict` and `statecodes act` do.
    Opening a file never runs code from it.

    Parameters
    ----------
    path
        The file or the folder.

    Examples
    --------
    >>> import tempfile
    >>> P = {0: {"wait": [(1.0, 0, 1.0, False)], "leave": [(1.0, 1, 5.0, True)]}, 1: {}}
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     statecodes.solve(P, discount=0.5).save(f"{folder}/policy.npz")
    ...     load(f"{folder}/policy.npz")(0)
    'leave'
    """
    path = _file_in(Path(path)) if Path(path).is_dir() else Path(path)
    match kind := stored_kind(path):
        case None:
            return _options(path)
        case "state space":
            from statecodes.spaces.space import Space

            return Space.load(path)
        case "path table":
            from statecodes.paths.weights import PathTable

            return PathTable.load(path)
        case "table model":
            from statecodes.commands.modelling.model_file import TableModel

            return TableModel.load(path)
        case "controller":
            from statecodes.commands.control.folder import open_controller

            return open_controller(path)
    if kind not in _PUBLIC_CLASSES:
        raise InputError(f"{path}: holds {kind!r}, which `load` does not open.")
    return getattr(statecodes, _PUBLIC_CLASSES[kind]).load(path)


def _file_in(folder: Path) -> Path:
    found = [folder / name for name in _IN_FOLDER if (folder / name).is_file()]
    if len(found) > 1:
        raise InputError(f"{folder}: holds both {' and '.join(_IN_FOLDER)}. Name one of them.")
    if not found:
        raise InputError(
            f"{folder}: holds no {' or '.join(_IN_FOLDER)}. Give the folder that `statecodes fit` "
            "or `statecodes learn` wrote, or a file that a `save` wrote."
        )
    return found[0]


def _options(path: Path) -> Any:
    """Options are the one thing that is saved as JSON."""
    with opening(path, "array"), path.open("rb") as file:
        is_json = file.read(100).lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{")
    if not is_json:
        raise InputError(
            f"{path}: damaged, or not a file that a `save` wrote. For a map, a graph or a log, "
            "use `load_space`."
        )
    return statecodes.OptionSet.load(path)
