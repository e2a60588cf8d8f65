"""The geCRP paper's statements about a partition, each as a number with a pass mark.

A check is named in data/published/clustering.yaml, which also supplies its arguments. There, states
are numbered from 1 and a slash parts one group of states from the next.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from statecodes.papers.gecrp.diagnostics import adjusted_rand_index
from statecodes.papers.gecrp.outcomes import Outcome


class Task(NamedTuple):
    """The goals, and rows of the least number of moves from each goal and from the start if any.

    `moves` lists the pairs of neighbours.
    """

    goals: list[int]
    from_goals: ArrayLike
    from_start: ArrayLike
    moves: ArrayLike


@dataclass(frozen=True)
class Check:
    """A statement holds if the number that `measure` gives lies between `low` and `high`."""

    measure: Callable[[Outcome, Task], float]
    label: str
    rule: str
    low: float = -np.inf
    high: float = np.inf

    def holds(self, value: float) -> bool:
        return bool(self.low <= value <= self.high)

    def closeness(self, value: float) -> float:
        """Return 1 if `value` passes, or else its ratio to the mark that it misses."""
        if value > self.high:
            return self.high / value
        return 1.0 if self.holds(value) else max(0.0, value / self.low)


def parse_groups(text: str) -> list[list[int]]:
    """Turn "1 2 / 3" into the table positions [[0, 1], [2]]."""
    return [[int(state) - 1 for state in group.split()] for group in text.split("/")]


def _labelled(text: str) -> tuple[np.ndarray, np.ndarray]:
    """Return the states that `text` lists, and the number of each one's group."""
    groups = parse_groups(text)
    return np.concatenate(groups), np.repeat(np.arange(len(groups)), list(map(len, groups)))


def partition(clusters: str) -> Check:
    states, published = _labelled(clusters)
    return Check(
        lambda outcome, _: adjusted_rand_index(published, outcome.partition[states]),
        "ARI",
        "the adjusted Rand index (ARI) with the published clusters is at least 0.9",
        low=0.9,
    )


def ordered(rising: str) -> Check:
    states, level = _labelled(rising)

    def measure(outcome: Outcome, _: Task) -> float:
        ours = outcome.partition[states]
        parted = (level[:, None] > level) & (ours[:, None] != ours)
        return float(np.sum(parted & (ours[:, None] < ours)) / max(parted.sum(), 1))

    rule = "of two states that both partitions part, the same one is always the more probable"
    return Check(measure, "pairs in the published order", rule, low=1)


def scattered(clusters: str) -> Check:
    """For a partition that is one draw of many, so that only its texture can be repeated."""
    states, numbers = _labelled(clusters)
    published = numbers[np.argsort(states, stable=True)]

    def measure(outcome: Outcome, task: Task) -> float:
        origin, target = np.transpose(task.moves)
        inside = [np.mean(one[origin] == one[target]) for one in (outcome.partition, published)]
        return float(abs(inside[0] - inside[1]))

    rule = "the share of the moves that stay in a cluster is within 0.2 of the published one"
    return Check(measure, "gap in the share of moves inside clusters", rule, high=0.2)


def cluster_count(count: int) -> Check:
    return Check(
        lambda outcome, _: outcome.n_clusters,
        "clusters",
        f"there are {count} clusters",
        low=count,
        high=count,
    )


def stable() -> Check:
    rule = "the chains agree, with Fleiss' κ at least 0.8"
    return Check(lambda outcome, _: outcome.agreement, "κ", rule, low=0.8)


def unstable() -> Check:
    rule = "the chains disagree, with Fleiss' κ at most 0.5"
    return Check(lambda outcome, _: outcome.agreement, "κ", rule, high=0.5)


def undecided() -> Check:
    rule = "at least half of the pairs of states share a cluster in 10% to 90% of the chains"
    return Check(lambda outcome, _: outcome.undecided, "undecided pairs", rule, low=0.5)


def one_cluster_per_goal() -> Check:
    def measure(outcome: Outcome, task: Task) -> float:
        labels = outcome.partition
        moves = np.asarray(task.from_goals)
        beside_goal = (labels[task.goals, None] == labels) & (moves <= moves.min(axis=0) + 1)
        distinct = len(np.unique(labels[task.goals])) == len(task.goals)
        return float(distinct * beside_goal.any(axis=0).mean())

    rule = (
        "each goal has a cluster of its own, and every state is in that of a goal at most one move "
        "further away than its nearest"
    )
    return Check(measure, "states with a near goal", rule, low=1)


def gradient() -> Check:
    def measure(outcome: Outcome, task: Task) -> float:
        moves = np.asarray(task.from_goals)
        nearest_goal = moves.argmin(axis=0)
        distance = moves.min(axis=0) + np.sum(task.from_start, axis=0)
        nearer = (distance[:, None] < distance) & (nearest_goal[:, None] == nearest_goal)
        labels = outcome.partition
        parted = nearer & (labels[:, None] != labels)
        return float(np.sum(parted & (labels[:, None] < labels)) / max(parted.sum(), 1))

    rule = (
        "of two states in different clusters, the one fewer moves from their nearest goal (plus "
        "the start, if any) is in the more probable cluster in at least 90% of cases"
    )
    return Check(measure, "gradient", rule, low=0.9)


def has_cluster(states: str) -> Check:
    (members,) = parse_groups(states)
    rule = f"the states {states} form a cluster"
    return Check(_overlap(members[0], members), "overlap with the named cluster", rule, low=1)


def resembles(state: int, states: str) -> Check:
    (members,) = parse_groups(states)
    rule = f"the cluster of state {state} has a Jaccard index of at least 0.5 with {states}"
    return Check(_overlap(state - 1, members), f"overlap of the cluster of {state}", rule, low=0.5)


def asymmetric(mirror: str) -> Check:
    left, right = np.transpose(parse_groups(mirror))

    def measure(outcome: Outcome, _: Task) -> float:
        image = outcome.partition.copy()
        image[left], image[right] = outcome.partition[right], outcome.partition[left]
        return adjusted_rand_index(outcome.partition, image)

    rule = "the ARI with its own mirror image is at most 0.9"
    return Check(measure, "ARI with its mirror image", rule, high=0.9)


def _overlap(state: int, members: list[int]) -> Callable[[Outcome, Task], float]:
    def measure(outcome: Outcome, _: Task) -> float:
        cluster = set(np.flatnonzero(outcome.partition == outcome.partition[state]).tolist())
        return len(cluster.intersection(members)) / len(cluster.union(members))

    return measure


_BUILDERS: list[Callable[..., Check]] = [
    partition,
    ordered,
    scattered,
    cluster_count,
    stable,
    unstable,
    undecided,
    one_cluster_per_goal,
    gradient,
    has_cluster,
    resembles,
    asymmetric,
]


def printed_clusters(published: Mapping[str, Any]) -> str | None:
    """Return the partition that the paper prints for an experiment, if it prints one."""
    checks = published["checks"]
    return checks.get("partition", checks.get("scattered", {})).get("clusters")


def build_checks(stated: dict[str, dict[str, Any]]) -> list[Check]:
    builders = {builder.__name__: builder for builder in _BUILDERS}
    return [builders[name](**arguments) for name, arguments in stated.items()]
