"""A fitted density together with the columns that it reads, stored without pickles."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from statecodes.base import Arrays, Packed, Stored
from statecodes.commands.given_table import given_table
from statecodes.commands.modelling.columns import Input, column_values
from statecodes.commands.modelling.files import MODEL_KIND
from statecodes.commands.modelling.matching import match_columns
from statecodes.density.reduced import ReducedDensity
from statecodes.errors import InputError
from statecodes.notes import Note
from statecodes.seeds import RandomState
from statecodes.tables.table import Table


@dataclass(frozen=True, repr=False)
class TableModel(Stored):
    """The model of `statecodes fit`, as `statecodes.load` gives it.

    A `table` is a file's name or a data frame. Its columns are found by name, and its categories
    and codes for missing values are read as in the fitted table. A result has a row for each row,
    and with several targets, a last axis for them.

    Attributes
    ----------
    density : ReducedDensity
        The fitted density, which takes what `encode` returns.
    inputs, targets : list
        The columns. An input has a `name`, and `levels` if it holds categories.

    Examples
    --------
    >>> import subprocess, sys, tempfile
    >>> from pathlib import Path
    >>> from statecodes import load
    >>> x, noise = np.random.default_rng(0).normal(0, [[1], [0.1]], (2, 60))
    >>> fit = [Path(sys.executable).with_name("statecodes"), "fit", "rows.csv", "--target", "y"]
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     pd.DataFrame({"x": x, "y": 2 * x + noise}).to_csv(f"{folder}/rows.csv", index=False)
    ...     _ = subprocess.run([*fit, "--out", "model"], cwd=folder, capture_output=True)
    ...     model = load(f"{folder}/model")
    >>> model.predict(pd.DataFrame({"x": [1.0]})).round().tolist()
    [2.0]
    """

    _format = (MODEL_KIND, 3)

    density: ReducedDensity
    inputs: list[Input]
    targets: list[str]
    positions: list[str]  # the fitted table's columns if it had no header; "" for an empty one
    table_sha256: str
    codes: dict[str, list[str]]  # what stands for a missing value in each column

    def __repr__(self) -> str:
        return f"<TableModel of {', '.join(self.targets)}: {len(self.inputs)} input(s)>"

    @property
    def warnings_(self) -> list[Note]:
        """What the density's fit warned of."""
        return self.density.warnings_

    def encode(self, table: Any) -> np.ndarray | pd.DataFrame:
        """Return the inputs in the form that `density` takes."""
        return self._read(table)[0]

    def predict(self, table: Any) -> np.ndarray:
        """Return the targets' means."""
        return self._by_target(self.density.predict(self._read(table)[0]))

    def quantile(self, table: Any, levels: ArrayLike) -> np.ndarray:
        """Return the targets' quantiles, as rows × levels."""
        return self._by_target(self.density.quantile(self._read(table)[0], levels))

    def sample(
        self, table: Any, n_samples: int | None = None, random_state: RandomState = None
    ) -> np.ndarray:
        """Return a draw for each row, or with `n_samples`, rows × samples."""
        return self._by_target(self.density.sample(self._read(table)[0], n_samples, random_state))

    def log_pdf(self, table: Any) -> np.ndarray:
        """Return the log-density of the table's own targets, or NaN where one is missing."""
        X, Y = self._read(table, with_targets=True)
        result, known = np.full(len(X), np.nan), ~np.isnan(Y).any(axis=1)
        if known.any():
            result[known] = self.density.log_pdf(X[known], Y[known])
        return result

    def _by_target(self, values: np.ndarray) -> np.ndarray:
        return values[..., 0] if len(self.targets) == 1 else values

    def _read(self, source: Any, with_targets: bool = False) -> tuple[Any, np.ndarray]:
        with given_table(source, [*(each.name for each in self.inputs), *self.targets]) as table:
            found = match_columns(table, self, with_targets)
            X = self.rows([input_values(table, found[each.name], each) for each in self.inputs])
            Y = [
                input_values(table, found[name], Input(name))
                for name in self.targets * with_targets
            ]
        return X, np.transpose(Y)

    @property
    def takes_gaps(self) -> bool:
        """Whether it predicts rows with missing or new values, as format version 1 does not."""
        return hasattr(self.density, "encoded_names_")

    def rows(self, columns: list[np.ndarray]) -> np.ndarray | pd.DataFrame:
        """Return the inputs' numbers and labels in the form that the density takes."""
        pairs = zip(self.inputs, columns, strict=True)
        if self.takes_gaps:
            return pd.DataFrame({column.name: values for column, values in pairs})
        return np.hstack([column.encode(values) for column, values in pairs])

    def to_arrays(self) -> Packed:
        """Return what `save` stores, as plain arrays and JSON metadata."""
        arrays, density = self.density.to_arrays()
        return arrays, {
            "density": density,
            "inputs": [
                {"name": each.name, "levels": each.levels, "low": each.low, "high": each.high}
                for each in self.inputs
            ],
            "targets": self.targets,
            "positions": self.positions,
            "table_sha256": self.table_sha256,
            "codes": self.codes,
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays, metadata: Mapping[str, Any]) -> Self:
        """Return what `to_arrays` described."""
        try:
            inputs = [
                Input(each["name"], each["levels"], each["low"], each["high"])
                for each in metadata["inputs"]
            ]
            model = cls(
                ReducedDensity.from_arrays(arrays, metadata["density"]),
                inputs,
                metadata["targets"],
                metadata["positions"],
                metadata["table_sha256"],
                metadata.get("codes", {}),
            )
            # One prediction shows that the parts belong together.
            row = model.rows(
                [np.array([each.levels[0] if each.levels else each.low]) for each in inputs]
            )
            if not np.isfinite(model.density.predict(row).reshape(len(model.targets))).all():
                raise ValueError("it predicts no number")
        except (KeyError, TypeError, ValueError) as error:
            cause = str(error).partition("\n")[0].rstrip(".")
            raise InputError(f"damaged ({cause}). Run `statecodes fit` again.") from None
        return model


def input_values(table: Table, name: str | None, column: Input) -> np.ndarray:
    """Return what the table holds under `name`, or only gaps if that column is empty."""
    if name is not None:
        return column_values(table, name, categorical=column.levels is not None)
    return np.full(len(table), np.nan) if column.levels is None else np.full(len(table), "", object)
