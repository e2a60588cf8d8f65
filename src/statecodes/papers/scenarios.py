"""State spaces built from a plain description, such as the scenarios of the paper's Figure 3."""

from dataclasses import replace
from typing import Any

import numpy as np

from statecodes.spaces.space import Space, as_space


def build_scenario(name: str, kind: str, **arguments: Any) -> Space:
    """Call the generator of this `kind`. "grid" takes the text of a `map`, and "file" a `file`
    with the options of `load_space`."""
    if kind == "file":
        from statecodes.spaces.readers import load_space

        return replace(load_space(arguments.pop("file"), **arguments), name=name)
    from statecodes.spaces import generators

    if kind == "grid":
        graph = generators.grid_world(arguments["map"], name="the map")
    elif kind in ("rooms", "maze"):
        generate = generators.room_map if kind == "rooms" else generators.maze
        size = arguments.pop("rows"), arguments.pop("cols")
        graph = generate(*size, arguments.pop("seed", 0), **arguments)
    else:
        graph = getattr(generators, "open_space" if kind == "open" else kind)(**arguments)
    graph.graph["name"] = name
    return as_space(graph)


def count_moves(space: Space, sources: list[int]) -> np.ndarray:
    """Return the least number of moves from each of `sources` to each state, inf if walled off."""
    counts = np.full((len(sources), len(space)), np.inf)
    for row, source in zip(counts, sources, strict=True):
        row[source], queue = 0, [source]
        for state in queue:
            ahead = space.successors(state)
            unseen = ahead[np.isinf(row[ahead])]
            row[unseen] = row[state] + 1
            queue += unseen.tolist()
    return counts
