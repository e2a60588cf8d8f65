"""The contract of all that is fitted: parameters, repr, `save` and `load`, `warnings_`, progress.

Nothing here imports scikit-learn, which takes longer to load than many commands take to run.
"""

import inspect
import reprlib
import warnings
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from statecodes.errors import InputError, suggestion
from statecodes.notes import Note
from statecodes.storage import load_arrays, opening, save_arrays

Progress = Callable[[str, int, int], None]
"""Is called with the name of a stage, the steps done, and the most steps that it may take."""

Arrays = Mapping[str, np.ndarray]
Packed = tuple[dict[str, np.ndarray], dict[str, Any]]


def silent(stage: str, done: int, total: int) -> None:
    """The `Progress` that tells nobody."""


class Stored:
    """Kept in one .npz file. A subclass names its format, and each field in `to_arrays`."""

    _format: ClassVar[tuple[str, int]]  # the kind of file, and its newest version

    def save(self, path: str | Path) -> None:
        """Store it in one .npz file, which holds no pickle. `statecodes.load` opens it."""
        save_arrays(path, *self._format, *self.to_arrays())

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Return what `save` stored, and refuse a file of another class."""
        arrays, metadata = load_arrays(path, *cls._format)
        with opening(path, cls._format[0]):
            try:
                return cls.from_arrays(dict(arrays), metadata)
            except InputError as error:
                raise InputError(f"{path}: {error}") from None

    def to_arrays(self) -> Packed:
        """Return what `save` stores, as plain arrays and JSON metadata."""
        raise NotImplementedError

    @classmethod
    def from_arrays(cls, arrays: Arrays, metadata: Mapping[str, Any]) -> Self:
        """Return what `to_arrays` described."""
        raise NotImplementedError


class Estimator(Stored):
    """`__init__` only keeps its arguments, so that scikit-learn's `clone` works.

    The seed is called `random_state`. `fit` takes a `Progress` as the keyword `progress`, returns
    the estimator, and sets `warnings_` to the notes that it warned of.
    """

    warnings_: list[Note]

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the parameters by name."""
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **parameters: Any) -> Self:
        """Change parameters for the next fit."""
        known = self.get_params()
        if unknown := [name for name in parameters if name not in known]:
            hint = suggestion(unknown[0], known)
            raise InputError(f"{type(self).__name__} has no parameter {unknown[0]!r}.{hint}")
        for name, value in parameters.items():
            setattr(self, name, value)
        return self

    def __repr__(self) -> str:
        defaults = inspect.signature(type(self)).parameters
        changed = (
            f"{name}={reprlib.repr(value)}"
            for name, value in sorted(self.get_params().items())
            if repr(value) != repr(defaults[name].default)
        )
        return f"{type(self).__name__}({', '.join(changed)})"

    def _check_fitted(self) -> None:
        if not hasattr(self, "warnings_"):
            from sklearn.exceptions import NotFittedError

            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call fit first.")

    def _warn(self, category: type[Warning], stacklevel: int) -> None:
        """Give each of `warnings_` as a warning. `stacklevel` counts from the caller."""
        for note in self.warnings_:
            warnings.warn(note, category, stacklevel=stacklevel + 1)


def plain_parameters(estimator: Estimator, names: Iterable[str]) -> dict[str, Any]:
    """Return the named parameters fit for JSON. A generator is no seed, and becomes None."""
    values = {name: getattr(estimator, name) for name in names}
    if not isinstance(values.get("random_state", 0), int | np.integer):
        values["random_state"] = None
    return {name: np.asarray(value).tolist() for name, value in values.items()}


def nested(prefix: str, arrays: Arrays) -> dict[str, np.ndarray]:
    """Name a part's arrays so that they can share a file with others."""
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def part(prefix: str, arrays: Arrays) -> dict[str, np.ndarray]:
    """Return the arrays that `nested` was given."""
    start = f"{prefix}."
    return {name.removeprefix(start): arrays[name] for name in arrays if name.startswith(start)}
