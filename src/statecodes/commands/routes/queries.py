"""The queries of a MovingAI .scen file, and how a planner does on them."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from statecodes.commands.routes.guidance import Guidance
from statecodes.commands.routes.request import Request
from statecodes.errors import InputError
from statecodes.notes import Note
from statecodes.planning import routes
from statecodes.planning.registry import SHORTEST
from statecodes.planning.routes import NoRouteError, Route
from statecodes.spaces.space import Space
from statecodes.storage import write_csv
from statecodes.tables.text import read_text

_HEADER = "line,start,goal,stated_cost,flat_cost,flat_expanded,cost,expanded"

_QUERY = re.compile(r"\s*\d+\s+(.+?)" + r"\s+(\d{1,9})" * 6 + r"\s+(\d+\.?\d*(?:e[-+]?\d+)?)\s*")
_ROUNDING = 1e-5  # the files state six digits
_TRIED = 24  # queries, which tell how much search all of them need
_CLUSTERING = 200  # what clusters and their tables cost for each state, in expansions of A*
_STARTING = 2_000_000  # and what loading their code costs


class Query(NamedTuple):
    line: int
    map: str
    shape: tuple[int, int]
    start: str
    goal: str
    cost: float


class _Answer(NamedTuple):
    cost: float
    expanded: int


def read_queries(path: Path) -> list[Query]:
    queries: list[Query] = []
    for number, line in enumerate(read_text(path)[0].split("\n"), start=1):
        if not line.strip() or (line.lstrip().startswith("version") and not queries):
            continue
        if not (found := _QUERY.fullmatch(line)):
            raise InputError(
                f"{path}, line {number}: expected a bucket, the map, its width and height, the "
                f"start's x and y, the goal's, and a length, not {line[:40]!r}."
            )
        width, height, x, y, goal_x, goal_y = map(int, found.groups()[1:7])
        ends = f"{y},{x}", f"{goal_y},{goal_x}"
        queries.append(Query(number, found[1], (height, width), *ends, float(found[8])))
    if not queries:
        raise InputError(f"{path}: holds no queries.")
    return queries


def find_map(path: Path, queries: list[Query]) -> Path:
    """Return the map that the queries name, if it lies beside their file."""
    name = Path(queries[0].map.replace("\\", "/")).name
    for file in (path.with_name(name), path.with_suffix("")):
        if file.is_file():
            return file
    raise InputError(
        f"{path}: its map {name} is not in the same folder. Give the map as FILE, and this file "
        "as --queries."
    )


def _check_queries(path: Path, queries: list[Query], space: Space) -> None:
    for query in queries:
        try:
            if query.map != queries[0].map:
                raise InputError(f"names a second map, {query.map}. Run one map at a time.")
            if query.shape != space.shape:
                raise InputError(f"is for a map of {query.shape} cells, which {space.name} is not.")
            space.index(query.start), space.index(query.goal)
        except InputError as error:
            raise InputError(f"{path}, line {query.line}: {error}") from None


def run_queries(
    path: Path,
    space: Space,
    planner: str,
    guidance: Guidance,
    out: Path,
    introduce: Callable[[], None],
) -> tuple[dict[str, Any], list[str]]:
    """Write queries.csv. Return the summary's entries, and the lines to print."""
    queries = read_queries(path)
    _check_queries(path, queries, space)
    introduce()

    def ask(plan: Callable[[str, str], Route], query: Query) -> _Answer:
        try:
            route = plan(query.start, query.goal)
        except NoRouteError as error:
            raise InputError(f"{path}, line {query.line}: {error}") from None
        return _Answer(round(route.cost, 6), route.expanded)

    def ask_all(plan: Callable[[str, str], Route]) -> list[_Answer]:
        answers: list[_Answer] = []
        for query in queries:
            guidance.progress("Planning", len(answers), len(queries))
            answers.append(ask(plan, query))
        return answers

    def with_clusters() -> "routes.Planner":
        return routes.Planner(space, guidance.levels(space, Request(planner, None, []))[0])

    def search_needed(plan: Callable[[str, str], Route]) -> float:
        tried = queries[:: -(-len(queries) // _TRIED)]
        return len(queries) * float(np.mean([ask(plan, query).expanded for query in tried]))

    a_star = routes.Planner(space).shortest
    if planner != SHORTEST:
        return _report(queries, planner, ask_all(a_star), ask_all(with_clusters().two_level), out)
    needed = search_needed(a_star)
    if guidance.asked or needed > _STARTING + _CLUSTERING * len(space):
        over_gates = partial(with_clusters().two_level, exact=True)
        if guidance.asked or search_needed(over_gates) < needed / 3:  # a gate has many more moves
            return _report(queries, planner, None, ask_all(over_gates), out)
    flat = ask_all(a_star)
    return _report(queries, planner, flat, flat, out)


def _report(
    queries: list[Query], planner: str, flat: list[_Answer] | None, found: list[_Answer], out: Path
) -> tuple[dict[str, Any], list[str]]:
    """Compare the planner with A*, if that ran, and the least costs with the file's own."""
    by_a_star: list[Any] = flat or [(None, None)] * len(found)
    rows = (
        [query.line, query.start, query.goal, query.cost, *rival, *answer]
        for query, rival, answer in zip(queries, by_a_star, found, strict=True)
    )
    write_csv(out / "queries.csv", _HEADER.split(","), rows)
    (least, least_expanded), (cost, expanded) = np.array([flat or found, found]).transpose(0, 2, 1)
    ratio = np.divide(cost, least, out=np.ones(len(cost)), where=least > 0)
    matches = int(np.isclose(least, [query.cost for query in queries], _ROUNDING, 1e-4).sum())
    facts: dict[str, Any] = {
        "planner": planner,
        "queries": len(queries),
        "clustered": found is not flat,
        "flat_matches_file": matches,
        "mean_cost_ratio": round(float(ratio.mean()), 5),
        "worst_cost_ratio": round(float(ratio.max()), 5),
        "mean_expanded": round(float(expanded.mean()), 1),
        "mean_flat_expanded": flat and round(float(least_expanded.mean()), 1),
        "warnings": [],
    }
    if differing := len(queries) - matches:
        said = (
            f"The least cost differs from the file's in {differing:,} of the queries. Were they "
            "made for this map, with a diagonal of √2 that cuts no corner?"
        )
        facts["warnings"].append(Note("other_lengths", said))
    search = "A*" if flat else "An exact search over clusters"
    lines = [
        f"Ran {len(queries):,} queries with eight neighbours. {search} found the file's length in "
        f"{matches:,}, and expanded {least_expanded.mean():,.0f} states on average."
    ]
    if planner != SHORTEST:
        lines.append(
            f"{planner}: cost {ratio.mean():.4f} times the least on average and {ratio.max():.3f} "
            f"at worst, expanded {expanded.mean():,.0f} on all levels."
        )
    return facts, lines
