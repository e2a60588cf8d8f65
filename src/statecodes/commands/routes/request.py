"""Which planner a user asked for, between which states."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from statecodes.checks import check_choice
from statecodes.errors import InputError
from statecodes.planning.registry import PLANNERS, SHORTEST

if TYPE_CHECKING:
    from statecodes.planning.routes import Planner, Route
    from statecodes.spaces.space import Space


@dataclass(frozen=True)
class Request:
    """A planner, with its start and goals as states of the space."""

    planner: str
    start: Any
    goals: list[Any]

    def answer(self, planner: Planner, seed: int = 0) -> Route:
        """Ask one of the paper's planners."""
        if self.planner == "explore":
            return planner.explore(self.start, self.goals or None, random_state=seed)
        goals = self.goals if self.planner == "tour" else self.goals[0]
        return getattr(planner, self.planner)(self.start, goals)


def planner_name(given: str) -> str:
    name = given.replace("-", "_")
    check_choice("The planner", name, [SHORTEST, *PLANNERS])
    return name


@dataclass(frozen=True)
class Ends:
    """The start and goals as the user wrote them: by name, or as points."""

    start: str | None
    start_at: str | None
    goals: Sequence[str]
    goals_at: Sequence[str]

    def __post_init__(self) -> None:
        if self.start is not None and self.start_at is not None:
            raise InputError("Give --start or --start-at, and not both.")

    @property
    def has_start(self) -> bool:
        return self.start is not None or self.start_at is not None

    @property
    def has_goals(self) -> bool:
        return bool(self.goals or self.goals_at)

    def request(self, space: Space, planner: str) -> Request:
        """Look the states up, and fall back on those that the space marks."""
        origin = space.start if self.start is None else _named(space, self.start)
        if self.start_at is not None:
            origin = _at(space, "--start-at", self.start_at)
        on_map = space.cells is not None
        if origin is None:
            flags = "--start STATE" + " or --start-at X,Y" * on_map
            raise InputError(f"{space.name} marks no start. Give {flags}.")
        ends = [_named(space, goal) for goal in self.goals]
        ends += [_at(space, "--goal-at", point) for point in self.goals_at]
        ends = list(dict.fromkeys(ends))
        if planner != "explore":
            if not (ends := ends or list(space.goals)):
                flags = "--goal STATE" + " or --goal-at X,Y" * on_map
                raise InputError(f"{space.name} marks no goal. Give {flags}, or --planner explore.")
            if len(ends) > 1 and planner not in (SHORTEST, "tour"):
                raise InputError(
                    f"The {planner} planner takes one goal, not {len(ends)}. Use shortest or tour."
                )
        return Request(planner, space.states[origin], [space.states[end] for end in ends])

    def echo(self, space: Space, request: Request) -> str:
        """Say how the start and goals were read, since many maps are used with x,y."""
        places = [f"start {_place(space, request.start, self.has_start)}"]
        shown = request.goals if self.has_goals else request.goals[:5]
        places += [f"goal {_place(space, goal, self.has_goals)}" for goal in shown]
        if more := len(request.goals) - len(shown):
            places.append(f"and {more:,} more")
        lead = "The states" if space.cells is None else "Counted from 0 at the top left"
        return f"{lead}: {'; '.join(places)}."


def _named(space: Space, name: str) -> int:
    try:
        return space.index(name)
    except InputError as error:
        hint = " For a point in metres, use --start-at or --goal-at." * bool(space.frame)
        raise InputError(f"{error}{hint}") from None


def _at(space: Space, flag: str, point: str) -> int:
    try:
        x, y = map(float, point.strip("()[] ").replace("−", "-").split(","))
    except ValueError:
        raise InputError(f"{flag} takes two numbers X,Y, such as 1.5,-2, not {point!r}.") from None
    return space.index(space.state_at(x, y))


def _place(space: Space, state: Any, given: bool) -> str:
    index, details = space.index(state), []
    place = repr(space.names[index])
    if space.cells is not None and space.shape is not None:
        place = "in row {}, column {}".format(*space.cells[index])
        if space.frame:
            point = space.frame.points(space.cells[index], space.shape[0])
            details.append("x {:.10g} m, y {:.10g} m".format(*point))
    details += ["as the file marks"] * (not given)
    return f"{place} ({', '.join(details)})" if details else place
