"""Decision problems as arrays T and R, with their axes in any order."""

from typing import Any

import numpy as np
from scipy import sparse

from statecodes.spaces.request import Request
from statecodes.spaces.space import Space, check_size

ENTRIES = "entries"  # what --cost and --weight call an array's numbers
ROUNDING = 0.03  # of probabilities that should sum to 1

_AXES = "state", "action", "next_state"
# Those of the textbooks, of pymdptoolbox, and of the MDP toolbox for MATLAB and R.
_USUAL_ORDERS = _AXES, ("action", "state", "next_state"), ("state", "next_state", "action")

Order = tuple[str, ...]


def stated_axes(request: Request, count: int) -> Order | None:
    """Return the order that the user gave for an array of `count` axes, if any."""
    if request.axes is None:
        return None
    order = tuple(name.strip().replace(" ", "_") for name in request.axes.split(","))
    names = _AXES if count == 3 else _AXES[::2]
    if sorted(order) != sorted(names):
        raise request.fault(
            f"has {count} axes, so --axes is {','.join(names)} in some order, not {request.axes!r}."
        )
    return order


def decision_space(transitions: Any, rewards: Any, request: Request) -> Space:
    """Either may be an array, or a sequence of dense or sparse matrices."""
    if request.cost or request.weight not in (None, ENTRIES):
        raise request.fault(
            f"holds probabilities, or with --weight {ENTRIES} counts, and no costs."
        )
    T, shape = _flat(transitions, request)
    order = stated_axes(request, len(shape))
    if len(shape) == 2:
        order = order or _AXES[::2]
    elif order is None:
        order = _only_order(T, shape, request)
    size = {"action": 1} | dict(zip(order, shape, strict=False))
    if len(shape) not in (2, 3) or size["state"] != size["next_state"]:
        raise request.fault(f"has the shape {shape}, where T[{', '.join(order)}] is needed.")
    check_size(size["state"], request.name)
    found = dict(zip(order, np.unravel_index(T.coords[0], shape), strict=True))
    found.setdefault("action", np.zeros(T.nnz, int))
    rows = np.lexsort([found[axis] for axis in _AXES[::-1]])
    where = {axis: indices[rows] for axis, indices in found.items()}
    return request.build(
        "matrix",
        range(size["state"]),
        where["state"],
        where["next_state"],
        action=where["action"],
        actions=range(size["action"]),
        reward=None if rewards is None else _rewards(rewards, where, size, order, request),
        place=lambda k: f"{request.name}, T[{', '.join(str(where[axis][k]) for axis in order)}]",
        count=T.data[rows] if request.weight else None,
        probability=T.data[rows],
    )


def _flat(array: Any, request: Request) -> tuple[Any, tuple[int, ...]]:
    """Return the entries as one sparse vector, and their shape. Masked entries are 0."""
    try:
        if getattr(array, "dtype", None) == np.dtype(object):
            array = np.atleast_1d(np.squeeze(array)).tolist()  # MATLAB's cells
        if isinstance(array, list | tuple) and any(map(sparse.issparse, array)):
            (inner,) = {np.shape(each) for each in array}
            shape = (len(array), *inner)
            array = sparse.vstack([sparse.coo_array(each) for each in array])
        else:
            array = array if sparse.issparse(array) else np.ma.array(array).filled(0)
            shape = array.shape
        vector = sparse.coo_array(array.astype(float, casting="same_kind").reshape((1, -1)))
    except (OverflowError, TypeError, ValueError):
        raise request.fault("T and R must each hold numbers, in rows of one length.") from None
    vector.sum_duplicates()
    vector.eliminate_zeros()
    return vector.reshape(vector.shape[1]), shape


def _only_order(T: Any, shape: tuple[int, ...], request: Request) -> Order:
    """Return the usual order that fits the sizes and the sums, and refuse if several do."""
    if len(shape) != 3:
        return _AXES
    orders = [
        order
        for order in _USUAL_ORDERS
        if shape[order.index("state")] == shape[order.index("next_state")]
    ]
    if len(orders) > 1 and shape[0] > 1:
        cube = T.toarray().reshape(shape)
        sums = {order: cube.sum(axis=order.index("next_state")) for order in orders}
        fitting = [key for key, s in sums.items() if np.allclose(s[s != 0], 1, 0, ROUNDING)]
        if len(orders := fitting or orders) > 1:
            raise request.fault(
                "has three axes of one size, and could be "
                f"{' or '.join('T[' + ', '.join(order) + ']' for order in orders)}. Say which, as "
                f"in --axes {','.join(_AXES)} (in Python, read_space's axes=)."
            )
    if orders and orders[0] != _AXES:
        text = f"Used the axes as {', '.join(orders[0])}, the one usual order that fits."
        request.note("used", text)
    return orders[0] if orders else _AXES


def _rewards(
    rewards: Any, where: dict[str, np.ndarray], size: dict[str, int], order: Order, request: Request
) -> np.ndarray:
    """Every toolbox has R[state, action] in that order, whatever the order of T."""
    R, shape = _flat(rewards, request)
    size = size | {"one": 1}  # MATLAB has no vectors
    layouts = [("state",), ("state", "action"), order, _AXES, ("action", "state")]
    for layout in (*layouts, ("state", "one"), ("one", "state")):
        if shape == tuple(size[axis] for axis in layout):
            wanted = np.ravel_multi_index([where.get(axis, 0) for axis in layout], shape)
            at = np.searchsorted(R.coords[0], wanted)
            return np.where(np.append(R.coords[0], -1)[at] == wanted, np.append(R.data, 0)[at], 0)
    raise request.fault(
        f"the rewards have the shape {shape}, where R[state], R[state, action] or the shape of T "
        f"would fit its {size['state']} states and {size['action']} actions."
    )
