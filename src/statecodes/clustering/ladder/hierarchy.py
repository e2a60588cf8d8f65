"""Nested levels of rooms or communities, from maximising Eq. 26 over a ladder of scales."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from statecodes.clustering.bottlenecks import Bottlenecks, find_bottlenecks
from statecodes.clustering.ladder.levels import (
    CLEAR_LIFE,
    CandidateLevel,
    candidate_levels,
    level_at_papers_scale,
)
from statecodes.clustering.ladder.local_kernel import as_network, local_network, space_links
from statecodes.clustering.ladder.potts import Network, maximise, move_states
from statecodes.clustering.ladder.rungs import Ladder, in_threads, majorities
from statecodes.seeds import RandomState, derive_seed, master_seed
from statecodes.spaces.space import Space

_SETTLING_SCALE = 4.0  # at which the sizes of clusters do little more than break ties


@dataclass(frozen=True, eq=False)
class Hierarchy:
    """What `find_hierarchy` found. Every cluster is connected."""

    space: Space
    levels: np.ndarray  # levels x states, nested, finest first
    stability: np.ndarray  # of each level, from 0 to 1
    chosen: int  # the clearest level, or the one that the resolution asked for
    certainties: np.ndarray  # levels x states
    has_structure: bool  # whether any level stands out
    n_links: int
    scales: np.ndarray = field(repr=False)  # levels x states: the N that gives each its cluster

    @property
    def labels(self) -> np.ndarray:
        """Each state's cluster at the chosen level."""
        return self.levels[self.chosen]

    @property
    def certainty(self) -> np.ndarray:
        """The stability of each state's cluster, times the share of it that the state stays for."""
        return self.certainties[self.chosen]

    @cached_property
    def bottlenecks(self) -> Bottlenecks:
        """The border states. Without structure the borders are arbitrary, and there are none."""
        return find_bottlenecks(self.space, self.levels if self.has_structure else self.levels[:0])

    def restarts(self, level: int, seeds: list[int]) -> np.ndarray:
        """Return seeds x states: a level found afresh from each seed."""
        search = _Search.of(self.space)

        def restart(seed: int) -> np.ndarray:
            return search.settle(self.scales[level], np.random.default_rng(seed))

        return np.array(list(in_threads(restart, seeds)))


def stability_of(life: np.ndarray | float) -> np.ndarray:
    """Return 0 for a cluster of one rung, 0.5 for one that just stands out, and at most 1."""
    return np.asarray(np.interp(life, [0.5, CLEAR_LIFE, 4.0], [0, 0.5, 1]))


def find_hierarchy(
    space: Space,
    resolution: float = 1.0,
    random_state: RandomState = 0,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Hierarchy:
    """Find the levels that stand out in a space, or if none does, one at the paper's scale.

    A `resolution` r other than 1 adds the level whose scales are those of the clearest over r².
    """
    seed, search = master_seed(random_state), _Search.of(space)
    rng = np.random.default_rng(derive_seed(seed, "levels"))
    ladder = Ladder(search.kernel, _pieces(search.kernel).astype(np.uint32), seed, progress)
    candidates = candidate_levels(ladder)
    has_structure = bool(candidates)
    candidates = candidates or [level_at_papers_scale(ladder)]
    first = candidates[0]
    if resolution == 1:
        labels = search.settle(first.scales, rng, first.labels)
    else:
        scales = first.scales / resolution**2
        labels = search.settle(scales, rng, joins_lone_states=resolution < 1)
        first = CandidateLevel(first.rung - resolution + 1, labels, scales)
        candidates = [first, *candidates[: len(candidates) * has_structure]]

    levels = [_judged(ladder, labels, first.scales)]
    others = sorted(candidates[1:], key=lambda candidate: candidate.rung)
    is_finer = [candidate.rung < first.rung for candidate in others]
    for candidate in reversed(others[: sum(is_finer)]):
        inside = search.within(levels[0].labels)
        level = _judged(
            ladder, inside.settle(candidate.scales, rng, candidate.labels), candidate.scales
        )
        if level.adds_to(levels[0]):
            levels.insert(0, level)
    chosen = len(levels) - 1
    for candidate in others[sum(is_finer) :]:
        below, own = levels[-1].labels, search.settle(candidate.scales, rng, candidate.labels)
        groups = majorities(below.astype(np.uint32), own.astype(np.uint32), below.max() + 1)[0]
        level = _judged(ladder, _pieces(search.kernel, groups[below]), candidate.scales)
        if level.adds_to(levels[-1]):
            levels.append(level)
    labels, scales, stability, certainties = map(np.array, zip(*levels, strict=True))
    n_links = len(search.kernel.indices)
    return Hierarchy(space, labels, stability, chosen, certainties, has_structure, n_links, scales)


class _Level(NamedTuple):
    labels: np.ndarray
    scales: np.ndarray
    stability: float
    certainty: np.ndarray

    def adds_to(self, neighbour: "_Level") -> bool:
        """Whether the level is still distinct and stable, now that it is nested."""
        return self.stability >= 0.4 and self.labels.max() != neighbour.labels.max()


def _judged(ladder: Ladder, labels: np.ndarray, scales: np.ndarray) -> _Level:
    life, share_in_cluster = ladder.judge(labels.astype(np.uint32))
    stability = float(stability_of(life[labels].mean()))
    return _Level(labels, scales, stability, stability_of(life)[labels] * share_in_cluster)


class _Search(NamedTuple):
    """The same links twice: weighed by the kernel, and by their steps alone."""

    kernel: Network
    steps: Network

    @classmethod
    def of(cls, space: Space) -> "_Search":
        links = space_links(space)
        steps = links.there + links.back
        if space.weights is None and not space.directed and len(steps):
            steps = np.full(len(steps), steps.mean())  # a neighbour counts, whatever its degree
        return cls(local_network(links), as_network(links, steps))

    def within(self, labels: np.ndarray) -> "_Search":
        return _Search(*(_inner_links(network, labels) for network in self))

    def settle(
        self,
        scales: np.ndarray,
        rng: np.random.Generator,
        start: np.ndarray | None = None,
        joins_lone_states: bool = True,
    ) -> np.ndarray:
        """Maximise Q with a scale for each state, then give each state to its likeliest cluster.

        The kernel tells where the clusters are. For a single state on a border, a chance
        triangle would outweigh several moves, so there the steps alone decide.
        """
        size = scales**-0.5
        kernel = self.kernel._replace(size=size)
        labels = maximise(kernel, 1.0, rng)[0] if start is None else _pieces(kernel, start)
        labels = maximise(kernel, 1.0, rng, labels)[0]
        if joins_lone_states:
            size = size * (np.bincount(labels)[labels] > 1)
        labels = move_states(self.steps._replace(size=size), _SETTLING_SCALE, rng, labels)
        return _pieces(kernel, labels)


def _inner_links(network: Network, labels: np.ndarray) -> Network:
    kept = np.repeat(labels, np.diff(network.indptr)) == labels[network.indices]
    indptr = np.append(0, np.cumsum(kept))[network.indptr].astype(np.uint32)
    return Network(indptr, network.indices[kept], network.weight[kept], network.size)


def _pieces(network: Network, labels: np.ndarray | None = None) -> np.ndarray:
    """Number the connected pieces of the clusters, or of the whole, by their first states."""
    indptr, indices, weight, size = network if labels is None else _inner_links(network, labels)
    structure = indices.astype(np.int32), indptr.astype(np.int32)
    graph = csr_array((weight, *structure), shape=(len(size),) * 2)
    return connected_components(graph, directed=False)[1].astype(np.int64)
