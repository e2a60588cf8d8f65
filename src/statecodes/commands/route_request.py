"""Which planner a user asked for, between which states."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from statecodes.checks import check_choice
from statecodes.errors import InputError
from statecodes.planning.registry import PLANNERS
from statecodes.planning.routes import Planner, Route
from statecodes.spaces.space import Space


@dataclass(frozen=True)
class Request:
    """A planner, with its start and goals as states of the space."""

    planner: str
    start: Any
    goals: list[Any]

    def answer(self, planner: Planner, seed: int = 0) -> Route:
        if self.planner == "explore":
            return planner.explore(self.start, self.goals or None, random_state=seed)
        goals = self.goals if self.planner == "tour" else self.goals[0]
        return getattr(planner, self.planner)(self.start, goals)


def resolve_request(
    space: Space, planner: str | None, start: str | None, goals: Sequence[str]
) -> Request:
    """Look the states up, fall back on those that the space marks, and choose a planner."""
    if planner is not None:
        planner = planner.replace("-", "_")
        check_choice("The planner", planner, PLANNERS)
    origin = space.start if start is None else space.index(start)
    if origin is None:
        raise InputError(f"{space.name} marks no start. Give --start STATE.")
    ends = list(dict.fromkeys(map(space.index, goals)))
    if planner != "explore":
        ends = ends or list(space.goals)
        if not ends:
            raise InputError(
                f"{space.name} marks no goal. Give --goal STATE, or --planner explore."
            )
        planner = planner or ("tour" if len(ends) > 1 else "two_level")
        if len(ends) > 1 and planner != "tour":
            raise InputError(f"The {planner} planner takes one goal, not {len(ends)}. Use tour.")
    return Request(planner, space.states[origin], [space.states[end] for end in ends])
