"""A published partition, set beside ours."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from statecodes.papers.gecrp.partition_checks import parse_groups, printed_clusters


class PublishedPartition(NamedTuple):
    labels: np.ndarray
    """Each state's published cluster, or -1 where the paper leaves it open. The clusters are
    numbered in the paper's order, with 0 the last of its matrix."""
    differing: list[int]
    """The fewest states that must change cluster to turn our partition into the published one."""
    is_ordered: bool
    """Whether that order is one of probability, so that shades can show it."""


def compare_partition(published: Mapping[str, Any], ours: np.ndarray) -> PublishedPartition | None:
    """`published` is an entry of data/published/clustering.yaml. Some give no partition."""
    if not (clusters := printed_clusters(published)):
        return None
    labels = np.full(len(ours), -1)
    for label, group in enumerate(reversed(parse_groups(clusters))):
        labels[group] = label
    differing = set(np.flatnonzero(labels >= 0).tolist()) - _most_in_common(labels, ours)
    return PublishedPartition(labels, sorted(differing), "ordered" in published["checks"])


def _most_in_common(published: np.ndarray, ours: np.ndarray) -> set[int]:
    """Pair the clusters one to one so that they share the most states, and return those states."""
    shared_by_taken: dict[frozenset[int], set[int]] = {frozenset(): set()}
    for cluster in np.unique(ours):
        members = np.flatnonzero((ours == cluster) & (published >= 0))
        for taken, shared in list(shared_by_taken.items()):
            for partner in set(published[members].tolist()) - taken:
                grown = shared.union(members[published[members] == partner].tolist())
                if len(grown) > len(shared_by_taken.get(taken | {partner}, ())):
                    shared_by_taken[taken | {partner}] = grown
    return max(shared_by_taken.values(), key=len)
