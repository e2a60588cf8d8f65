"""The options of the commands that read a table."""

from typing import Annotated

import typer

from statecodes.cli.reading_flags import reads
from statecodes.tables.options import TableOptions

reads_table = reads(TableOptions)

Force = Annotated[
    bool, typer.Option("--force", help="Replace what is at --out, though another program wrote it.")
]
Seed = Annotated[int, typer.Option(metavar="N", help="The same seed gives the same result.")]
