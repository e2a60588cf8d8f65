"""`statecodes learn`, `act` and `evaluate`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from statecodes.cli.reading_flags import reads
from statecodes.cli.table_options import Force, Seed, reads_table
from statecodes.logs.options import LogOptions

Folder = Annotated[
    Path, typer.Argument(metavar="DIR", help="The folder that `statecodes learn` wrote.")
]


def _columns(description: str) -> Any:
    return typer.Option(metavar="COLUMN...", help=description)


@reads(LogOptions)
def learn(
    log: Annotated[Path, typer.Argument(metavar="LOG", help="A table with a step a row.")],
    action: Annotated[list[str], _columns("What was done after the row's observation.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the results.")],
    track: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLUMN=SETPOINT...",
            help="In place of a reward: keep a column at a number, or at another column.",
        ),
    ] = None,
    discount: Annotated[float, typer.Option(metavar="D", help="Of each step's reward.")] = 0.99,
    reduce: Annotated[
        bool, typer.Option(help="Search for the coordinates, or take the sensors for the state.")
    ] = True,
    seed: Seed = 0,
    force: Force = False,
    *,
    reading: dict[str, Any],
) -> None:
    """Learn a controller from a log of sensors, actions and rewards."""
    flags = {name: value for name, value in locals().items() if value is not None}
    flags |= flags.pop("reading")
    from statecodes.cli.progress import progress_bar
    from statecodes.commands.control.description import describe_controller
    from statecodes.commands.control.folder import IMAGE, OUTPUTS, load_controller
    from statecodes.commands.control.learn import learn_log
    from statecodes.commands.outputs import recorded

    with progress_bar() as progress:
        report = learn_log(**flags, announce=print, progress=progress)
    typer.echo("\n".join(describe_controller(report)))
    with recorded(out, "learn"):
        load_controller(out).plot(out / IMAGE)
    typer.echo(f"Wrote {', '.join(OUTPUTS)} in {out}")


@reads_table
def act(
    folder: Folder,
    observations: Annotated[
        Path, typer.Argument(metavar="OBSERVATIONS", help="Rows with the log's sensors.")
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The CSV file to write.")],
    keep: Annotated[list[str] | None, _columns("Copy these, such as an id, to the output.")] = None,
    force: Force = False,
    *,
    reading: dict[str, Any],
) -> None:
    """Give a learnt controller's action for each row of a table."""
    flags = {name: value for name, value in locals().items() if value is not None}
    flags |= flags.pop("reading")
    from statecodes.commands.control.act import act_on_table

    typer.echo("\n".join(act_on_table(**flags, announce=typer.echo)))


def evaluate(
    folder: Folder,
    env: Annotated[
        str, typer.Option(metavar="NAME", help="Such as Pendulum-v1, or module:Name for your own.")
    ],
    episodes: Annotated[int, typer.Option(metavar="N", help="How many to run.")] = 50,
    max_steps: Annotated[
        int | None, typer.Option(metavar="N", help="By default the environment's limit, or 1,000.")
    ] = None,
    seed: Seed = 0,
) -> None:
    """Run a learnt controller in a Gymnasium environment, and give its mean return."""
    flags = {name: value for name, value in locals().items() if value is not None}
    from statecodes.commands.control.evaluate import evaluate_controller

    typer.echo("\n".join(evaluate_controller(**flags)))
