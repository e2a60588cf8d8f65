"""The options of the commands that read a state space."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from statecodes.errors import InputError
from statecodes.spaces.formats import FORMATS

SpaceFile = Annotated[
    Path,
    Argument(metavar="FILE", help="A map, picture, graph file, edge list, matrix, P table or log."),
]
Start = Annotated[
    str | None, Option(metavar="STATE", help="The start: a state's label, or row,col from 0.")
]
Goals = Annotated[
    list[str] | None,
    Option("--goal", metavar="STATE", help="A goal, named like the start. May be repeated."),
]
Format = Annotated[
    str | None,
    Option("--format", metavar="NAME", help=f"One of {', '.join(FORMATS)}. Detected if left out."),
]
Neighbours = Annotated[int, Option(metavar="4|8", help="On a map, 8 allows diagonal moves.")]
Directed = Annotated[
    bool | None,
    Option(
        "--directed/--undirected",
        help="Read an edge list as one-way moves, or make every move two-way.",
        show_default=False,
    ),
]
Paths = Annotated[
    str,
    Option(metavar="METHOD", help="Path weights: exact, approximate, or auto for exact if quick."),
]
Resolution = Annotated[float, Option(help="From 0.1 to 10. Higher gives more, smaller clusters.")]
Seed = Annotated[int, Option(help="The same seed gives the same result.")]
Force = Annotated[bool, Option("--force", help="Replace files in --out that you wrote or changed.")]


def _column(flag: str, description: str, several: bool = False) -> Any:
    option = Option(flag, metavar="COLUMN..." if several else "COLUMN", help=description)
    return Annotated[list[str] | None, option] if several else Annotated[str | None, option]


# By the role that each has in the `columns` of `load_space`.
_COLUMN_FLAGS = {
    "from": _column("--from", "Where a move begins, by name or by position from 1.", True),
    "to": _column("--to", "Where a move ends.", True),
    "state": _column("--state", "The state, in a log of visits with one state a row.", True),
    "episode": _column("--episode", "What tells one run of visits from another.", True),
    "time": _column("--time", "What puts visits in order, if the rows are not."),
    "action": _column("--action", "The action that was taken."),
    "reward": _column("--reward", "The reward of a move."),
    "terminated": _column("--terminated", "Whether a move ends its episode."),
}
# By their names in `load_space`, with their defaults.
_READING_FLAGS: dict[str, tuple[Any, Any]] = {
    "format": (Format, None),
    "neighbours": (Neighbours, 4),
    "directed": (Directed, None),
    "weight": (
        _column("--weight", "How often or how likely a move is: a column or attribute."),
        None,
    ),
    "cost": (_column("--cost", "What a move costs: a column or attribute."), None),
    "min_count": (
        Annotated[
            int | None,
            Option(
                metavar="N", help="Drop moves seen fewer times. Chosen from the data if left out."
            ),
        ],
        None,
    ),
    "unweighted": (
        Annotated[bool, Option("--unweighted", help="Keep only which moves are possible.")],
        False,
    ),
    "terrain": (
        Annotated[
            list[str] | None,
            Option(metavar="SYMBOL=COST...", help="On a map, the cost of entering such a cell."),
        ],
        None,
    ),
    "axes": (
        Annotated[
            str | None,
            Option(metavar="ORDER", help="An array's axes, such as action,state,next_state."),
        ],
        None,
    ),
    "sheet": (
        Annotated[str | None, Option(metavar="NAME", help="The sheet of a workbook to read.")],
        None,
    ),
}


def reads_space(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command every reading flag, in place of its keyword-only parameter `reading`.

    The command receives them as a dictionary, for `load_space(file, **reading)`.
    """
    flags = _READING_FLAGS | {
        f"{role}_column": (_COLUMN_FLAGS[role], None) for role in _COLUMN_FLAGS
    }

    @functools.wraps(command)
    def with_flags(**given: Any) -> None:
        reading = {name: given.pop(name) for name in _READING_FLAGS}
        columns = {role: given.pop(f"{role}_column") for role in _COLUMN_FLAGS}
        reading["columns"] = {role: names for role, names in columns.items() if names} or None
        reading["terrain"] = dict(map(_terrain_cost, reading["terrain"] or [])) or None
        command(**given, reading=reading)

    signature = inspect.signature(command)
    parameters = [each for each in signature.parameters.values() if each.name != "reading"] + [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=kind)
        for name, (kind, default) in flags.items()
    ]
    with_flags.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    with_flags.__annotations__ = {each.name: each.annotation for each in parameters}
    return with_flags


def _terrain_cost(text: str) -> tuple[str, float]:
    symbol, _, cost = text.rpartition("=")
    try:
        return symbol, float(cost)
    except ValueError:
        raise InputError(f"--terrain takes SYMBOL=COST, such as T=5, not {text!r}.") from None
