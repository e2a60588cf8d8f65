"""What the paper reports of a set of chains: the clustering matrix and the best partition."""

from collections import Counter

import numpy as np
from numpy.typing import ArrayLike

from statecodes.numbering import numbered
from statecodes.spaces.space import Space

# Logarithms closer than this are equal. Symmetric states differ by about 1e-15, from rounding.
TIE_TOLERANCE = 1e-9
UNREACHABLE = -1  # the cluster of the states to which a model gives no probability
_COMPARED_AT_ONCE = 100_000


def canonical(partition: ArrayLike) -> np.ndarray:
    """Renumber the clusters from 0, in the order of their first states."""
    _, first, inverse = np.unique(partition, return_index=True, return_inverse=True)
    return np.searchsorted(np.sort(first), first)[inverse]


def canonical_rows(labels: np.ndarray) -> np.ndarray:
    """Return `canonical` of each row of whole numbers."""
    apart = labels + (int(np.ptp(labels)) + 1) * np.arange(len(labels))[:, None]
    numbers = canonical(apart.ravel()).reshape(labels.shape)
    return numbers - numbers[:, :1]


def clustering_matrix(labels: ArrayLike) -> np.ndarray:
    """Return the share of the chains (rows of `labels`) in which two states share a cluster."""
    labels = np.asarray(labels)
    matrix = np.empty((labels.shape[1], labels.shape[1]))
    step = 1 + _COMPARED_AT_ONCE // labels.size
    for block in (slice(first, first + step) for first in range(0, len(matrix), step)):
        matrix[block] = np.mean(labels[:, block, None] == labels[:, None], axis=0)
    return matrix


def best_partition(labels: ArrayLike, log_likelihoods: ArrayLike) -> np.ndarray:
    """Return the partition that maximises Eq. 26, given each chain's labels and value.

    Of partitions that tie, the one that most chains found wins, and then the one whose canonical
    labels sort first. The order of the chains plays no part.
    """
    scores = np.asarray(log_likelihoods)
    tied = np.asarray(labels)[scores >= scores.max() - TIE_TOLERANCE]
    counts = Counter(map(tuple, canonical_rows(tied).tolist()))
    return np.array(max(sorted(counts), key=counts.__getitem__))


def crossings(space: Space, labels: np.ndarray) -> np.ndarray:
    """Return a row (from, to, moves) for each ordered pair of clusters that some move joins."""
    source, target, base = labels[space.origins] + 1, labels[space.indices] + 1, labels.max() + 2
    pairs, counts = np.unique((source * base + target)[source != target], return_counts=True)
    return np.column_stack([pairs // base - 1, pairs % base - 1, counts])


def merge_ties(log_values: ArrayLike) -> np.ndarray:
    """Give values that differ only by rounding the very same value: the largest of them."""
    distinct, inverse = numbered(np.asarray(log_values, dtype=float))
    tops = np.flatnonzero(np.diff(distinct, append=np.inf) > TIE_TOLERANCE)
    return distinct[tops[np.searchsorted(tops, inverse)]]


def rank_descending(log_values: ArrayLike) -> np.ndarray:
    """Return the indices from the highest value to the lowest. Of ties, the lower index leads."""
    return np.argsort(-merge_ties(log_values), kind="stable")


def cluster_log_means(partition: ArrayLike, log_probability: ArrayLike) -> np.ndarray:
    """Return the logarithm of each cluster's mean probability, in the order of the labels."""
    inverse = numbered(partition)[1]
    sizes = np.bincount(inverse)
    totals = np.full(len(sizes), -np.inf)
    np.logaddexp.at(totals, inverse, np.asarray(log_probability, dtype=float))
    return totals - np.log(sizes)


def order_clusters(partition: ArrayLike, log_probability: ArrayLike) -> np.ndarray:
    """Renumber the clusters by mean probability, with 0 the most probable (Section 2.3).

    Of clusters that tie, the one that holds the earliest state comes first.
    """
    partition = canonical(partition)
    order = rank_descending(cluster_log_means(partition, log_probability))
    return np.argsort(order, stable=True)[partition]
