"""Between a log's flat rows and the nested observations and actions of a Gymnasium environment.

Parts stand in the order of their space, as in `gymnasium.spaces.flatten`. A log may hold a discrete
part as that function does, with a column for each value, or as one number. Its width tells which.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from gymnasium import spaces

from statecodes.errors import InputError


def observation_flattener(
    space: Any, width: int, columns: Sequence[str], name: str
) -> Callable[[Any], np.ndarray]:
    """Return what turns an observation into a row of `width`, under any names in `columns`."""
    for flatten, size in ((spaces.flatten, spaces.flatdim), (_numbers, _size)):
        with suppress(ValueError):  # which is Gymnasium's answer for spaces of no fixed size
            if isinstance(space, spaces.Dict):
                sizes = {key: size(part) for key, part in space.items()}
                if keys := _logged_keys(sizes, width, columns):
                    return lambda seen, keys=keys, flatten=flatten: np.concatenate(  # type: ignore[misc]
                        [flatten(space[key], seen[key]) for key in keys]
                    )
            elif size(space) == width:
                return lambda seen, flatten=flatten: np.asarray(flatten(space, seen))  # type: ignore[misc]
    raise InputError(
        f"{name} has {_size(space)} value(s) in an observation, and the controller observes "
        f"{width}. Learn from just the environment's columns with --observation, or "
        "register an environment with the log's sensors and give it as module:Name."
    )


def as_action(action: Any, space: Any, name: str) -> Any:
    """Return a logged action as a member of `space`."""
    with suppress(TypeError, ValueError):
        row = np.ravel(np.asarray(action, dtype=float))
        if len(row) == _size(space):
            found = _nested(space, iter(row))
            back = _numbers(space, found)
        else:
            found = spaces.unflatten(space, row)
            back = np.asarray(spaces.flatten(space, found))
        if back.shape == row.shape and np.allclose(back, row) and space.contains(found):
            return found
    shown = np.asarray(action).tolist()
    raise InputError(
        f"The logged action {shown!r} is not among those of {name}, which are {space}."
    )


def _logged_keys(sizes: dict[Any, int], width: int, columns: Sequence[str]) -> list[Any]:
    """Columns that are named after the keys say which were logged, and in which order."""
    longest_first = sorted(sizes, key=lambda key: -len(str(key)))
    named = [
        next((key for key in longest_first if _is_named_after(column, key)), None)
        for column in columns
    ]
    for keys in (list(dict.fromkeys(named)), list(sizes), ["observation"]):
        if set(keys) <= set(sizes) and sum(sizes[key] for key in keys) == width:
            return keys
    return []


def _is_named_after(column: str, key: Any) -> bool:
    return bool(re.search(rf"(?i)(^|[\W_]){re.escape(str(key))}([\W_\d]|$)", str(column)))


def _parts(space: Any) -> list[tuple[Any, Any]]:
    if isinstance(space, spaces.Dict):
        return list(space.items())
    return list(enumerate(space)) if isinstance(space, spaces.Tuple) else []


def _size(space: Any) -> int:
    if parts := _parts(space):
        return sum(_size(part) for _, part in parts)
    return 0 if space.shape is None else int(np.prod(space.shape))


def _numbers(space: Any, value: Any) -> np.ndarray:
    if parts := _parts(space):
        return np.concatenate([_numbers(part, value[key]) for key, part in parts])
    return np.ravel(value)


def _nested(space: Any, numbers: Iterator[float]) -> Any:
    if parts := _parts(space):
        found = {key: _nested(part, numbers) for key, part in parts}
        return found if isinstance(space, spaces.Dict) else tuple(found.values())
    values = np.array([next(numbers) for _ in range(_size(space))])
    values = values.reshape(space.shape).astype(space.dtype)
    return values if isinstance(space, spaces.Box) else values[()]
