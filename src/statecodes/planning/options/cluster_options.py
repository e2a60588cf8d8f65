"""`find_options`: temporally extended actions to the exits and far ends of each cluster."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from statecodes.checks import check_count
from statecodes.errors import InputError
from statecodes.planning.policies import NONE, check_discount, option_policy, outcome_table
from statecodes.planning.sources import PerState, listed, numbered, space_from
from statecodes.spaces.outcomes import Outcomes
from statecodes.spaces.space import MAX_MOVES, label_from_json, label_to_json
from statecodes.storage import load_json, save_json

_FORMAT = "options", 1


@dataclass(frozen=True, repr=False)
class Option:
    """An option in the sense of Sutton, Precup and Singh (1999).

    Attributes
    ----------
    source, target
        The cluster that it begins in, and the one that it makes for. They are the same for an
        option to a state inside the cluster.
    policy
        The action in each state. In a space without named actions, that is the next state.
    ending
        The states of `target` in which it is meant to end.

    Examples
    --------
    >>> option = Option("hall", "den", {"porch": "door"}, frozenset({"door"}))
    >>> option.ends("porch"), option.ends("door")
    (False, True)
    """

    source: Hashable
    target: Hashable
    policy: dict[Any, Any]
    ending: frozenset[Any]

    def __repr__(self) -> str:
        way = f"from {self.source!r} to {self.target!r}"
        if self.source == self.target:
            way = f"within {self.source!r} to {', '.join(map(repr, self.ending))}"
        return f"<Option {way}: {len(self.policy)} states>"

    @property
    def initiation(self) -> frozenset[Any]:
        """The states in which it may begin: those of `source` from which it can succeed."""
        return frozenset(self.policy)

    def ends(self, state: Hashable) -> bool:
        """Whether it stops on reaching `state`: in `ending`, or wherever it has slipped out."""
        return state not in self.policy


class OptionSet(Sequence[Option]):
    """The options of a partition, as a list. `find_options` makes one.

    Parameters
    ----------
    options
        The `Option` objects.
    named_actions
        False if the policies hold next states, for want of actions.

    Examples
    --------
    >>> import networkx as nx
    >>> find_options(nx.path_graph("abcd"), [0, 0, 1, 1], n_inside=0).available("a")
    [0]
    """

    def __init__(self, options: Sequence[Option], named_actions: bool = True) -> None:
        self._options, self.named_actions = list(options), named_actions

    def __len__(self) -> int:
        return len(self._options)

    def __getitem__(self, index: Any) -> Any:
        return self._options[index]

    def __iter__(self) -> Iterator[Option]:
        return iter(self._options)

    def __repr__(self) -> str:
        return f"<OptionSet: {len(self)} options>"

    @cached_property
    def _by_state(self) -> dict[Any, list[int]]:
        found: dict[Any, list[int]] = {}
        for number, option in enumerate(self):
            for state in option.policy:
                found.setdefault(state, []).append(number)
        return found

    def available(self, state: Hashable) -> list[int]:
        """Return the numbers of the options that may begin in `state`."""
        return list(self._by_state.get(state, ()))

    def save(self, path: str | Path) -> None:
        """Store the options as JSON.

        Each has its `source`, `target`, `initiation`, `policy` and `ending`.
        """
        options = [
            {
                "source": label_to_json(option.source),
                "target": label_to_json(option.target),
                "initiation": label_to_json(tuple(option.policy)),
                "policy": label_to_json(tuple(option.policy.values())),
                "ending": label_to_json(tuple(sorted(option.ending, key=str))),
            }
            for option in self
        ]
        save_json(path, *_FORMAT, {"named_actions": self.named_actions, "options": options})

    @classmethod
    def load(cls, path: str | Path) -> OptionSet:
        """Open what `save` stored."""
        keys = "source", "target", "initiation", "policy", "ending"
        content, options = load_json(path, *_FORMAT), []
        try:
            for stored in content["options"]:
                parts: list[Any] = [label_from_json(stored[key]) for key in keys]
                policy = dict(zip(parts[2], parts[3], strict=True))
                options.append(Option(parts[0], parts[1], policy, frozenset(parts[4])))
            return cls(options, content["named_actions"])
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"{path}: damaged, or not a file of options ({error!r}).") from None


def find_options(
    source: Any, clusters: PerState, discount: float = 0.99, *, n_inside: int = 4
) -> OptionSet:
    """Return options from each cluster into each one beside it, and then to states inside it.

    Each policy is that of `solve` for reaching the target without passing another cluster, so it
    allows for costs and for slips. A move that ends the episode reaches no target.

    Parameters
    ----------
    source
        Whatever `read_space` takes, or what it returns.
    clusters
        Each state's cluster, as a mapping or as a sequence in the source's order.
    discount
        Weighs a quick way out against a safe one.
    n_inside
        The most targets inside each cluster. Each is the state that lies farthest from the exits
        and from the earlier targets. Exits alone carry a learner only from door to door.

    References
    ----------
    Sutton, Precup and Singh, "Between MDPs and semi-MDPs", Artificial Intelligence 112, 1999.

    Examples
    --------
    >>> import networkx as nx
    >>> options = find_options(nx.path_graph("abcd"), [0, 0, 1, 1])
    >>> options[0].policy, set(options[0].ending), options.available("d")
    ({'a': 'b', 'b': 'c'}, {'c'}, [1])
    >>> options[2]
    <Option within 0 to 'a': 1 states>
    """
    check_discount(discount)
    check_count("n_inside", n_inside, 0)
    space = space_from(source)
    labels, names = numbered(listed(space, clusters, "clusters"))
    table = outcome_table(space)
    here, there = labels[table.state], labels[table.next_state]
    leaves = (here != there) & ~table.terminated
    sources, targets = np.divmod(np.unique((here * len(names) + there)[leaves]), len(names))
    inside = _far_states(table, labels, n_inside)
    aims = np.append(np.full(len(sources), -1), inside)  # an exit has no single state to make for
    sources, targets = np.append(sources, labels[inside]), np.append(targets, labels[inside])
    if not len(sources):
        return OptionSet([], named_actions=bool(space.actions))

    # All options are solved as one problem, in which each has its own copy of its cluster.
    n_rows, sizes = np.bincount(here, minlength=len(names)), np.bincount(labels)
    if (total := int(n_rows[sources].sum())) > MAX_MOVES:
        raise InputError(
            f"{space.name}: its {len(sources):,} options would hold {total:,} moves, and the limit "
            f"is {MAX_MOVES:,}. Use clusters that have fewer neighbours, or a lower n_inside."
        )
    option = np.repeat(np.arange(len(sources)), n_rows[sources])
    rows = np.argsort(here, kind="stable")[_ranges(np.cumsum(n_rows) - n_rows, n_rows, sources)]
    members, place = np.argsort(labels, kind="stable"), np.empty(len(space), dtype=int)
    place[members] = _ranges(np.zeros_like(sizes), sizes, np.arange(len(sizes)))
    first = np.append(0, np.cumsum(sizes[sources]))
    arrived, lost = first[-1], first[-1] + 1
    arrives = leaves[rows] & (there[rows] == targets[option])
    stays = (here == there)[rows] & ~table.terminated[rows]
    arrives |= stays & (table.next_state[rows] == aims[option])
    stays &= ~arrives
    following = np.where(stays, first[option] + place[table.next_state[rows]], lost)
    copies = Outcomes(
        first[option] + place[table.state[rows]],
        table.action[rows],
        np.where(arrives, arrived, following),
        table.probability[rows],
        ~stays,
        cost=None if table.cost is None else table.cost[rows],
    )
    chosen = option_policy(copies, np.arange(lost + 1) == arrived, float(discount))[:arrived]

    state = members[_ranges(np.cumsum(sizes) - sizes, sizes, sources)]
    action, actions = (
        copies.action[copies.choice_rows[chosen.clip(0)]],
        space.actions or space.states,
    )
    policies: list[dict[Any, Any]] = [{} for _ in sources]
    owner = np.repeat(np.arange(len(sources)), sizes[sources])
    begins = (chosen != NONE) & (state != aims[owner])
    for number, at, act in np.column_stack([owner, state, action])[begins].tolist():
        policies[number][space.states[at]] = actions[act]
    endings: list[set[Any]] = [set() for _ in sources]
    for number, end in np.column_stack([option, table.next_state[rows]])[arrives].tolist():
        endings[number].add(space.states[end])
    return OptionSet(
        [
            Option(names[a], names[b], policy, frozenset(ending))
            for a, b, policy, ending in zip(sources, targets, policies, endings, strict=True)
        ],
        named_actions=bool(space.actions),
    )


def _far_states(table: Outcomes, labels: np.ndarray, count: int) -> np.ndarray:
    """Pick up to `count` states of each cluster by farthest-point traversal from its border.

    A state qualifies if the episode can go on into it from its cluster, and on out of it.
    """
    goes_on = ~table.terminated & (table.state != table.next_state)
    origin, target = (
        table.state[goes_on].astype(np.int32),
        table.next_state[goes_on].astype(np.int32),
    )
    within, size = labels[origin] == labels[target], len(labels)
    links = csr_array((np.ones(within.sum()), (origin[within], target[within])), shape=(size, size))
    candidates = np.intersect1d(target[within], origin)
    border, picked = np.union1d(origin[~within], target[~within]), np.zeros(0, int)
    for _ in range(count):
        hops = np.full(size, np.inf)
        if len(taken := np.append(border, picked)):
            hops = dijkstra(links, directed=False, unweighted=True, indices=taken, min_only=True)
        if not len(candidates := candidates[hops[candidates] > 0]):
            break
        by_distance = candidates[np.argsort(-hops[candidates], kind="stable")]
        picked = np.append(picked, by_distance[np.unique(labels[by_distance], True)[1]])
    return picked[np.argsort(labels[picked], kind="stable")]


def _ranges(starts: np.ndarray, lengths: np.ndarray, which: np.ndarray) -> np.ndarray:
    """Join the ranges that `which` picks."""
    starts, lengths = starts[which], lengths[which]
    return np.arange(lengths.sum()) + np.repeat(starts - (np.cumsum(lengths) - lengths), lengths)
