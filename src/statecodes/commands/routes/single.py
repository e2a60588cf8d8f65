"""One route: plan it, put it beside the cheapest, and write its table and picture."""

from collections.abc import Callable
from math import prod
from pathlib import Path
from typing import Any

import numpy as np

from statecodes.commands.routes.guidance import Guidance
from statecodes.commands.routes.request import Request
from statecodes.commands.state_tables import DECIMALS, cell_columns
from statecodes.notes import Note
from statecodes.planning import routes
from statecodes.planning.registry import SHORTEST
from statecodes.planning.routes import HEURISTIC_ORDER, Route, RouteGraph, cheapest_tour
from statecodes.planning.routes.tours import MOST_GOALS
from statecodes.spaces.space import Space, state_name
from statecodes.storage import write_columns

_MEASURES = "length", "cost", "expanded"


def plan_route(
    request: Request,
    space: Space,
    radius: float,
    guidance: Guidance,
    out: Path,
    introduce: Callable[[], None],
) -> tuple[dict[str, Any], list[str]]:
    """Write route.csv and route.png. Return the summary's entries, and the lines to print."""
    # Without clusters first: this finds out at once whether there is a route at all.
    by_default, least, flat = request.planner == SHORTEST, None, None
    if by_default or 0 < len(request.goals) <= MOST_GOALS:
        graph = RouteGraph(space, radius)
        route = flat = least = cheapest_tour(graph, request.start, request.goals, guidance.progress)
    if not by_default:
        flat = request.answer(routes.Planner(space, radius=radius), guidance.seed)
    assert flat is not None
    introduce()
    labels, values, subgoals = None, None, []
    if guidance.asked or not by_default:
        levels, values = guidance.levels(space, request)
        labels = levels[0]
    if not by_default:
        guided = routes.Planner(space, levels, values, radius=radius)
        route = request.answer(guided, guidance.seed)
        subgoals = guided.subgoals() if request.planner == "explore" else []

    guidance.progress("Drawing", 0, 1)
    from statecodes.plots.route import draw_route

    draw_route(
        out / "route.png",
        space,
        labels,
        route.states,
        goals=request.goals,
        subgoals=subgoals,
        ordered=values is not None,
        title=f"{space.name}: {request.planner} route of {_size(space, route)}",
    )
    write_columns(out / "route.csv", _route_columns(space, labels, route))
    exact = least is not None and all(note.kind != HEURISTIC_ORDER for note in least.warnings)
    facts = {
        "planner": request.planner,
        "start": state_name(request.start),
        "goals": [state_name(goal) for goal in request.goals],
        "radius": radius,
        "unit": "m" if _in_metres(space) else None,
        **{key: getattr(route, key) for key in _MEASURES},
        "least_cost": least.cost if least and exact else None,
        "chance": None if route.chances is None else prod(route.chances),
        "without_clusters": {key: getattr(flat, key) for key in _MEASURES},
        "warnings": _warnings(request, space, route, guidance),
    }
    if by_default:
        lines = [f"{SHORTEST}: {_size(space, route)}{', which is the least' * exact}."]
    else:
        lines = _comparison(request.planner, space, route, flat)
        lines += [_excess(request.planner, space, route, least, exact)] if least else []
    if radius:
        unit = "m" if space.frame else "cells"
        lines.append(f"The route keeps at least {radius:g} {unit} from the walls.")
    return facts, lines


def _in_metres(space: Space) -> bool:
    """With --unweighted, the costs of a ROS map count moves."""
    return space.frame is not None and (space.costs is not None or space.frame.resolution == 1)


def _size(space: Space, route: Route) -> str:
    if _in_metres(space):
        return f"{route.length:,} moves, cost {route.cost:,.6g} m"
    return f"length {route.length:,}" + f", cost {route.cost:,.6g}" * (space.costs is not None)


def _comparison(planner: str, space: Space, route: Route, flat: Route) -> list[str]:
    lines = []
    for name, found in ((planner, route), ("without clusters", flat)):
        search = f", expanded {found.expanded:,}"
        if planner == "explore":
            search = ", ended by search after a million random moves" if found.expanded else ""
        lines.append(f"{name}: {_size(space, found)}{search}.")
    return lines


def _excess(planner: str, space: Space, route: Route, least: Route, exact: bool) -> str:
    excess = route.cost - least.cost
    if abs(excess) <= 1e-9 * least.cost:
        verdict = "has no excess cost"
    else:
        share = f" ({abs(excess) / least.cost:.1%})" if least.cost else ""
        verdict = f"has an excess cost of {excess:,.6g}" if excess > 0 else f"saves {-excess:,.6g}"
        verdict += " m" * _in_metres(space) + share
    name = SHORTEST + ", in a heuristic's order" * (not exact)
    return f"{name}: {_size(space, least)}. The route of {planner} {verdict}."


def _warnings(request: Request, space: Space, route: Route, guidance: Guidance) -> list[Note]:
    notes = list(route.warnings)
    if space.weights is not None and not space.actions and not space.counted:
        said = (
            "The moves have probabilities but no actions, so the route is possible and not "
            "assured. With actions, `solve` gives the best one in every state."
        )
        notes.append(Note("uncertain_moves", said))
    if request.planner == SHORTEST and guidance.by_probability is not None:
        said = "The cheapest route ranks no clusters. Name a --planner that does, such as climb."
        notes.append(Note("unused", said))
    return notes


def _route_columns(space: Space, labels: np.ndarray | None, route: Route) -> dict[str, Any]:
    """Each row has the cost so far, and the action that leaves its state."""
    passed = np.array([space.index(state) for state in route.states])
    columns: dict[str, Any] = {
        "step": range(len(passed)),
        "state": [space.names[state] for state in passed.tolist()],
        **({} if labels is None else {"cluster": labels[passed]}),
        **cell_columns(space, passed),
    }
    if space.costs is not None:
        costs = space.costs[space.find_moves(passed[:-1], passed[1:])]
        columns["cost"] = np.append(0, np.cumsum(costs)).round(DECIMALS)
    elif _in_metres(space):
        columns["cost"] = columns["step"]
    if route.actions is not None and route.chances is not None:
        columns["action"] = [*map(state_name, route.actions), ""]
        columns["chance"] = [*np.round(route.chances, DECIMALS).tolist(), None]
    return columns
