"""From a state-space file to a folder of tables: the work of `statecodes cluster`."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from statecodes.base import Progress
from statecodes.checks import check_choice
from statecodes.clustering.bottlenecks import Bottlenecks
from statecodes.clustering.clusterer import Clusterer
from statecodes.clustering.summaries import UNREACHABLE, crossings, rank_descending
from statecodes.commands.outputs import Outputs
from statecodes.commands.reading import space_lines, space_reading
from statecodes.commands.rooms import ROOM_FILES, write_rooms
from statecodes.commands.state_tables import DECIMALS, cell_columns, cell_lines
from statecodes.errors import InputError
from statecodes.spaces.readers import load_space
from statecodes.spaces.space import Space, state_name
from statecodes.storage import save_arrays, write_columns, write_csv, write_json

FORMAT_VERSION = 3
PICTURE_FORMATS = ("png", "pdf", "svg")
MATRIX = "clustering matrix", 1
MAX_MATRIX_STATES = 1_000

_MOST_TOLD = 8
_MOST_LINKS_FOR_TIMESCALES = 500_000

FILES = (
    "partition.csv",
    "clusters.csv",
    "subgoals.csv",
    "abstract_graph.csv",
    "levels.csv",
    "bottlenecks.csv",
    "transitions.csv",
    "space.npz",
    "summary.json",
)


def cluster_file(
    source: str | Path,
    out: str | Path,
    *,
    seed: int = 0,
    pictures: Sequence[str] = (),
    matrix: bool = False,
    force: bool = False,
    progress: Progress | None = None,
    say: Callable[[str], object] = lambda line: None,
    **options: Any,
) -> dict[str, Any]:
    """Cluster the space in `source`, write `FILES` into `out`, and return the summary.

    `options` are those of `read_space` and of `GeCRP`. The summary names the pictures in the
    formats `pictures`, which `statecodes.commands.cluster_picture.draw_folder` then draws.
    """
    source, out = Path(source), Path(out)
    parameters = inspect.signature(Clusterer).parameters
    settings = {name: options.pop(name) for name in list(options) if name in parameters}
    for format in pictures:
        check_choice("A picture's format", format, PICTURE_FORMATS)
    drawn = ("clusters", "levels", "matrix")[: 2 + matrix]
    extras = [f"{name}.{format}" for name in drawn for format in pictures] + ["matrix.npz"] * matrix
    names = [*FILES, *ROOM_FILES, *extras]
    outputs = Outputs(out, "cluster", names, sources=[source], force=force, say=say)
    space = load_space(source, **options)
    if matrix and len(space) > MAX_MATRIX_STATES:
        raise InputError(
            f"{source}: has {len(space):,} states, and --matrix takes up to {MAX_MATRIX_STATES:,}."
        )
    fit = Clusterer(random_state=seed, **settings)
    fit._resolve(space)
    cells = cell_lines(space, settings.get("start"), settings.get("goals") or [])
    say("\n".join(space_lines(space_reading(space)) + cells))
    fit.fit(space, progress=progress)
    if progress:
        progress("Ranking sub-goals", 0, 1)
    subgoals = _subgoal_columns(space, fit)
    together = fit.coclustering_ if matrix else None
    extras = [name for name in extras if len(fit.levels_) > 1 or not name.startswith("levels")]

    with outputs.writing():
        write_columns(out / "partition.csv", _partition_columns(space, fit))
        write_columns(out / "clusters.csv", _cluster_columns(fit))
        write_columns(out / "subgoals.csv", subgoals)
        levels = {f"level_{level}": labels for level, labels in enumerate(fit.levels_)}
        write_columns(out / "levels.csv", {"state": space.names, **cell_columns(space), **levels})
        write_columns(
            out / "bottlenecks.csv", _bottleneck_columns(space, fit.levels_, fit._borders)
        )
        edges = crossings(space, fit.labels_)
        edges = edges if space.directed else edges[edges[:, 0] < edges[:, 1]]
        write_csv(out / "abstract_graph.csv", ("source", "target", "moves"), edges.tolist())
        write_columns(out / "transitions.csv", _transition_columns(fit))
        space.save(out / "space.npz")
        if together is not None:
            save_arrays(out / "matrix.npz", *MATRIX, {"together": together})
        if fit.model_ == "struc":
            extras += write_rooms(out, space, fit.labels_)
        summary = _summary(space, fit, options) | {"extra_files": extras}
        write_json(out / "summary.json", summary)
    outputs.remove_earlier(keep=[*FILES, *extras])
    return summary


def _summary(space: Space, fit: Clusterer, reading: Mapping[str, Any]) -> dict[str, Any]:
    repeated = ("model", "start", "goals", "random_state")
    names = [name for name in inspect.signature(Clusterer).parameters if name not in repeated]
    per_level = np.bincount(fit.bottleneck_levels_, minlength=len(fit.levels_))
    return {
        "format_version": FORMAT_VERSION,
        "source": space.name,
        "states": len(space),
        "directed": space.directed,
        "read": space_reading(space),
        "model": fit.model_,
        "method": fit.method_,
        "start": None if fit.start_ is None else state_name(fit.start_),
        "goals": [state_name(goal) for goal in fit.goals_],
        "table_method": fit.table_method_,
        "clusters": len(fit.cluster_log_probability_),
        "largest_populations": _significant(np.sort(fit.populations_)[::-1][:_MOST_TOLD], 3),
        "unreachable_states": int(np.sum(fit.labels_ == UNREACHABLE)),
        "mean_certainty": round(float(fit.certainty_.mean()), 3),
        "has_structure": fit.has_structure_,
        "level": fit.level_,
        "near_ties": fit.near_ties_,
        "slowest_timescale": _timescales(space, fit),
        "counts_every_step": space.steps is not None and space.counted,
        "levels": [
            {
                "clusters": int(labels.max()) + 1,
                "stability": round(float(stability), 3),
                "bottlenecks": int(count),
            }
            for labels, stability, count in zip(fit.levels_, fit.stability_, per_level, strict=True)
        ],
        "warnings": fit.warnings_,
        "settings": {"format": None, "neighbours": 4, "directed": None, **reading}
        | {"seed": fit.random_state}
        | {name: getattr(fit, name) for name in names},
    }


def _partition_columns(space: Space, fit: Clusterer) -> dict[str, Any]:
    columns = {
        "state": space.names,
        "cluster": fit.labels_,
        "log_probability": fit.log_probability_.round(DECIMALS),
        **cell_columns(space),
        "certainty": fit.certainty_.round(3),
    }
    if fit.nearest_goal_ is not None:
        names = [*map(state_name, fit.goals_), ""]
        columns["goal"] = [names[goal] for goal in fit.nearest_goal_]
    return columns


def _cluster_columns(fit: Clusterer) -> dict[str, Any]:
    log_means = dict(enumerate(fit.cluster_log_probability_.round(DECIMALS)))
    if UNREACHABLE in fit.labels_:
        log_means[UNREACHABLE] = -np.inf
    place = fit.labels_ % len(log_means)  # which puts cluster -1 last
    sizes = np.bincount(place)
    return {
        "cluster": list(log_means),
        "size": sizes,
        "log_probability": list(log_means.values()),
        "certainty": (np.bincount(place, fit.certainty_) / sizes).round(3),
        "population": _significant(fit._kinetics.populations),
        "dwell_time": _significant(fit._kinetics.dwell_times),
    }


def _transition_columns(fit: Clusterer) -> dict[str, Any]:
    chances = fit._kinetics.transitions.tocoo()
    count = len(fit.cluster_log_probability_)
    source, target = (np.where(end < count, end, UNREACHABLE) for end in chances.coords)
    return {
        "source": source,
        "target": target,
        "traffic": _significant(fit._kinetics.steps[chances.coords], 12),
        "probability": _significant(chances.data),
    }


def _timescales(space: Space, fit: Clusterer) -> dict[str, float] | None:
    """Only counts and probabilities have a clock."""
    if space.weights is None or fit.model_ != "struc" or fit.n_links_ > _MOST_LINKS_FOR_TIMESCALES:
        return None
    of_states, of_clusters = fit.timescales_
    if not (0 < of_states < np.inf and np.isfinite(of_clusters)):
        return None
    figures = _significant(np.array([of_states, of_clusters, of_clusters / of_states]), 4)
    return dict(zip(("states", "clusters", "share_kept"), figures, strict=True))


def _significant(values: np.ndarray, digits: int = 6) -> list[float]:
    return [float(f"{value:.{digits}g}") for value in values.tolist()]


def _subgoal_columns(space: Space, fit: Clusterer) -> dict[str, Any]:
    crosses = fit.labels_[space.origins] != fit.labels_[space.indices]
    on_border = np.zeros(len(space), dtype=bool)
    on_border[space.origins[crosses]] = on_border[space.indices[crosses]] = True
    ranking = rank_descending(fit.subgoal_log_probability_)
    return {
        "rank": range(1, len(space) + 1),
        "state": [space.names[state] for state in ranking.tolist()],
        "log_probability": fit.subgoal_log_probability_[ranking].round(DECIMALS),
        **cell_columns(space, ranking),
        "cluster": fit.labels_[ranking],
        "on_border": on_border[ranking],
    }


def _bottleneck_columns(space: Space, levels: np.ndarray, found: Bottlenecks) -> dict[str, Any]:
    return {
        "rank": range(1, len(found.state) + 1),
        "level": found.level,
        "state": [space.names[state] for state in found.state.tolist()],
        **cell_columns(space, found.state),
        "cluster": levels[found.level, found.state],
        "beyond": found.beyond,
        "narrowness": found.narrowness.round(3),
    }
