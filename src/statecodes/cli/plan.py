"""`statecodes plan`."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from statecodes.cli import space_options as options
from statecodes.cli.progress import progress_bar


@options.reads_space
def plan(
    file: options.SpaceFile,
    out: Annotated[Path, Option(metavar="DIR", help="The folder for route.csv and route.png.")],
    start: options.Start = None,
    goal: options.Goals = None,
    start_at: Annotated[
        str | None,
        Option(
            metavar="X,Y",
            help="The start as a point: in metres on a ROS map, and column,row on any other map.",
        ),
    ] = None,
    goal_at: Annotated[
        list[str] | None, Option(metavar="X,Y", help="A goal as a point. May be repeated.")
    ] = None,
    radius: Annotated[
        float,
        Option(
            metavar="R", help="Keep this far from the walls: metres on a ROS map, or else cells."
        ),
    ] = 0,
    planner: Annotated[
        str,
        Option(
            metavar="NAME",
            help="shortest for the cheapest route, or one of the paper's, which use clusters: "
            "two_level, climb, corridor, tour or explore.",
        ),
    ] = "shortest",
    partition: Annotated[
        Path | None,
        Option(
            metavar="CSV", help="A table of state and cluster, such as cluster's partition.csv."
        ),
    ] = None,
    model: Annotated[
        str | None,
        Option(metavar="NAME", help="Without --partition, the model to cluster with."),
    ] = None,
    by_probability: Annotated[
        bool | None,
        Option(
            "--by-probability/--by-hops",
            help="Rank the clusters by their log_probability, or by hops to the goal. "
            "If left out, by probability where the planner's own model is fitted here.",
            show_default=False,
        ),
    ] = None,
    resolution: options.Resolution = 1.0,
    seed: options.Seed = 0,
    queries: Annotated[
        Path | None,
        Option(
            metavar="SCEN", help="Run the queries of a MovingAI .scen file. FILE may be one too."
        ),
    ] = None,
    paths: options.Paths = "auto",
    force: options.Force = False,
    *,
    reading: dict[str, Any],
) -> None:
    """Plan the cheapest route to one goal or several, and draw it."""
    flags = dict(locals())
    with progress_bar() as progress:
        from statecodes.commands.plan import plan_file

        lines = plan_file(**flags, progress=progress, say=print)
    typer.echo("\n".join(lines))
