"""A fitted `GeCRP` as plain arrays and JSON. The names in quotes are the stored format."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from statecodes.base import Arrays, Packed, nested, part, plain_parameters
from statecodes.notes import kinds_of, with_kinds
from statecodes.spaces.space import Space, label_from_json, label_to_json

if TYPE_CHECKING:
    from statecodes.clustering.clusterer import Clusterer

Fit = TypeVar("Fit", bound="Clusterer")

_MODEL = ("model", "resolution", "kernel", "scale", "alpha", "paths", "method", "level")
_SINCE_VERSION_2 = ("n_clusters", "lag")
PARAMETERS = (*_MODEL, *_SINCE_VERSION_2, "n_chains", "n_sweeps", "random_state")
_LEVELS = ("levels", "stability", "certainties")
_FOUND = {"ladder": (*_LEVELS, "scales"), "gibbs": (*_LEVELS, "chains", "customer")}


def pack(fit: Clusterer) -> Packed:
    space, found, seeds = fit._results()
    of_space, about_space = space.to_arrays()
    arrays = nested("space", of_space) | {key: getattr(found, key) for key in _FOUND[fit.method_]}
    arrays |= {"log_probability": fit.log_probability_, "seeds": np.array(seeds)}
    if fit.nearest_goal_ is not None:
        arrays["nearest_goal"] = fit.nearest_goal_
    return arrays, {
        "space": about_space,
        "parameters": plain_parameters(fit, PARAMETERS),
        "given_start": _to_json(fit.start),
        "given_goals": None if fit.goals is None else _to_json(list(fit.goals)),
        "start": _to_json(fit.start_),
        "goals": _to_json(fit.goals_),
        "model": fit.model_,
        "method": fit.method_,
        "table_method": fit.table_method_,
        "level": fit.level_,
        "clearest_level": int(found.chosen),
        "near_ties": list(found.near_ties),
        "has_structure": bool(found.has_structure),
        "n_links": int(found.n_links),
        "warnings": [fit.warnings_, kinds_of(fit.warnings_)],
    }


def unpack(owner: type[Fit], arrays: Arrays, metadata: Mapping[str, Any]) -> Fit:
    space = Space.from_arrays(part("space", arrays), metadata["space"])
    fields: dict[str, Any] = {key: arrays[key] for key in _FOUND[metadata["method"]]}
    fields |= {key: metadata[key] for key in ("has_structure", "n_links")}
    found: Any
    if metadata["method"] == "ladder":
        from statecodes.clustering.ladder.hierarchy import Hierarchy

        fields["near_ties"] = tuple(metadata.get("near_ties", ()))
        fields["is_count_given"] = metadata["parameters"].get("n_clusters") is not None
        found = Hierarchy(space, chosen=metadata["clearest_level"], **fields)
    else:
        from statecodes.clustering.gibbs.clusters import Sampled

        found = Sampled(**fields)
    start, goals = label_from_json(metadata["given_start"]), metadata["given_goals"]
    goals = goals and list(map(label_from_json, goals))
    fit = owner(start=start, goals=goals, **metadata["parameters"])
    fit._adopt(space, found, arrays["seeds"].tolist(), metadata["level"], arrays["log_probability"])
    fit.model_, fit.method_ = metadata["model"], metadata["method"]
    fit.table_method_, fit.nearest_goal_ = metadata["table_method"], arrays.get("nearest_goal")
    fit.start_ = label_from_json(metadata["start"])
    fit.goals_ = list(map(label_from_json, metadata["goals"]))
    fit.warnings_ = with_kinds(*metadata["warnings"])
    return fit


def _to_json(states: Any) -> Any:
    """A user may name a cell by a list or an array, too."""
    if isinstance(states, list | np.ndarray):
        return [_to_json(state) for state in states]
    return None if states is None else label_to_json(states)
