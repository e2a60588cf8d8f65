"""`statecodes solve`."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from statecodes.cli import space_options as options

_DISCOUNT = (
    "Above 0 and at most 1. Left out, it is 0.99 for rewards. For goals it is 1, the safest, and a "
    "lower one trades safety for speed."
)


@options.reads_space
def solve(
    file: options.SpaceFile,
    out: Annotated[Path, Option(metavar="DIR", help="The folder for policy.csv and policy.png.")],
    start: options.Start = None,
    goal: options.Goals = None,
    discount: Annotated[float | None, Option(metavar="D", help=_DISCOUNT)] = None,
    force: options.Force = False,
    *,
    reading: dict[str, Any],
) -> None:
    """Find the best action and the value of every state, for the rewards or for reaching a goal."""
    from statecodes.commands.solve import solve_file

    lines = solve_file(file, out, start, goal or None, discount, force, reading, say=typer.echo)
    typer.echo("\n".join(lines))
