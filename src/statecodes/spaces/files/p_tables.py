"""Gymnasium's tables P[state][action] = [(probability, next state, reward, terminated), ...]."""

import re
from array import array
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from statecodes.errors import InputError
from statecodes.spaces.request import Request
from statecodes.spaces.space import Space, check_size

_WHOLE = re.compile(r"(-?\d{1,18})(\.0)?")


def table_space(table: Any, request: Request, **details: Any) -> Space:
    name = request.name
    if isinstance(table, Mapping) and "P" in table:
        table = table["P"]
    by_state = {_label(state): actions for state, actions in _items(table, name, "P")}
    check_size(len(by_state), name)
    # Sorting the keys of a JSON file puts "10" before "2".
    states = sorted(by_state) if {*map(type, by_state)} == {int} else list(by_state)
    number = {state: index for index, state in enumerate(states)}
    actions: dict[Any, int] = {}
    rows = array("d")
    for state, choices in by_state.items():
        for action, outcomes in _items(choices, name, f"P[{state}]"):
            place, chosen = (
                f"P[{state}][{action}]",
                actions.setdefault(_label(action), len(actions)),
            )
            for _, outcome in _items(outcomes, name, place):
                try:
                    probability, following = float(outcome[0]), _label(outcome[1])
                    reward = float(outcome[2]) if len(outcome) > 2 else 0.0
                    ends = len(outcome) > 3 and outcome[3] in (True, "true", "True")
                except (IndexError, KeyError, OverflowError, TypeError, ValueError):
                    raise InputError(
                        f"{name}, {place}: expected (probability, next state, reward, terminated), "
                        f"not {str(outcome)[:40]}."
                    ) from None
                if not 0 <= probability <= 1 + 1e-6:
                    raise InputError(f"{name}, {place}: {probability} is not a probability.")
                if following not in number:
                    raise InputError(f"{name}, {place}: next state {following!r} is not in P.")
                rows.extend((number[state], number[following], chosen, probability, reward, ends))
    origin, target, action, *numbers = np.asarray(rows).reshape(-1, 6).T
    labels = sorted(actions) if {*map(type, actions)} == {int} else list(actions)
    rank = np.array([labels.index(label) for label in actions], dtype=int)[action.astype(int)]
    return request.build(
        "gymnasium",
        states,
        origin,
        target,
        action=rank,
        actions=labels,
        **dict(zip(("probability", "reward", "terminated"), numbers, strict=True)),
        place=lambda row: f"{name}, P[{states[int(origin[row])]}][{labels[rank[row]]}]",
        **details,
    )


def _items(container: Any, name: str, place: str) -> Iterable[tuple[Any, Any]]:
    if isinstance(container, Mapping):
        return container.items()
    if isinstance(container, list | tuple):
        return enumerate(container)
    raise InputError(
        f"{name}, {place}: expected a dictionary or list, as in Gymnasium's "
        f"P[state][action] = [(probability, next state, ...)], not {str(container)[:40]!r}."
    )


def _label(state: Any) -> Any:
    """JSON turns keys into text, so 3, "3" and 3.0 are one state."""
    if type(state) is int:
        return state
    if isinstance(state, list | tuple):
        return tuple(map(_label, state))
    number = _WHOLE.fullmatch(str(state))
    return int(number[1]) if number else str(state)
