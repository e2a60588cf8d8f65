"""From a user's request to a route: the work of `statecodes plan`."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from math import prod
from pathlib import Path
from typing import Any

import numpy as np

from statecodes.base import Progress
from statecodes.clustering.clusterer import Clusterer
from statecodes.clustering.models import find_model
from statecodes.commands import queries as scen
from statecodes.commands.outputs import Outputs, plan_summary
from statecodes.commands.partition_file import read_partition
from statecodes.commands.reading import space_lines, space_reading
from statecodes.commands.route_request import Request, resolve_request
from statecodes.commands.state_tables import cell_columns, cell_lines, write_columns
from statecodes.errors import InputError
from statecodes.planning.registry import PLANNERS
from statecodes.planning.routes import NoRouteError, Planner, Route, uncertainty
from statecodes.spaces.readers import load_space
from statecodes.spaces.space import Space, state_name
from statecodes.storage import save_json, write_csv


@dataclass(frozen=True)
class _Guidance:
    """Where the clusters come from: a file, or a fit."""

    partition: Path | None
    model: str | None
    by_probability: bool | None
    settings: dict[str, Any]
    progress: Progress

    def levels(self, space: Space, request: Request) -> tuple[np.ndarray, np.ndarray | None]:
        """Return nested partitions, and the values that rank their clusters, if any do."""
        if self.partition:
            labels, values = read_partition(self.partition, space, bool(self.by_probability))
            return labels[None], values
        own = PLANNERS[request.planner]
        model = self.model or own
        fit = Clusterer(model, **self.settings)
        fit.start = request.start if find_model(model).takes_start else None
        fit.goals = request.goals if find_model(model).goals else None
        fit.fit(space, progress=self.progress)
        by_value = model == own != "struc" if self.by_probability is None else self.by_probability
        return fit.levels_[fit.level_ :], fit.log_probability_ if by_value else None


def plan_file(
    file: Path,
    out: Path,
    *,
    start: str | None,
    goal: Sequence[str] | None,
    planner: str | None,
    partition: Path | None,
    model: str | None,
    by_probability: bool | None,
    resolution: float,
    paths: str,
    seed: int,
    queries: Path | None,
    force: bool,
    reading: Mapping[str, Any],
    progress: Progress,
    say: Callable[[str], object],
) -> list[str]:
    """Write a route, or the results of a file of queries, and return a report for the user."""
    if partition and (model or resolution != 1 or paths != "auto"):
        raise InputError(
            "--partition gives the clusters: leave out --model, --resolution, --paths."
        )
    if partition and not partition.exists():
        raise InputError(f"{partition}: no such file.")
    if file.suffix == ".scen" and not queries:
        queries, file = file, scen.find_map(file, scen.read_queries(file))
    if queries and (start or goal or planner not in (None, "two_level", "two-level") or model):
        raise InputError("The queries are run by two_level: leave out --start, --goal and --model.")
    summary = plan_summary(out)
    files = [*(["queries.csv"] if queries else ["route.csv", "route.png"]), summary.name]
    outputs = Outputs(out, "plan", files, sources=[file, partition, queries], force=force, say=say)
    space = load_space(file, **{**reading, **({"neighbours": 8} if queries else {})})
    settings = {"resolution": resolution, "paths": paths, "random_state": seed}
    guidance = _Guidance(partition, model, by_probability, settings, progress)

    def introduce() -> None:
        say("\n".join(space_lines(space_reading(space)) + cell_lines(space, start, goal or [])))

    with outputs.writing(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".* moves are uncertain")  # it is in the report
        if queries:
            facts, lines = _run_queries(queries, space, guidance, out, introduce)
        else:
            request = resolve_request(space, planner, start, goal or [])
            facts, lines = _plan_route(request, space, guidance, out, introduce)
        save_json(summary, "plan summary", 1, {"read": space_reading(space), **facts})
    first, *others = files
    wrote = f"Wrote {', '.join([str(out / first), *others[:-1]])} and {others[-1]}."
    return [*lines, *(f"Warning: {warning}" for warning in facts["warnings"]), wrote]


def _plan_route(
    request: Request, space: Space, guidance: _Guidance, out: Path, introduce: Callable[[], None]
) -> tuple[dict[str, Any], list[str]]:
    seed = guidance.settings["random_state"]
    # Without clusters first: this finds out at once whether there is a route at all.
    flat = request.answer(Planner(space, np.zeros(len(space), int)), seed)
    introduce()
    levels, values = guidance.levels(space, request)
    guided = Planner(space, levels, values)
    route = request.answer(guided, seed)

    guidance.progress("Drawing", 0, 1)
    from statecodes.plots.route import draw_route

    def measures(found: Route) -> str:
        return f"length {found.length:,}" + f", cost {found.cost:,.6g}" * (space.costs is not None)

    draw_route(
        out / "route.png",
        space,
        levels[0],
        route.states,
        goals=request.goals,
        subgoals=guided.subgoals() if request.planner == "explore" else [],
        ordered=values is not None,
        title=f"{space.name}: {request.planner} route of {measures(route)}",
    )
    write_columns(out / "route.csv", _route_columns(space, levels[0], route))
    lines = []
    for name, found in ((request.planner, route), ("without clusters", flat)):
        search = f", expanded {found.expanded:,}"
        if request.planner == "explore":
            search = ", ended by search after a million random moves" if found.expanded else ""
        lines.append(f"{name}: {measures(found)}{search}.")
    cautions: list[str | None] = [uncertainty(route)]
    if space.weights is not None and not space.actions and not space.counted:
        cautions.append(
            "The moves have probabilities but no actions, so the route is possible and not "
            "assured. With actions, `solve` gives the best one in every state."
        )
    facts = {
        "planner": request.planner,
        "start": state_name(request.start),
        "goals": [state_name(goal) for goal in request.goals],
        **{key: getattr(route, key) for key in ("length", "cost", "expanded")},
        "chance": None if route.chances is None else prod(route.chances),
        "without_clusters": {key: getattr(flat, key) for key in ("length", "cost", "expanded")},
        "warnings": [caution for caution in cautions if caution],
    }
    return facts, lines


def _route_columns(space: Space, labels: np.ndarray, route: Route) -> dict[str, Any]:
    """Each row has the cost so far, and the action that leaves its state."""
    passed = np.array([space.index(state) for state in route.states])
    columns = {
        "step": range(len(passed)),
        "state": [space.names[state] for state in passed.tolist()],
        "cluster": labels[passed],
        **cell_columns(space, passed),
    }
    if space.costs is not None:
        costs = space.costs[space.find_moves(passed[:-1], passed[1:])]
        columns["cost"] = np.append(0, np.cumsum(costs)).round(9)
    if route.actions is not None and route.chances is not None:
        columns["action"] = [*map(state_name, route.actions), ""]
        columns["chance"] = [*np.round(route.chances, 9).tolist(), None]
    return columns


def _run_queries(
    path: Path, space: Space, guidance: _Guidance, out: Path, introduce: Callable[[], None]
) -> tuple[dict[str, Any], list[str]]:
    queries = scen.read_queries(path)
    scen.check_queries(path, queries, space)
    introduce()
    planner = Planner(space, guidance.levels(space, Request("two_level", None, []))[0])
    rows = []
    for done, query in enumerate(queries):
        guidance.progress("Planning", done, len(queries))
        try:
            routes = (
                plan(query.start, query.goal) for plan in (planner.shortest, planner.two_level)
            )
            rows.append(scen.query_row(query, *routes))
        except NoRouteError as error:
            raise InputError(f"{path}, line {query.line}: {error}") from None
    write_csv(out / "queries.csv", scen.HEADER.split(","), rows)
    facts: dict[str, Any] = {"planner": "two_level", **scen.scores(rows), "warnings": []}
    if differing := facts["queries"] - facts["flat_matches_file"]:
        facts["warnings"].append(
            f"The least cost differs from the file's in {differing:,} of the queries. Were they "
            "made for this map, with a diagonal of √2 that cuts no corner?"
        )
    lines = [
        "Ran {queries:,} queries with eight neighbours. A* found the file's length in "
        "{flat_matches_file:,}, and expanded {mean_flat_expanded:,.0f} states on average.",
        "two_level: cost {mean_cost_ratio:.4f} times the least on average and "
        "{worst_cost_ratio:.3f} at worst, expanded {mean_expanded:,.0f} on all levels.",
    ]
    return facts, [line.format(**facts) for line in lines]
