"""Supervised linear dimension reduction as scikit-learn transformers."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from statecodes.base import Progress
from statecodes.checks import check_choice, check_count
from statecodes.density.base import Supervised
from statecodes.density.grassmann import OPTIMISERS
from statecodes.density.kernels import Array
from statecodes.density.preparation import Folds, Scaling, TrainingSet
from statecodes.density.stored import FORMAT
from statecodes.density.subspace import (
    RANK_GRID,
    Search,
    dimension_ladder,
    order_directions,
    reduce,
    with_positive_lead,
)
from statecodes.errors import InputError
from statecodes.seeds import RandomState


class SubspaceTransformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Supervised):
    """An estimator that finds a subspace of the inputs. `SCEReducer` lists its attributes."""

    n_components: int | str | None

    def transform(self, X: ArrayLike) -> Array:
        """Return the coordinates in the subspace: the standardised X times ``loadings_.T``."""
        X = self._inputs(X)
        return self._standardise(self._filled(X)) @ self.loadings_.T

    def _filled(self, X: Array) -> Array:
        return X

    def _dimensions(self, n_inputs: int) -> Sequence[int]:
        if self.n_components is None:
            return [n_inputs]
        if isinstance(self.n_components, str):
            check_choice("n_components, if not a number,", self.n_components, ("auto", None))
            return dimension_ladder(n_inputs)
        check_count("n_components", self.n_components, 1)
        if self.n_components > n_inputs:
            raise InputError(f"n_components={self.n_components}, but X has {n_inputs} feature(s).")
        return [int(self.n_components)]

    def _set_subspace(self, standardise: Scaling, W: Array, X: Array, Y: Array) -> None:
        """Record the subspace W of the standardised inputs X."""
        self._standardise = standardise
        self.dimension_ = self._n_features_out = len(W)
        self.loadings_, self.shares_ = order_directions(X[:2000], Y[:2000], W)
        self.components_ = with_positive_lead(
            np.linalg.qr((self.loadings_ / standardise.scale).T)[0].T
        )


class _Reducer(SubspaceTransformer):
    _criterion: ClassVar[str]

    def __init__(
        self,
        n_components: int | str = "auto",
        *,
        n_starts: int = 3,
        max_iterations: int = 20,
        optimiser: str = "lbfgs",
        n_folds: int = 5,
        random_state: RandomState = None,
    ) -> None:
        self.n_components = n_components
        self.n_starts = n_starts
        self.max_iterations = max_iterations
        self.optimiser = optimiser
        self.n_folds = n_folds
        self.random_state = random_state

    def _fit(self, X: Array, Y: Array, folds: Folds, rng: Generator, report: Progress) -> None:
        check_count("n_starts", self.n_starts, 1)
        check_count("max_iterations", self.max_iterations, 1)
        check_choice("optimiser", self.optimiser, tuple(OPTIMISERS))
        training = TrainingSet(X, Y, folds, rng)
        effort = self.n_starts, self.max_iterations, self.optimiser
        search = Search(self._criterion, RANK_GRID, *effort, rng)
        found = reduce(training, self._dimensions(X.shape[1]), search, report)
        self._set_subspace(training.inputs, found.W, training.X, training.Y)
        self.dimension_losses_, self.stability_ = found.dimension_losses, found.stability
        self.stopped_because_, self.warnings_ = found.stopped_because, []


class SCEReducer(_Reducer):
    """Finds the subspace of least squared-loss conditional entropy [1]_.

    The search starts from the outer product of gradients [2]_, and keeps that start unless
    held-out rows clearly favour what it finds.

    Parameters
    ----------
    n_components : int or "auto"
        The dimension, or "auto" to choose it by cross-validation.
    n_starts, max_iterations : int
        How many starts are optimised in each fold and dimension, and for how many steps.
    optimiser : "lbfgs" or "geodesic"
        The second is the published line search.
    n_folds, random_state
        As for `ReducedDensity`. The subspace is refitted in each fold.

    Attributes
    ----------
    dimension_ : int
        Of the subspace.
    components_, loadings_ : ndarray
        Orthonormal rows that span it, in the units of X and for standardised inputs.
    shares_ : ndarray
        How much of the change in y's distribution lies along each row of `loadings_`, most first.
    dimension_losses_ : dict
        The cross-validated CRPS of the outputs' ranks in each dimension tried.
    stability_ : float
        Near 1 if two halves of the rows give the same coordinates, and near 0 for chance ones.
    stopped_because_ : str
        Why the last optimisation ended, or "no gain on its start".

    References
    ----------
    .. [1] Tangkaratt, Xie and Sugiyama, Neural Computation 27(1), 2015.
    .. [2] Xia, Annals of Statistics 35(6), 2007.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(100, 3))
    >>> abs(SCEReducer(1, random_state=0).fit(X, X[:, 1] ** 2).components_).round()
    array([[0., 1., 0.]])
    """

    _format = ("SCEReducer", FORMAT)
    _criterion = "sce"


class SMIReducer(_Reducer):
    """Finds the subspace of greatest squared-loss mutual information [1]_.

    Its attributes are those of `SCEReducer`.

    Parameters
    ----------
    n_components : int or "auto"
        The dimension of the subspace. This and the other parameters are as for `SCEReducer`.

    References
    ----------
    .. [1] Suzuki and Sugiyama, Neural Computation 25(3), 2013.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(100, 3))
    >>> SMIReducer(1, random_state=0).fit_transform(X, X[:, 1] ** 2).shape
    (100, 1)
    """

    _format = ("SMIReducer", FORMAT)
    _criterion = "smi"
