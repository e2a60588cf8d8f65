"""`statecodes predict`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from statecodes.cli.table_options import Force, Seed, reads_table


@reads_table
def predict(
    model: Annotated[
        Path, typer.Argument(metavar="DIR", help="The folder that `statecodes fit` wrote.")
    ],
    table: Annotated[
        Path, typer.Argument(metavar="TABLE", help="Rows with the model's inputs, in any order.")
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The CSV file to write.")],
    quantiles: Annotated[
        list[float] | None,
        typer.Option(
            "--quantile", metavar="LEVEL...", help="Between 0 and 1.  [default: 0.05 0.5 0.95]"
        ),
    ] = None,
    density: Annotated[
        bool, typer.Option("--density", help="Add the density of each row's own target values.")
    ] = False,
    samples: Annotated[
        int, typer.Option(metavar="N", help="Add this many random draws for each row.")
    ] = 0,
    keep: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN...", help="Copy these columns, such as an id, to the output."),
    ] = None,
    seed: Seed = 0,
    force: Force = False,
    *,
    reading: dict[str, Any],
) -> None:
    """Give a fitted model's mean, quantiles, density or samples for each row of a table."""
    flags = {name: value for name, value in locals().items() if value is not None}
    flags |= flags.pop("reading")
    from statecodes.commands.predict import predict_table

    report = predict_table(flags.pop("model"), flags.pop("table"), **flags, announce=typer.echo)
    typer.echo("\n".join(report))
