"""`find_options`: temporally extended actions that lead from one cluster into the next."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from statecodes.errors import InputError
from statecodes.planning.policies import NONE, check_discount, outcome_table, reach_goals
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
    source, target : the cluster that it leaves, and the one that it makes for.
    policy : the action in each state. In a space without named actions, that is the next state.
    ending : the states of `target` in which it is meant to end.
    """

    source: Hashable
    target: Hashable
    policy: dict[Any, Any]
    ending: frozenset[Any]

    def __repr__(self) -> str:
        return f"<Option from {self.source!r} to {self.target!r}: {len(self.policy)} states>"

    @property
    def initiation(self) -> frozenset[Any]:
        """The states in which it may begin: those of `source` from which it can succeed."""
        return frozenset(self.policy)

    def ends(self, state: Hashable) -> bool:
        """Whether it stops on reaching `state`: in `ending`, or wherever it has slipped out."""
        return state not in self.policy


class OptionSet(Sequence[Option]):
    """The options of a partition, as a list. `find_options` makes one.

    `named_actions` is False if the policies hold next states, for want of actions.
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
        """Store the options as JSON."""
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


def find_options(source: Any, clusters: PerState, discount: float = 0.99) -> OptionSet:
    """Return an option from each cluster to each cluster that a move leads to.

    Each policy is that of `solve` for reaching the target without passing a third cluster, so it
    allows for costs and for slips. A move that ends the episode is no way out of a cluster.

    Parameters
    ----------
    source : whatever `read_space` takes, or what it returns.
    clusters : each state's cluster, as a mapping or as a sequence in the source's order.
    discount : weighs a quick way out against a safe one.

    Examples
    --------
    >>> import networkx as nx
    >>> options = find_options(nx.path_graph("abcd"), [0, 0, 1, 1])
    >>> options[0].policy, set(options[0].ending), options.available("d")
    ({'a': 'b', 'b': 'c'}, {'c'}, [1])
    """
    check_discount(discount)
    space = space_from(source)
    labels, names = numbered(listed(space, clusters, "clusters"))
    table = outcome_table(space)
    here, there = labels[table.state], labels[table.next_state]
    leaves = (here != there) & ~table.terminated
    sources, targets = np.divmod(np.unique((here * len(names) + there)[leaves]), len(names))
    if not len(sources):
        return OptionSet([])

    # All options are solved as one problem, in which each has its own copy of its cluster.
    n_rows, sizes = np.bincount(here, minlength=len(names)), np.bincount(labels)
    if (total := int(n_rows[sources].sum())) > MAX_MOVES:
        raise InputError(
            f"{space.name}: its {len(sources):,} options would hold {total:,} moves, and the limit "
            f"is {MAX_MOVES:,}. Use clusters that have fewer neighbours."
        )
    option = np.repeat(np.arange(len(sources)), n_rows[sources])
    rows = np.argsort(here, kind="stable")[_ranges(np.cumsum(n_rows) - n_rows, n_rows, sources)]
    members, place = np.argsort(labels, kind="stable"), np.empty(len(space), dtype=int)
    place[members] = _ranges(np.zeros_like(sizes), sizes, np.arange(len(sizes)))
    first = np.append(0, np.cumsum(sizes[sources]))
    arrived, lost = first[-1], first[-1] + 1
    arrives = leaves[rows] & (there[rows] == targets[option])
    stays = (here == there)[rows] & ~table.terminated[rows]
    following = np.where(stays, first[option] + place[table.next_state[rows]], lost)
    copies = Outcomes(
        first[option] + place[table.state[rows]],
        table.action[rows],
        np.where(arrives, arrived, following),
        table.probability[rows],
        ~stays,
        cost=None if table.cost is None else table.cost[rows],
    )
    chosen = reach_goals(copies, np.arange(lost + 1) == arrived, float(discount)).policy[:arrived]

    state = members[_ranges(np.cumsum(sizes) - sizes, sizes, sources)]
    action, actions = (
        copies.action[copies.choice_rows[chosen.clip(0)]],
        space.actions or space.states,
    )
    policies: list[dict[Any, Any]] = [{} for _ in sources]
    owner = np.repeat(np.arange(len(sources)), sizes[sources])
    for number, at, act in np.column_stack([owner, state, action])[chosen != NONE].tolist():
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


def _ranges(starts: np.ndarray, lengths: np.ndarray, which: np.ndarray) -> np.ndarray:
    """Join the ranges that `which` picks."""
    starts, lengths = starts[which], lengths[which]
    return np.arange(lengths.sum()) + np.repeat(starts - (np.cumsum(lengths) - lengths), lengths)
