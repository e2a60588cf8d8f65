"""`statecodes cluster`."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from statecodes.cli import space_options as options
from statecodes.cli.progress import progress_bar


@options.reads_space
def cluster(
    file: options.SpaceFile,
    out: Annotated[Path, Option(metavar="DIR", help="The folder for the tables and the picture.")],
    model: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="struc (rooms, communities), subg (sub-goals), goal, path, multig or allg. "
            "If left out, it follows from --start and --goal, and is struc without them.",
        ),
    ] = None,
    start: options.Start = None,
    goal: options.Goals = None,
    resolution: options.Resolution = 1.0,
    seed: options.Seed = 0,
    level: Annotated[
        int | None,
        Option(
            metavar="K",
            help="The level for partition.csv, from 0, the finest. If left out, the clearest.",
        ),
    ] = None,
    clusters: Annotated[
        int | None,
        Option(
            metavar="K", help="For struc, the number of clusters. If left out, the data decide."
        ),
    ] = None,
    lag: Annotated[
        int, Option(metavar="N", help="In a log, a move leads to the visit N steps later.")
    ] = 1,
    method: Annotated[
        str, Option(metavar="NAME", help="For struc: ladder, the paper's gibbs, or auto.")
    ] = "auto",
    pictures: Annotated[
        list[str] | None,
        Option("--picture", metavar="FORMAT...", help="png, pdf or svg.  [default: png]"),
    ] = None,
    matrix: Annotated[
        bool, Option("--matrix", help="Add the clustering matrix, for up to 1,000 states.")
    ] = False,
    paths: options.Paths = "auto",
    kernel: Annotated[
        str, Option(metavar="NAME", help="auto, or the dense L, U, P, logL or logU.")
    ] = "auto",
    scale: Annotated[float | None, Option(help="λ, for the L and U kernels.")] = None,
    alpha: Annotated[float | None, Option(help="α, the prior weight of a new cluster.")] = None,
    chains: Annotated[int, Option(help="Gibbs chains, or for struc, resampled copies.")] = 25,
    sweeps: Annotated[int, Option(help="Sweeps in each chain.")] = 50,
    force: options.Force = False,
    *,
    reading: dict[str, Any],
) -> None:
    """Cluster the states of a map, graph or log."""
    flags: dict[str, Any] = dict(locals()) | {"pictures": pictures or ["png"]}
    flags |= flags.pop("reading")
    renamed = {"file": "source", "goal": "goals", "chains": "n_chains", "sweeps": "n_sweeps"}
    renamed["clusters"] = "n_clusters"
    flags = {renamed.get(name, name): value for name, value in flags.items()}
    with progress_bar() as progress:
        from statecodes.commands.cluster import cluster_file

        summary = cluster_file(**flags, progress=progress, say=print)
        progress("Drawing", 0, 1)
        from statecodes.commands.cluster_picture import draw_folder

        draw_folder(out)
    drawn = ", ".join(summary["extra_files"])
    typer.echo(_describe(summary))
    typer.echo(f"Wrote {out / 'partition.csv'}, {drawn} and the tables beside them.")


def _describe(summary: dict[str, Any]) -> str:
    text = (
        "States: {states:,}. Clusters: {clusters:,}. Model: {model}. Path weights: {table_method}. "
        "Mean certainty: {mean_certainty:.2f}."
    ).format(**summary)
    if count := summary["unreachable_states"]:
        why = "are on no route" if summary["model"] == "path" else "cannot reach a goal"
        text += f"\nCluster -1 holds the states that {why}: {count:,}."
    if summary["method"] == "ladder" and summary["has_structure"]:
        for level, facts in enumerate(summary["levels"]):
            line = "\nLevel {0}: clusters {clusters:,}, stability {stability:.2f}, "
            line += "bottlenecks {bottlenecks:,}"
            text += line.format(level, **facts) + (
                " (chosen)." if level == summary["level"] else "."
            )
        for level in sorted(set(summary["near_ties"]) - {summary["level"]}):
            text += f"\nLevel {level} is about as good as the clearest. --level {level} reports it."
    if times := summary["slowest_timescale"]:
        shares = [f"{100 * share:.3g}%" for share in summary["largest_populations"]]
        shares += ["..."] * (len(shares) < summary["clusters"])
        text += (
            f"\nShares of the visits, largest first: {', '.join(shares)}.\nThe clusters keep "
            "{share_kept:.0%} of the slowest time scale: {clusters:,g} of {states:,g} steps."
        ).format(**times)
        if summary["read"]["dropped_moves"] and summary["counts_every_step"]:
            text += "\nThese figures count every step of the log, those of dropped moves too."
    text += "".join(f"\nWarning: {warning}" for warning in summary["warnings"])
    is_free = summary["settings"]["kernel"] == "auto" and not summary["settings"]["n_clusters"]
    if summary["clusters"] == 1 < summary["states"] and is_free:
        text += "\nNo division stands out at this resolution. A higher --resolution may find one."
    return text
