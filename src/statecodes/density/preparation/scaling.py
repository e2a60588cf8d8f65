"""Column-wise changes of unit."""

from dataclasses import dataclass

import numpy as np

from statecodes.density.kernels import Array


@dataclass(frozen=True)
class Scaling:
    """Maps values to (values - offset) / scale."""

    offset: Array
    scale: Array

    @classmethod
    def learn(cls, values: Array, kind: str) -> "Scaling":
        """Centre each column, and give it unit "range" or unit ("standard") variance."""
        scale = np.ptp(values, axis=0) if kind == "range" else values.std(axis=0)
        return cls(values.mean(axis=0), np.where(is_constant(values), 1.0, scale))

    def __call__(self, values: Array) -> Array:
        return (values - self.offset) / self.scale


def is_constant(values: Array) -> np.ndarray:
    """Mark the columns that vary by no more than rounding."""
    return np.ptp(values, axis=0) <= 1e-14 * abs(values).max(axis=0)
