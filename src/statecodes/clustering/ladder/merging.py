"""Clusters that must join others: scraps, plateaus, and those beyond the number asked for."""

import heapq
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree

from statecodes.clustering.kinetics import lowest_rates
from statecodes.clustering.ladder.network import as_matrix, origins, pieces
from statecodes.clustering.ladder.potts import Network, contract
from statecodes.clustering.traffic import THIN

_SMALL = 0.1  # of the traffic of a typical cluster
_LONG_STAY = 10.0  # steps
_SPARSE = 0.5  # of the mean visits to a state
_FLAT = 0.7  # the square of the mean visits over their mean square; a basin has a peak
_MOST_PLATEAUS = 200  # that are looked at, those with the most states first


def without_scraps(network: Network, labels: np.ndarray) -> np.ndarray:
    """Give each scrap to the cluster that it reaches by the busiest links.

    A scrap is a single state that is left more often than not, or a cluster that is small, thinly
    visited and soon left. A rare basin is small and thinly visited too, but it holds the walk.
    """
    count = int(labels.max()) + 1
    groups = contract(network, labels, count)
    source, size = origins(groups), groups.size
    leaving = np.bincount(source, groups.weight, count) / 2
    share = size / size.sum()
    usual_rate = leaving.sum() / size.sum()
    is_scrap = (size < min(_SMALL * (share @ size), THIN)) & (
        leaving > size * max(1 / _LONG_STAY, min(4 * usual_rate, 0.5))
    )
    is_scrap |= (np.bincount(labels) == 1) & (leaving > size / 2)
    return _given_away(groups, is_scrap)[labels] if is_scrap.any() else labels


def without_plateaus(network: Network, labels: np.ndarray) -> np.ndarray:
    """Share out each thin, flat cluster that the walk leaves sooner than it crosses it.

    Such ground between basins lasts on the ladder only because it is light beside them. Each of
    its states joins the cluster that the walk is most likely to enter from there.
    """
    n_states, total, squares = (np.bincount(labels, network.size**power) for power in (0, 1, 2))
    is_thin = total < _SPARSE * network.size.mean() * n_states
    thin = np.flatnonzero(is_thin & (total**2 > _FLAT * n_states * squares) & (n_states > 1))
    if not len(thin):
        return labels
    steps, shared = as_matrix(network).astype(float) / 2, labels.copy()
    for cluster in thin[np.argsort(-n_states[thin], kind="stable")][:_MOST_PLATEAUS]:
        members = np.flatnonzero(shared == cluster)
        rows, visits = steps[members], network.size[members]
        inside, leaving = rows[:, members], rows.sum(axis=1)
        if rows.nnz == inside.nnz:
            continue
        escape = lowest_rates(inside, leaving, visits)[0]
        staying = np.maximum(visits - leaving, 0) + inside.sum(axis=1)
        if staying.all() and escape > lowest_rates(inside, inside.sum(axis=1), staying)[1]:
            shared[members] = _likeliest_exit(rows, inside, shared, cluster)
    if np.array_equal(shared, labels):
        return labels
    piece = pieces(network, shared)
    is_adrift = np.bincount(piece, shared == labels) == 0
    return _given_away(contract(network, piece, len(is_adrift)), is_adrift)[piece]


def _likeliest_exit(
    rows: csr_array, inside: csr_array, labels: np.ndarray, cluster: int
) -> np.ndarray:
    """Return, for each row of a cluster's steps, the other cluster with the highest committor."""
    from scipy.sparse.linalg import cg

    leaving = rows.sum(axis=1)
    system, scaling = diags_array(leaving) - inside, diags_array(1 / leaving)
    best, chance = np.full(len(leaving), cluster), np.full(len(leaving), -1.0)
    for other in np.setdiff1d(labels[rows.indices], cluster):
        committor = cg(system, rows @ (labels == other), rtol=1e-8, M=scaling)[0]
        best[committor > chance] = other
        chance = np.maximum(chance, committor)
    return best


def _given_away(groups: Network, is_scrap: np.ndarray) -> np.ndarray:
    """Return the groups' new numbers, once each scrap has followed its busiest links."""
    source, count = origins(groups), len(is_scrap)
    # A spanning forest in which the clusters that remain hang from one root, and so stay apart.
    asked, kept = is_scrap[source], np.flatnonzero(~is_scrap)
    rank = np.argsort(np.argsort(-groups.weight[asked], kind="stable")) + 2.0
    first = np.concatenate([source[asked], kept]).astype(np.int32)
    second = np.concatenate([groups.indices[asked], np.full(len(kept), count)]).astype(np.int32)
    costs = csr_array((np.append(rank, np.ones(len(kept))), (first, second)), (count + 1,) * 2)
    forest = csr_array(minimum_spanning_tree(costs))[:count, :count]
    return connected_components(forest, directed=False)[1].astype(np.uint32)


def merged_down(network: Network, labels: np.ndarray, scale: float, count: int) -> np.ndarray:
    """Merge the neighbours that cost Q the least, until `count` clusters are left or none touch."""
    n_groups = int(labels.max()) + 1
    if n_groups <= count:
        return labels
    groups = contract(network, labels, n_groups)
    size, ends = groups.size.tolist(), groups.indptr.tolist()
    indices, weight = groups.indices.tolist(), groups.weight.tolist()
    links = [
        dict(zip(indices[start:end], weight[start:end], strict=True))
        for start, end in pairwise(ends)
    ]

    def offer(one: int, other: int) -> tuple[float, int, int]:
        return 2 * size[one] * size[other] / scale - links[one][other], one, other

    queue = [offer(one, other) for one in range(n_groups) for other in links[one] if one < other]
    heapq.heapify(queue)
    merges: list[tuple[int, int]] = []
    while queue and n_groups - len(merges) > count:
        loss, one, other = heapq.heappop(queue)
        if other not in links[one]:
            continue
        if offer(one, other)[0] > loss:  # one of the two has grown since
            heapq.heappush(queue, offer(one, other))
            continue
        if len(links[one]) < len(links[other]):
            one, other = other, one
        merges.append((one, other))
        size[one] += size[other]
        for third, steps in links[other].items():
            del links[third][other]
            if third != one:
                links[one][third] = links[third][one] = links[one].get(third, 0.0) + steps
                heapq.heappush(queue, offer(one, third))
        links[other] = {}
    group = np.arange(n_groups)
    for one, other in reversed(merges):
        group[other] = group[one]
    return np.unique(group, return_inverse=True)[1].astype(np.uint32)[labels]
