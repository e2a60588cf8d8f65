"""Other ways to estimate p(y|x). Each `fit_*` takes shuffled rows in the protocol's units.

It returns a function from inputs to Gaussian mixtures, in row order, so one formula scores all.
"""

import warnings
from collections.abc import Callable, Sequence
from importlib import import_module
from types import ModuleType

import numpy as np
from scipy.sparse import csr_array
from sklearn.cluster import KMeans
from sklearn.ensemble import RandomForestRegressor

from statecodes.density.average import FittedDensity, Member
from statecodes.density.grassmann import orthonormal
from statecodes.density.kernels import Array, squared_distances
from statecodes.density.lscde import KernelDensity, fit_lscde, tune
from statecodes.density.mixture import Mixture, Part, kernel_part, log_sum_exp
from statecodes.density.outputs import Warped
from statecodes.density.preparation import CENTRES, TrainingSet, deal, is_constant
from statecodes.density.settings import WIDTH_FLOOR, Protocol
from statecodes.errors import InputError
from statecodes.papers.comparison.networks import fit_networks

Predictor = Callable[[Array], Sequence[Mixture | Warped]]

_N_SLICES = 10


def fit_forest_kde(X: Array, Y: Array, seed: int, floored: bool = True) -> Predictor:
    """A kernel estimate weighted by shared leaves. Leaf size and width are chosen out of bag."""
    widths = Protocol().widths if floored else np.geomspace(WIDTH_FLOOR / 10, 10**0.5, 13)
    trials = []
    for leaf_size in (1, 3, 10):
        forest = RandomForestRegressor(
            100, min_samples_leaf=leaf_size, max_features=0.5, random_state=seed
        ).fit(X, Y if Y.shape[1] > 1 else Y[:, 0])
        weights = leaf_weights(forest, X)
        for width in widths:
            trials.append((_weighted(weights, Y, width).squared_loss(Y).mean(), width, forest))
    _, width, forest = min(trials, key=lambda trial: trial[0])
    return lambda queries: [_weighted(leaf_weights(forest, X, queries), Y, width)]


def leaf_weights(forest: RandomForestRegressor, X: Array, queries: Array | None = None) -> Array:
    """Return each training row's share of each query's leaves, summed over the trees.

    Without `queries`, each training row is a query to the trees that did not see it.
    """
    counts = np.column_stack([np.bincount(s, minlength=len(X)) for s in forest.estimators_samples_])
    n_nodes = max(tree.tree_.node_count for tree in forest.estimators_)

    def by_leaf(rows: Array, values: np.ndarray) -> csr_array:
        leaves = forest.apply(rows) + n_nodes * np.arange(forest.n_estimators)
        row = np.repeat(np.arange(len(rows)), forest.n_estimators)
        shape = len(rows), n_nodes * forest.n_estimators
        return csr_array((values.ravel().astype(float), (row, leaves.ravel())), shape)

    members = by_leaf(X, counts)
    if queries is None:
        visits = by_leaf(X, counts == 0)
    else:
        visits = by_leaf(queries, np.ones((len(queries), forest.n_estimators)))
    return (visits @ (members / np.maximum(members.sum(axis=0), 1)).T).toarray()


def fit_sir(X: Array, Y: Array, seed: int) -> Predictor:
    """Sliced inverse regression, then LSCDE. The directions are refitted in each fold."""
    floor = np.full(Y.shape[1], WIDTH_FLOOR)
    dealt = deal(len(X), 5, rng := np.random.default_rng(seed))
    training = TrainingSet(X[dealt.order], Y[dealt.order], dealt, rng, floor)
    folds = training.first_folds()
    by_fold = [sir_directions(fold.sample.X, fold.sample.Y, seed) for fold in folds]
    choices = {
        d: tune(folds, [orthonormal(rows[:d]) for rows in by_fold], training.grid)
        for d in range(1, min(X.shape[1], _N_SLICES - 1) + 1)
    }
    best = min(choices, key=lambda d: choices[d].loss)
    W = orthonormal(sir_directions(training.X, training.Y, seed)[:best])
    density = fit_lscde(training.X, training.Y, W, choices[best].tuning, CENTRES)
    model = FittedDensity(training.inputs, training.outputs, [Member([density])])
    return lambda queries: [model.latent(queries)]


def sir_directions(X: Array, Y: Array, seed: int) -> Array:
    """Return Li's (1991) directions as rows, best first. Several outputs are sliced by k-means."""
    if Y.shape[1] == 1:
        edges = np.quantile(Y, np.linspace(0, 1, _N_SLICES + 1)[1:-1])
        slices = np.searchsorted(edges, Y[:, 0])
    else:
        slices = KMeans(_N_SLICES, n_init=1, random_state=seed).fit_predict(Y)
    X = X - X.mean(axis=0, dtype=float)
    variances, axes = np.linalg.eigh(X.T @ X / len(X))
    whiten = axes / np.sqrt(variances + 1e-4 * variances.mean())
    members = slices == np.unique(slices)[:, None]
    means = members @ X @ whiten / np.sqrt(members.sum(axis=1, keepdims=True))
    return np.linalg.svd(means)[2] @ whiten.T


def fit_statsmodels(X: Array, Y: Array, seed: int) -> Predictor:
    """statsmodels' conditional KDE, with a bandwidth for each column by likelihood (cv_ml).

    Its own search runs, but on a vectorised likelihood, as its loop takes minutes on these sets.
    """
    library = optional("statsmodels.nonparametric.kernel_density")
    varying = ~is_constant(X)
    n_inputs, n_outputs = int(varying.sum()), Y.shape[1]
    vectorised = {"loo_likelihood": lambda _, widths, log: loo_log_loss(X[:, varying], Y, widths)}
    kind = type("Vectorised", (library.KDEMultivariateConditional,), vectorised)
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        found = kind(Y, X[:, varying], "c" * n_outputs, "c" * n_inputs, bw="cv_ml").bw
    # On a discrete column the search runs to zero, where nothing can be evaluated.
    widths = np.maximum(found, 1e-6)
    projection = np.eye(X.shape[1])[varying] / widths[n_outputs:, None]
    covariance = np.diag(widths[:n_outputs] ** 2)
    density = KernelDensity(projection, X @ projection.T, np.zeros(len(X)), Y, covariance)
    return lambda queries: [Mixture([density.given(queries)])]


def loo_log_loss(X: Array, Y: Array, widths: Array) -> float:
    """Return -Σ ln p(y_i | x_i) with row i left out. The outputs' widths come first.

    Negative widths cost infinitely much, since statsmodels would replace them by 1e-10.
    """
    if widths.min() <= 0:
        return np.inf
    output_widths, input_widths = np.split(widths, [Y.shape[1]])
    inputs = squared_distances(X / input_widths, X / input_widths) / -2
    np.fill_diagonal(inputs, -np.inf)
    both = inputs - squared_distances(Y / output_widths, Y / output_widths) / 2
    log_peak = -np.log(np.sqrt(2 * np.pi) * output_widths).sum()
    return -float(np.sum(log_peak + log_sum_exp(both) - log_sum_exp(inputs)))


def fit_density_networks(X: Array, Y: Array, seed: int) -> Predictor:
    networks = fit_networks(X, Y, np.random.default_rng(seed))
    return lambda queries: [Mixture(networks.parts(queries))]


def fit_ngboost(X: Array, Y: Array, seed: int) -> Predictor:
    """NGBoost with a normal distribution, stopped early on a fifth of the rows."""
    ngboost, families = optional("ngboost"), optional("ngboost.distns")
    single = Y.shape[1] == 1
    y = Y[:, 0] if single else Y
    held = np.arange(len(X)) < len(X) // 5
    family = families.Normal if single else families.MultivariateNormal(Y.shape[1])
    tree = optional("ngboost.learners").default_tree_learner
    base = type(tree)(**{**tree.get_params(), "random_state": seed})
    model = ngboost.NGBRegressor(Dist=family, Base=base, verbose=False, random_state=seed)
    model.fit(X[~held], y[~held], X[held], y[held], early_stopping_rounds=50)

    def predict(queries: Array) -> list[Mixture]:
        normal = model.pred_dist(queries, max_iter=model.best_val_loss_itr + 1)
        if single:
            zeros = np.zeros((len(queries), 1))
            part = Part(zeros, zeros[:1], np.eye(1), normal.loc[:, None], normal.scale[:, None])
            return [Mixture([part])]
        pairs = zip(normal.loc[:, None], normal.cov, strict=True)
        return [Mixture([kernel_part(np.zeros((1, 1)), *pair)]) for pair in pairs]

    return predict


def _weighted(weights: Array, Y: Array, width: float) -> Mixture:
    return Mixture([kernel_part(np.log(weights + 1e-300), Y, width**2 * np.eye(Y.shape[1]))])


def optional(module: str) -> ModuleType:
    try:
        return import_module(module)
    except ImportError:
        raise InputError(
            f"The comparison needs {module.partition('.')[0]}. "
            "Install its peers with: pip install ngboost statsmodels"
        ) from None
