"""The queries of a MovingAI .scen file, and how a planner does on them."""

import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from statecodes.errors import InputError
from statecodes.planning.routes import Route
from statecodes.spaces.space import Space
from statecodes.tables.text import read_text

HEADER = "line,start,goal,stated_cost,flat_cost,flat_expanded,cost,expanded"

_QUERY = re.compile(r"\s*\d+\s+(.+?)" + r"\s+(\d{1,9})" * 6 + r"\s+(\d+\.?\d*(?:e[-+]?\d+)?)\s*")
_ROUNDING = 1e-5  # the files state six digits


class Query(NamedTuple):
    line: int
    map: str
    shape: tuple[int, int]
    start: str
    goal: str
    cost: float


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


def check_queries(path: Path, queries: list[Query], space: Space) -> None:
    for query in queries:
        try:
            if query.map != queries[0].map:
                raise InputError(f"names a second map, {query.map}. Run one map at a time.")
            if query.shape != space.shape:
                raise InputError(f"is for a map of {query.shape} cells, which {space.name} is not.")
            space.index(query.start), space.index(query.goal)
        except InputError as error:
            raise InputError(f"{path}, line {query.line}: {error}") from None


def query_row(query: Query, flat: Route, route: Route) -> list[Any]:
    costs = round(flat.cost, 6), flat.expanded, round(route.cost, 6), route.expanded
    return [query.line, query.start, query.goal, query.cost, *costs]


def scores(rows: list[list[Any]]) -> dict[str, Any]:
    """Compare the planner with flat search, and flat search with the file's own lengths."""
    stated, least, flat_expanded, cost, expanded = np.array([row[3:] for row in rows], float).T
    ratio = np.divide(cost, least, out=np.ones(len(cost)), where=least > 0)
    return {
        "queries": len(rows),
        "flat_matches_file": int(np.isclose(least, stated, _ROUNDING, 1e-4).sum()),
        "mean_cost_ratio": round(float(ratio.mean()), 5),
        "worst_cost_ratio": round(float(ratio.max()), 5),
        "mean_expanded": round(float(expanded.mean()), 1),
        "mean_flat_expanded": round(float(flat_expanded.mean()), 1),
    }
