"""The options for reading a state space."""

from dataclasses import dataclass

from statecodes.spaces.formats import FORMATS
from statecodes.tables.options import TableOptions, option

# The keys of `columns`, each of which is a flag of its own on the command line.
ROLES = {
    "from": "Where a move begins, by name or by position from 1.",
    "to": "Where a move ends.",
    "state": "The state, in a log of visits with one state a row.",
    "episode": "What tells one run from another.",
    "time": "What puts the rows in order: a clock or a counter.",
    "action": "The action that was taken.",
    "reward": "The reward of a move.",
    "terminated": "Whether a move ends its episode.",
    "truncated": "Whether a time-out stops the episode there.",
}


@dataclass(frozen=True, kw_only=True)
class SpaceOptions(TableOptions):
    format: str | None = option("NAME", f"One of {', '.join(FORMATS)}. Detected if left out.")
    neighbours: int = option("4|8", "On a map, 8 allows diagonal moves.", 4)
    directed: bool | None = option(
        None,
        "Read an edge list as one-way moves, or make every move two-way.",
        flag="--directed/--undirected",
    )
    weight: str | None = option("COLUMN", "How often or likely a move is: a column or attribute.")
    cost: str | None = option("COLUMN", "What a move costs: a column or attribute.")
    min_count: int | None = option("N", "Drop moves seen fewer times. By default the data decide.")
    unweighted: bool = option(None, "Keep only which moves are possible.", False)
    terrain: dict[str, float] = option(
        "SYMBOL=COST...", "On a map, the cost of entering such a cell.", dict
    )
    axes: str | None = option("ORDER", "An array's axes, such as action,state,next_state.")
    columns: dict[str, list[str]] = option(None, "A table's columns by their roles.", dict)
