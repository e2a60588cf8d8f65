"""The options of the commands that read a state space."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from statecodes.cli.reading_flags import reads
from statecodes.spaces.options import SpaceOptions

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
Paths = Annotated[
    str,
    Option(metavar="METHOD", help="Path weights: exact, approximate, or auto for exact if quick."),
]
Resolution = Annotated[float, Option(help="From 0.1 to 10. Higher gives more, smaller clusters.")]
Seed = Annotated[int, Option(help="The same seed gives the same result.")]
Force = Annotated[bool, Option("--force", help="Replace files in --out that you wrote or changed.")]

reads_space = reads(SpaceOptions)
