"""One partition that stands for all the chains, and how far the chains agree with it.

The paper keeps the chain that maximises Eq. 26. In a large space every chain is wrong somewhere,
so the best of 25 is little better than any other, whereas their agreement is right nearly
everywhere. Nothing here holds a states x states matrix.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree

from statecodes.clustering.summaries import canonical
from statecodes.numbering import numbered

# A cluster is a scrap if it is this much smaller than the clusters that its states are found in.
_SCRAP_SHARE = 0.25


def consensus_partition(labels: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    """Cluster the clustering matrix of `labels` (chains x states) by average linkage.

    Only clusters that one of the pairs in `neighbours` (pairs x 2) joins may merge, so each
    cluster is connected. They merge while their states share a cluster more often than not, and
    after that until no more are left than the median chain has. Last, a scrap that the chains
    give now to one cluster and now to another, such as a door, joins its best neighbour.
    """
    n_states = labels.shape[1]
    pairs, agreement = _merge_tree(labels, neighbours)
    typical_count = int(np.median([len(np.unique(chain)) for chain in labels]))
    n_merges = max(int(np.sum(agreement > 0.5)), n_states - typical_count)
    pairs = pairs[np.argsort(-agreement, kind="stable")]
    partition = _components(pairs[:n_merges], n_states)
    usual_size = np.median([_group_sizes(chain) for chain in labels], axis=0)
    for pair in pairs[n_merges:]:
        sides = partition == partition[pair, None]
        if any(side.sum() < _SCRAP_SHARE * usual_size[side].mean() for side in sides):
            partition[sides[1]] = partition[pair[0]]
    return canonical(partition)


def certainty(
    labels: np.ndarray, partition: np.ndarray, weights: np.ndarray | None = None
) -> np.ndarray:
    """Return, for each state, how well the chains reproduce its cluster, from 0 to 1.

    That is the mean over chains of the Jaccard index between the state's cluster in the chain and
    its cluster in `partition`. A door that goes with either of two rooms scores about a half.
    `weights` is the number of states that each column stands for.
    """
    partition = canonical(partition)
    total = np.zeros(len(partition))
    for chain in labels:
        shared = _group_sizes(chain.astype(np.int64) * len(partition) + partition, weights)
        total += shared / (_group_sizes(chain, weights) + _group_sizes(partition, weights) - shared)
    return total / len(labels)


def _merge_tree(labels: np.ndarray, neighbours: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return a pair of states for each merge, and the mean co-clustering at which it happens.

    Each round merges all the clusters that are each other's best neighbour. Clusters that no
    chain ever put together stay apart.
    """
    n_chains, n_states = labels.shape
    # Each cluster of each chain is a column, so a product of two rows counts shared clusters.
    columns = labels + (int(labels.max()) + 1) * np.arange(n_chains)[:, None]
    states = np.tile(np.arange(n_states), n_chains)
    cluster, ceiling = np.arange(n_states), np.ones(n_states)
    merged, agreements = [np.empty((0, 2), dtype=int)], [np.empty(0)]
    while True:
        ends = np.sort(cluster[neighbours], axis=1)
        _, distinct = np.unique(ends[:, 0] * n_states + ends[:, 1], return_index=True)
        distinct = distinct[ends[distinct, 0] != ends[distinct, 1]]
        neighbours, ends = neighbours[distinct], ends[distinct]
        counts = sparse.csr_array((np.ones(labels.size), (cluster[states], columns.ravel())))
        shared = counts[ends[:, 0]].multiply(counts[ends[:, 1]]).sum(axis=1)
        agreement = shared / (n_chains * np.bincount(cluster)[ends].prod(axis=1))
        if not agreement.any():
            return np.concatenate(merged), np.concatenate(agreements)
        if agreement.max() == 1:
            # States that never part would tie, and merge only a pair at a time.
            chosen = _spanning_forest(ends, agreement == 1, n_states)
        else:
            chosen = _mutual_best(ends, agreement, n_states)
        # A merge may not outrank the merges that it builds on.
        capped = np.minimum(agreement[chosen], ceiling[neighbours[chosen]].min(axis=1))
        merged.append(neighbours[chosen])
        agreements.append(capped)
        cluster = _components(ends[chosen], n_states)[cluster]
        lowest = np.ones(n_states)
        lowest[cluster[neighbours[chosen, 0]]] = capped
        ceiling = np.minimum(ceiling, lowest[cluster])


def _mutual_best(ends: np.ndarray, agreement: np.ndarray, n_clusters: int) -> np.ndarray:
    """Select the pairs that are the best of both their clusters. Of ties, the earlier is best."""
    rank = np.argsort(np.argsort(-agreement, kind="stable"))
    best = np.full(n_clusters, len(rank))
    np.minimum.at(best, ends, rank[:, None])
    return (best[ends] == rank[:, None]).all(axis=1) & (agreement > 0)


def _spanning_forest(ends: np.ndarray, allowed: np.ndarray, n_clusters: int) -> np.ndarray:
    """Return the indices of as few of the `allowed` pairs as join what all of them join."""
    index = np.flatnonzero(allowed)
    graph = sparse.csr_array(
        (index + 1.0, ends[index].T.astype(np.int32)), shape=(n_clusters, n_clusters)
    )
    return np.sort(minimum_spanning_tree(graph).data.astype(int)) - 1


def _components(pairs: np.ndarray, n_nodes: int) -> np.ndarray:
    graph = sparse.coo_array((np.ones(len(pairs)), pairs.T), shape=(n_nodes, n_nodes))
    return connected_components(graph, directed=False)[1].astype(np.int64)


def _group_sizes(keys: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    inverse = numbered(keys)[1]
    return np.bincount(inverse, weights)[inverse]
