"""The clusters as a Markov chain of their own: their shares, moves, dwell times and time scale."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from statecodes.clustering.traffic import Traffic

_MOST_DENSE = 400  # states, up to which all eigenvalues are found
_MOST_FACTORED = 3_000
_MOST_RESTARTS = 60


class Kinetics(NamedTuple):
    """Arrays over the clusters 0, 1, ..., and then cluster -1 if there is one."""

    populations: np.ndarray  # the shares of all visits
    steps: sparse.csr_array  # from one cluster to another or to itself
    transitions: sparse.csr_array  # the same as chances. A cluster that is never left keeps all.
    dwell_times: np.ndarray  # the mean length of a stay, in steps of the log


def find_kinetics(traffic: Traffic, labels: np.ndarray, lag: int = 1) -> Kinetics:
    members = _members(labels)
    visits = traffic.visits if traffic.visits.any() else np.ones(len(labels))
    steps = sparse.csr_array(members.T @ traffic.matrix() @ members)
    steps.eliminate_zeros()
    total = steps.sum(axis=1)
    leaving = (steps - sparse.diags_array(steps.diagonal())).sum(axis=1)
    is_idle = total == 0
    chances = sparse.diags_array(1 / (total + is_idle)) @ steps + sparse.diags_array(is_idle * 1.0)
    chances = sparse.csr_array(chances)
    chances.eliminate_zeros()
    chances.sort_indices()
    dwell = np.divide(lag * total, leaving, out=np.full(len(total), np.inf), where=leaving > 0)
    return Kinetics(visits @ members / visits.sum(), steps, chances, dwell)


def slowest_timescales(traffic: Traffic, labels: np.ndarray, lag: int = 1) -> tuple[float, float]:
    """Return the slowest relaxation time of the states' chain, and that of the clusters' chain.

    Both are -lag / ln λ₂ of the traffic taken both ways, in its busiest connected part. So the
    second is never the greater. Either is NaN if its eigenvalue is out of quick reach.
    """
    steps = traffic.matrix()
    steps = sparse.csr_array(steps + steps.T)
    part = connected_components(steps, directed=False)[1]
    busiest = np.flatnonzero(part == np.bincount(part, traffic.visits).argmax())
    steps = steps[busiest][:, busiest]
    members = _members(np.unique(labels[busiest], return_inverse=True)[1])
    with np.errstate(divide="ignore"):
        of_states, of_clusters = (
            float(-lag / np.log1p(-np.clip(_spectral_gap(each), 0, 1)))
            for each in (steps, members.T @ steps @ members)
        )
    return of_states, of_clusters


def _members(labels: np.ndarray) -> sparse.csr_array:
    count = int(labels.max()) + 1 + int(labels.min() < 0)
    places = np.arange(len(labels), dtype=np.int32), (labels % count).astype(np.int32)
    return sparse.csr_array((np.ones(len(labels)), places), shape=(len(labels), count))


def _spectral_gap(steps: sparse.csr_array) -> float:
    """Return 1 - λ₂ of a connected, symmetric matrix of steps."""
    visits = steps.sum(axis=1)
    return 1.0 if len(visits) < 2 else float(lowest_rates(steps, visits, visits)[1])


def lowest_rates(steps: sparse.csr_array, leaving: np.ndarray, visits: np.ndarray) -> np.ndarray:
    """Return the two lowest eigenvalues of (diag(leaving) - steps) / visits, or NaN.

    `steps` is symmetric. Where `leaving` exceeds its row sums, the walk ends on the way out.
    """
    from scipy.sparse.linalg import ArpackNoConvergence, eigsh

    root = sparse.diags_array(visits**-0.5)
    laplacian = (root @ (sparse.diags_array(leaving) - steps) @ root).tocsc()
    if len(visits) <= _MOST_DENSE:
        return np.linalg.eigvalsh(laplacian.toarray())[:2]
    start = np.random.default_rng(0).random(len(visits))
    near_zero = {"sigma": -1e-9} if len(visits) <= _MOST_FACTORED else {"which": "SA", "ncv": 40}
    try:
        found = eigsh(laplacian, 2, v0=start, tol=1e-4, maxiter=_MOST_RESTARTS, **near_zero)[0]
    except ArpackNoConvergence:
        return np.full(2, np.nan)
    return np.sort(found)
