"""From a user's request to a route: the work of `statecodes plan`."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from statecodes.base import Progress
from statecodes.commands.outputs import Outputs, plan_summary
from statecodes.commands.reading import space_lines, space_reading
from statecodes.commands.routes import queries as scen
from statecodes.commands.routes.guidance import Guidance
from statecodes.commands.routes.request import Ends, planner_name
from statecodes.commands.routes.single import plan_route
from statecodes.errors import InputError
from statecodes.planning.registry import SHORTEST
from statecodes.planning.routes import RouteWarning
from statecodes.spaces.readers import load_space
from statecodes.storage import save_json

_SUMMARY = "plan summary", 2


def plan_file(
    file: Path,
    out: Path,
    *,
    start: str | None,
    goal: Sequence[str] | None,
    start_at: str | None,
    goal_at: Sequence[str] | None,
    radius: float,
    planner: str,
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
    planner, ends = planner_name(planner), Ends(start, start_at, goal or [], goal_at or [])
    guidance = Guidance(partition, model, by_probability, resolution, paths, seed, progress)
    if file.suffix == ".scen" and not queries:
        queries, file = file, scen.find_map(file, scen.read_queries(file))
    if queries and (ends.has_start or ends.has_goals or model or radius):
        raise InputError("With queries, leave out the start, the goals, --model and --radius.")
    if queries and planner not in (SHORTEST, "two_level"):
        raise InputError(f"Queries are run by shortest or two_level, and not by {planner}.")
    summary = plan_summary(out)
    files = [*(["queries.csv"] if queries else ["route.csv", "route.png"]), summary.name]
    outputs = Outputs(out, "plan", files, sources=[file, partition, queries], force=force, say=say)
    space = load_space(file, **{**reading, **({"neighbours": 8} if queries else {})})
    request = None if queries else ends.request(space, planner)

    def introduce() -> None:
        echo = [ends.echo(space, request)] if request else []
        say("\n".join(space_lines(space_reading(space)) + echo))

    with outputs.writing(), warnings.catch_warnings(action="ignore", category=RouteWarning):
        if request:
            facts, lines = plan_route(request, space, radius, guidance, out, introduce)
        elif queries:
            facts, lines = scen.run_queries(queries, space, planner, guidance, out, introduce)
        save_json(summary, *_SUMMARY, {"read": space_reading(space), **facts})
    first, *others = files
    wrote = f"Wrote {', '.join([str(out / first), *others[:-1]])} and {others[-1]}."
    return [*lines, *(f"Warning: {warning}" for warning in facts["warnings"]), wrote]
