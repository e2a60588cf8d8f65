"""`statecodes fit`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from statecodes.cli.table_options import Force, Seed, reads_table


def _columns(flag: str, description: str) -> Any:
    return typer.Option(flag, metavar="COLUMN...", help=description)


@reads_table
def fit(
    table: Annotated[
        Path, typer.Argument(metavar="TABLE", help="Delimited text, a workbook, ARFF or Parquet.")
    ],
    targets: Annotated[
        list[str], _columns("--target", "What to predict, by name or by position from 1.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the results.")],
    inputs: Annotated[
        list[str] | None, _columns("--input", "Use just these inputs, not every usable column.")
    ] = None,
    ignore: Annotated[list[str] | None, _columns("--ignore", "Leave these out.")] = None,
    categorical: Annotated[
        list[str] | None, _columns("--categorical", "Treat these inputs' values as labels.")
    ] = None,
    group: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="Rows that share this are held out together."),
    ] = None,
    time: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="Hold out the latest rows by these dates or numbers."),
    ] = None,
    weight: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="Each row counts in proportion to this number."),
    ] = None,
    support: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KIND...",
            help="What the targets can be: auto, real, positive, unit, count, integer, or bounds "
            "such as 0:100. TARGET=KIND is for one target.  [default: auto]",
        ),
    ] = None,
    seed: Seed = 0,
    force: Force = False,
    *,
    reading: dict[str, Any],
) -> None:
    """Model the distribution of some columns of a table, given the others."""
    flags = {name: value for name, value in locals().items() if value is not None}
    flags |= flags.pop("reading")
    from statecodes.cli.progress import progress_bar
    from statecodes.commands.fit import fit_table
    from statecodes.commands.modelling.description import describe_fit

    with progress_bar() as progress:
        summary = fit_table(flags.pop("table"), **flags, announce=print, progress=progress)
    typer.echo("\n".join(describe_fit(summary)))

    from statecodes.commands.modelling.pictures import draw_fit
    from statecodes.commands.outputs import recorded

    with recorded(out, "fit"):
        draw_fit(out)
    typer.echo(f"Wrote summary.json, model.npz, density.png and calibration.png in {out}")
