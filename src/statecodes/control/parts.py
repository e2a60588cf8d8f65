"""Everything that a fitted controller holds, and how that is stored."""

from __future__ import annotations

from dataclasses import dataclass, fields, is_dataclass
from typing import Any, get_type_hints

import numpy as np

from statecodes.base import Arrays, nested, part
from statecodes.control.actions import Actions
from statecodes.control.candidates.clone import Clone
from statecodes.control.candidates.linear import Linear
from statecodes.control.candidates.mapped import Mapped
from statecodes.control.candidates.predictive import Predictive
from statecodes.control.cells.abstraction import Abstraction
from statecodes.control.cells.cover import Cells
from statecodes.control.cells.lookahead import Lookahead
from statecodes.control.frame import Candidate, Frame
from statecodes.control.history.memory import History
from statecodes.control.walls import Walls

_CANDIDATES = {kind.name: kind for kind in (Clone, Linear, Mapped, Predictive)}


@dataclass(frozen=True, eq=False)
class Replay:
    """The last judge's runs, for the picture: the logger's first, and then the controller's."""

    earned: np.ndarray  # 2 × steps: the mean reward
    traces: np.ndarray  # 2 × a few starts × steps: one column, and NaN once a run is over
    n_logged: np.ndarray  # for each of those starts, the steps that the log holds
    column: int  # or -1, if the traces are of a mixture of columns

    @classmethod
    def none(cls) -> Replay:
        return cls(np.zeros((2, 0)), np.zeros((2, 0, 0)), np.zeros(0, dtype=int), -1)


@dataclass(frozen=True, eq=False)
class Parts:
    frame: Frame
    acting: Candidate
    regions: np.ndarray
    bottlenecks: np.ndarray
    radius: float  # the distance from every cell beyond which a point is outside the log
    replay: Replay

    def are_outside(self, points: np.ndarray) -> np.ndarray:
        return self.frame.lookahead.cells.tree.query(points)[0] > self.radius


def pack(thing: Any) -> dict[str, np.ndarray]:
    """Return a dataclass's arrays and numbers under dotted names. These names are the format."""
    arrays: dict[str, np.ndarray] = {}
    for field in fields(thing):
        value = getattr(thing, field.name)
        arrays |= (
            nested(field.name, pack(value))
            if is_dataclass(value)
            else {field.name: np.asarray(value)}
        )
    return arrays


def unpack(arrays: Arrays, metadata: Any) -> Parts:
    if "W" in arrays:
        return _from_version_1(arrays, metadata["discount"] ** metadata["hold"])

    def built(kind: Any, arrays: Arrays) -> Any:
        kind = _CANDIDATES[metadata.get("controller", Mapped.name)] if kind is Candidate else kind
        hints, values = get_type_hints(kind), {}
        for name in (field.name for field in fields(kind)):
            if is_dataclass(hints[name]) or hints[name] is Candidate:
                values[name] = built(hints[name], part(name, arrays))
            else:
                values[name] = arrays[name] if hints[name] is np.ndarray else arrays[name].item()
        return kind(**values)

    return built(Parts, arrays)


def _from_version_1(arrays: Arrays, discount: float) -> Parts:
    """The cells acted, on a linear function of the present observation."""
    (d, width), n_choices = arrays["W"].shape, len(arrays["choices"])
    no_pairs, none_held = np.zeros((0, 2), dtype=int), np.zeros(d, dtype=bool)
    reading = np.zeros(width), arrays["origin"], arrays["W"]
    history = History(*reading, no_pairs, none_held, np.zeros(n_choices), np.zeros((0, 0)))
    problem = Abstraction(**{field.name: arrays[field.name] for field in fields(Abstraction)})
    cells, values = Cells(arrays["centres"]), arrays["action_values"]
    lookahead = Lookahead(cells, problem, values, discount, Walls.none(d))
    actions = Actions(arrays["choices"], np.eye(n_choices), np.zeros(0))
    frame = Frame(history, actions, np.eye(d), np.zeros(d), lookahead)
    regions = arrays["regions"], arrays["bottlenecks"]
    return Parts(frame, Mapped.at_once(), *regions, float(arrays["radius"]), Replay.none())
