"""A Gymnasium environment's table P, as an agent meets it through the environment's wrappers."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from statecodes.spaces.files.p_tables import table_space
from statecodes.spaces.request import Request
from statecodes.spaces.space import Space

_HOOKS = {"ActionWrapper": "action", "ObservationWrapper": "observation", "RewardWrapper": "reward"}
_ONLOOKERS = {
    "AddWhiteNoise",
    "Autoreset",
    "HumanRendering",
    "ObstructView",
    "OrderEnforcing",
    "PassiveEnvChecker",
    "RecordEpisodeStatistics",
    "RecordVideo",
    "RenderCollection",
    "TimeLimit",
    "Wrapper",
}
_ADVICE = "Solve a log of its steps instead, or pass env.unwrapped to do without the wrappers."


def environment_space(env: Any, request: Request) -> Space:
    """Read a toy-text environment's table, with its map, start and goals where it has them."""
    inner = env.unwrapped
    if not hasattr(inner, "P"):
        raise request.fault(
            "has no table P of its transitions. Log some steps in it, and read the log. For "
            "continuous observations, use Controller or `statecodes learn`."
        )
    if getattr(inner, "fickle_passenger", False):
        raise request.fault("has a fickle passenger, whom its table P leaves out. Solve a log.")
    wrappers = list(_wrappers(env))
    hooks = [(each, hook) for each in wrappers if (hook := _hook(each, request))]
    table, labels = _wrapped_table(env, hooks, request) if hooks else (inner.P, None)

    details: dict[str, Any] = {}
    shape: Any = np.shape(inner.desc) if hasattr(inner, "desc") else getattr(inner, "shape", ())
    if len(shape) == 2 and list(inner.P) == list(range(shape[0] * shape[1])):
        cells = np.argwhere(np.ones(shape))
        details.update(cells=cells, shape=tuple(shape), positions=cells[:, ::-1] * (1.0, -1.0))
        if hasattr(inner, "desc"):
            details["goals"] = tuple(np.flatnonzero(np.asarray(inner.desc) == b"G").tolist())
    starts = np.flatnonzero(getattr(inner, "initial_state_distrib", []))
    space = table_space(
        table, request, start=int(starts[0]) if len(starts) == 1 else None, **details
    )
    if labels:
        space = replace(space, states=labels)
    # A TimeLimit's `spec` tells the limit only in an environment that was registered.
    if limits := [limit for each in wrappers if (limit := vars(each).get("_max_episode_steps"))]:
        space = replace(space, facts=space.facts | {"time_limit": int(min(limits))})
    return space


def _wrappers(env: Any) -> Iterator[Any]:
    """Yield them from the outermost."""
    while env is not env.unwrapped and hasattr(env, "env"):
        yield env
        env = env.env


def _hook(wrapper: Any, request: Request) -> str | None:
    """Return the one method by which a wrapper changes steps, or None if it only looks on."""
    owners = [
        next(kind for kind in type(wrapper).__mro__ if method in vars(kind))
        for method in ("step", "reset")
    ]
    for kind in owners:
        is_gymnasiums = kind.__module__.partition(".")[0] in ("gym", "gymnasium")
        if not (is_gymnasiums and kind.__name__ in _ONLOOKERS | _HOOKS.keys()):
            raise request.fault(
                f"the wrapper {type(wrapper).__name__} has its own step or reset, so the table P "
                f"may not tell what it does. {_ADVICE}"
            )
    return _HOOKS.get(owners[0].__name__)


def _wrapped_table(
    env: Any, hooks: list[tuple[Any, str]], request: Request
) -> tuple[dict[Any, Any], list[Any]]:
    """Return P with the outer actions and rewards, and what is observed in each state."""
    inner, outer = env.unwrapped, env.action_space
    P = inner.P if hasattr(inner.P, "items") else dict(enumerate(inner.P))
    states = sorted(P) if {*map(type, P)} == {int} else list(P)
    if not hasattr(outer, "n") or outer.shape != ():
        raise request.fault(f"its wrappers take actions from {outer}, not Discrete. {_ADVICE}")
    first = int(getattr(outer, "start", 0))
    pairs = [(state, action) for state in states for action in range(first, first + int(outer.n))]

    def through(name: str, calls: list[tuple[Any, Any]]) -> list[Any]:
        layers = [wrapper for wrapper, hook in hooks if hook == name]
        for wrapper in layers if name == "action" else layers[::-1]:
            given = _answers(wrapper, name, calls, request)
            calls = [(state, answer) for (state, _), answer in zip(calls, given, strict=True)]
        return [_plain(answer) for _, answer in calls]

    inner_actions = through("action", pairs)
    try:
        moves = [
            (state, action, outcome)
            for (state, action), own in zip(pairs, inner_actions, strict=True)
            for outcome in P[state][own]
        ]
    except (IndexError, KeyError, TypeError):
        raise request.fault(f"its wrappers give an action that P lacks. {_ADVICE}") from None
    rewards = through("reward", [(outcome[1], outcome[2]) for *_, outcome in moves])
    table: dict[Any, Any] = {state: {} for state in states}
    for (state, action, (chance, following, _, ends)), reward in zip(moves, rewards, strict=True):
        table[state].setdefault(action, []).append((chance, following, reward, ends))
    labels = through("observation", [(state, state) for state in states])
    if isinstance(labels[0], dict) or len(set(labels)) < len(labels):
        raise request.fault(
            f"its wrappers do not give each state a number or array of its own. {_ADVICE}"
        )
    return table, labels


def _answers(
    wrapper: Any, name: str, calls: Sequence[tuple[Any, Any]], request: Request
) -> list[Any]:
    """Call a hook for each (state, argument). Refuse one that is random or has a memory."""
    copy = deepcopy(wrapper, {id(wrapper.env): wrapper.env})
    answers, order = [], np.random.default_rng(0).permutation(len(calls)).tolist()
    with _moving(wrapper.unwrapped) as move_to:
        for state, argument in [*calls, *(calls[place] for place in order)]:
            move_to(state)
            answers.append(deepcopy(getattr(copy, name)(argument)))
    again = zip(order, answers[len(calls) :], strict=True)
    numbers = [key for key, value in vars(wrapper).items() if isinstance(value, Real)]
    if any(_plain(answers[place]) != _plain(answer) for place, answer in again) or any(
        vars(copy)[key] != vars(wrapper)[key] for key in numbers
    ):
        raise request.fault(
            f"the wrapper {type(wrapper).__name__} changes each {name} by chance or by what went "
            f"before, which a table cannot hold. {_ADVICE}"
        )
    return answers[: len(calls)]


@contextmanager
def _moving(inner: Any) -> Iterator[Callable[[Any], None]]:
    """A wrapper may look at the state, which toy-text environments keep in `s`."""
    before = {key: value for key, value in vars(inner).items() if key == "s"}
    try:
        yield lambda state: setattr(inner, "s", state)
    finally:
        vars(inner).pop("s", None)
        vars(inner).update(before)


def _plain(value: Any) -> Any:
    """Return arrays as tuples, which can name states."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    return tuple(map(_plain, value)) if isinstance(value, list | tuple) else value
