"""Settings of the search for subspaces and densities. The defaults are the published protocol."""

import math
from dataclasses import dataclass

from statecodes.checks import check_choice, check_count
from statecodes.errors import InputError

WIDTH_FLOOR = 10**-1.5
"""The narrowest kernel, as a share of the output's range."""

_CHOICES = {
    "scaling": ("range", "standard"),
    "optimiser": ("lbfgs", "geodesic"),
    "empty_neighbourhood": ("ineligible", "allowed"),
}
_SMALLEST_COUNTS = {
    "n_widths": 1,
    "n_ridges": 1,
    "n_centres": 2,
    "n_search_centres": 2,
    "n_folds": 2,
    "n_starts": 1,
    "max_iterations": 1,
    "max_dimension": 1,
    "patience": 1,
    "max_test_rows": 1,
}


@dataclass(frozen=True)
class Protocol:
    """Every field is a JSON scalar. Grids are evenly spaced in the logarithm."""

    scaling: str = "range"
    """Over the whole data set: "range" maps to [0, 1] and "standard" to unit variance."""
    min_width: float = WIDTH_FLOOR
    max_width: float = 10**0.5
    n_widths: int = 9
    separate_widths: bool = False
    """Whether inputs and outputs each get a kernel width of their own."""
    min_ridge: float = 1e-3
    max_ridge: float = 10.0
    n_ridges: int = 9
    n_centres: int = 500
    n_search_centres: int = 500
    """Centres while subspaces and widths are compared. The final fit has `n_centres`."""
    empty_neighbourhood: str = "ineligible"
    """Whether εKDE may take an ε that leaves a held-out row without a neighbour."""
    n_folds: int = 5
    n_starts: int = 1
    """How many starting subspaces are optimised in each fold and dimension (3× if it is given)."""
    max_iterations: int = 20
    optimiser: str = "lbfgs"
    max_dimension: int | None = None
    patience: int | None = None
    """End the search after this many dimensions in a row bring no gain. None tries every one."""
    max_test_rows: int = 2000
    normaliser_floor: float = 2.2e-16
    """LSCDE is divided by at least this, as in its author's code, so it fades far from the data."""

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            check_choice(name, getattr(self, name), choices)
        for name, smallest in _SMALLEST_COUNTS.items():
            if name not in ("max_dimension", "patience") or getattr(self, name) is not None:
                check_count(name, getattr(self, name), smallest)
        for grid in ("width", "ridge"):
            low, high = getattr(self, f"min_{grid}"), getattr(self, f"max_{grid}")
            if not 0 < low <= high < math.inf:
                raise InputError(f"0 < min_{grid} <= max_{grid} must hold; got {low} and {high}.")
        if not 0 <= self.normaliser_floor < math.inf:
            raise InputError(f"normaliser_floor must be 0 or more; got {self.normaliser_floor}.")

    @property
    def widths(self) -> tuple[float, ...]:
        return _log_spaced(self.min_width, self.max_width, self.n_widths)

    @property
    def ridges(self) -> tuple[float, ...]:
        return _log_spaced(self.min_ridge, self.max_ridge, self.n_ridges)


def _log_spaced(low: float, high: float, count: int) -> tuple[float, ...]:
    return tuple(low * (high / low) ** (step / max(count - 1, 1)) for step in range(count))


FOR_USERS = Protocol(
    n_search_centres=100, empty_neighbourhood="allowed", patience=2, normaliser_floor=0
)
"""The protocol without the rules that serve only to match Table 11.1. Without the floor, a density
integrates to 1 everywhere."""
