"""Numbering distinct values, for the code whose results are recorded byte for byte."""

import numpy as np
from numpy.typing import ArrayLike


def numbered(values: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct values in order, and each value's place among them.

    Asking for the first indices makes NumPy sort stably. Its other `argsort` depends on the
    processor's vector instructions, and QEMU 7.2, on which the record is checked, gets those wrong.
    """
    distinct, _, places = np.unique(values, return_index=True, return_inverse=True)
    return distinct, places
