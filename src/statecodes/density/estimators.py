"""LSCDE and εKDE as scikit-learn estimators."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from statecodes.base import Progress
from statecodes.checks import check_count
from statecodes.density.average import FittedDensity, Member
from statecodes.density.base import ConditionalDensity, positive_numbers
from statecodes.density.ekde import NeighbourDensity
from statecodes.density.kernels import Array
from statecodes.density.lscde import Grid, fit_lscde, tune
from statecodes.density.preparation import CENTRES, Folds, TrainingSet, width_grid
from statecodes.density.stored import FORMAT
from statecodes.errors import InputError
from statecodes.seeds import RandomState


class LSCDE(ConditionalDensity):
    """Least-squares conditional density estimation [1]_, tuned by cross-validation.

    Parameters
    ----------
    input_width, output_width, ridge : float, list to choose from, or None for the default list
        σx in standard deviations, or "same" as σy; σy as a share of the output's range; and λ.
        The values chosen become `input_width_`, `output_width_` and `ridge_`.
    n_centres : int
        The most training rows that carry a kernel.
    min_width : float, list or None
        The smallest default output width, in the units of y. None is 3.2% of its range.
    n_folds, random_state
        As for `ReducedDensity`.

    References
    ----------
    .. [1] Sugiyama et al., IEICE Transactions on Information and Systems E93-D(3), 2010.

    Examples
    --------
    >>> x, noise = np.random.default_rng(0).normal(size=(2, 100, 1))
    >>> LSCDE(random_state=0).fit(x, x + noise / 2).predict([[1.0]]).round()
    array([[1.]])
    """

    _format = ("LSCDE", FORMAT)

    def __init__(
        self,
        *,
        input_width: ArrayLike | None = None,
        output_width: ArrayLike | None = None,
        ridge: ArrayLike | None = None,
        n_centres: int = CENTRES,
        n_folds: int = 5,
        min_width: ArrayLike | None = None,
        random_state: RandomState = None,
    ) -> None:
        self.input_width = input_width
        self.output_width = output_width
        self.ridge = ridge
        self.n_centres = n_centres
        self.n_folds = n_folds
        self.min_width = min_width
        self.random_state = random_state

    def _fit(self, X: Array, Y: Array, folds: Folds, rng: Generator, report: Progress) -> None:
        check_count("n_centres", self.n_centres, 2)
        training = TrainingSet(X, Y, folds, rng, self._min_width(Y), self.n_centres)
        default = training.grid
        tied = isinstance(self.input_width, str) and self.input_width == "same"
        grid = Grid(
            _options("output_width", self.output_width, default.output_widths),
            _options("ridge", self.ridge, default.ridges),
            None if tied else _options("input_width", self.input_width, default.input_widths or ()),
        )
        whole, splits = np.eye(X.shape[1]), training.first_folds()
        report("Densities", 0, 1)
        tuning = tune(splits, [whole] * len(splits), grid).tuning
        self.input_width_, self.output_width_, self.ridge_ = tuning
        density = fit_lscde(training.X, training.Y, whole, tuning, self.n_centres)
        self.model_ = FittedDensity(training.inputs, training.outputs, [Member([density])])
        self.baseline_ = training.baseline()
        report("Densities", 1, 1)
        self._warn_of(Y, _on_floor(self.output_width_, grid.output_widths))


class EpsilonKDE(ConditionalDensity):
    """A kernel density estimate from the rows within ε of x, or from all if there are none.

    Parameters
    ----------
    radius, output_width : float, list to choose from, or None for the default list
        ε in standard deviations, and σy as a share of the output's range. The values chosen become
        `radius_` and `output_width_`.
    n_centres : int
        The most training rows that are kept. More are thinned at random.
    n_folds, min_width, random_state
        As for `LSCDE`.

    Examples
    --------
    >>> x, noise = np.random.default_rng(0).normal(size=(2, 100, 1))
    >>> EpsilonKDE(random_state=0).fit(x, x + noise / 2).predict([[1.0]]).round()
    array([[1.]])
    """

    _format = ("EpsilonKDE", FORMAT)

    def __init__(
        self,
        *,
        radius: ArrayLike | None = None,
        output_width: ArrayLike | None = None,
        n_centres: int = 2000,
        n_folds: int = 5,
        min_width: ArrayLike | None = None,
        random_state: RandomState = None,
    ) -> None:
        self.radius = radius
        self.output_width = output_width
        self.n_centres = n_centres
        self.n_folds = n_folds
        self.min_width = min_width
        self.random_state = random_state

    def _fit(self, X: Array, Y: Array, folds: Folds, rng: Generator, report: Progress) -> None:
        check_count("n_centres", self.n_centres, 2)
        training = TrainingSet(X, Y, folds, rng, self._min_width(Y))
        widths = _options("output_width", self.output_width, training.grid.output_widths)
        radii = _options("radius", self.radius, width_grid(0.03, 4 * np.sqrt(X.shape[1]), 1.2))
        whole = np.eye(X.shape[1])
        report("Densities", 0, 1)
        tuner = training.neighbour_tuner(widths)
        self.radius_, self.output_width_, _ = tuner.tune([whole] * len(tuner.folds), radii)
        kept = slice(self.n_centres)
        density = NeighbourDensity(
            training.X[kept], training.Y[kept], whole, self.radius_, self.output_width_
        )
        self.model_ = FittedDensity(training.inputs, training.outputs, [Member([density])])
        self.baseline_ = training.baseline()
        report("Densities", 1, 1)
        self._warn_of(Y, _on_floor(self.output_width_, widths))


def _options(name: str, given: Any, default: Sequence[float]) -> Sequence[float]:
    if given is None:
        return default
    options = np.unique(positive_numbers(name, given))
    if options[0] < 1e-12 or options[-1] > 1e12:
        raise InputError(f"{name} must lie between 1e-12 and 1e12; got {given!r}.")
    return options.tolist()


def _on_floor(width: float, options: Sequence[float]) -> bool:
    return len(options) > 1 and width == options[0]
