"""Fitted models as plain arrays and JSON, so that loading one runs no code.

The tables here are the stored format: nothing else is written, and a stored name never changes.
To rename an attribute, give it as `stored_name="new_name"`.
"""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import is_dataclass
from typing import Any, NamedTuple

import numpy as np

from statecodes.base import plain_parameters
from statecodes.density.average import EncodedColumn, Encoder, FittedDensity, JointDensity, Member
from statecodes.density.ekde import NeighbourDensity
from statecodes.density.kernels import Array
from statecodes.density.learners import (
    Additive,
    Blend,
    LeafDensity,
    Networks,
    NormalScores,
    Prior,
    Remoteness,
    Spread,
    Trees,
    Trend,
)
from statecodes.density.lscde import KernelDensity
from statecodes.density.outputs import Dependence, Support, Warp
from statecodes.density.preparation import Scaling
from statecodes.errors import InputError
from statecodes.notes import kinds_of, with_kinds

FORMAT = 3


def _names(same: str, **renamed: str) -> dict[str, str]:
    """Map each stored name to its name in the code."""
    return {name: name for name in same.split()} | renamed


PARTS: dict[str, tuple[type, dict[str, str]]] = {
    "Model": (FittedDensity, _names("inputs outputs members trend stretch supports remoteness")),
    "Joint": (JointDensity, _names("marginals dependence")),
    "Dependence": (Dependence, _names("means covariances shares view gate power")),
    "Remoteness": (Remoteness, _names("view seen prior cells means counts usual factor error")),
    "Prior": (Prior, _names("curved straight smooth noise constant")),
    "Member": (Member, _names("densities weight of_residual spread")),
    "Scaling": (Scaling, _names("offset scale")),
    "Support": (Support, _names("low high whole atoms widths warp stated")),
    "Warp": (Warp, _names("kind origin scale reach")),
    "Encoder": (Encoder, _names("columns donors")),
    "Column": (EncodedColumn, _names("name levels n_indicators effects")),
    "KernelDensity": (
        KernelDensity,
        _names("projection input_centres log_coefficients output_centres covariance"),
    ),
    "NeighbourDensity": (NeighbourDensity, _names("input_centres output_centres W radius width")),
    "LeafDensity": (LeafDensity, _names("trees members output_centres covariance")),
    "Networks": (Networks, _names("layers offset scale", softener="normal_scores")),
    "Trend": (Trend, _names("intercept slopes projection centres coefficients")),
    "Additive": (
        Additive,
        _names("curved origin coefficients intercept", softener="normal_scores"),
    ),
    "Softener": (NormalScores, _names("knots scores")),
    "Trees": (Trees, _names("roots links cuts values")),
    "Blend": (Blend, _names("regressions weights intercept")),
    "Spread": (Spread, _names("logarithm limits")),
}
_KIND_OF = {owner: kind for kind, (owner, _) in PARTS.items()}


class Layout(NamedTuple):
    """What is stored of one estimator."""

    parameters: dict[str, str]
    attributes: dict[str, str]


_FIT = _names("n_features_in_ feature_names_in_ _output_names _flat warnings_")
_DENSITY = _FIT | _names("model_ baseline_")
_SUBSPACE = _FIT | _names(
    "_standardise _n_features_out dimension_ loadings_ shares_ components_ dimension_losses_ "
    "stability_"
)
_REDUCER = Layout(
    _names("n_components n_starts max_iterations optimiser n_folds random_state"),
    _SUBSPACE | _names("stopped_because_"),
)
LAYOUTS = {
    "LSCDE": Layout(
        _names("input_width output_width ridge n_centres n_folds min_width random_state"),
        _DENSITY | _names("input_width_ output_width_ ridge_"),
    ),
    "EpsilonKDE": Layout(
        _names("radius output_width n_centres n_folds min_width random_state"),
        _DENSITY | _names("radius_ output_width_"),
    ),
    "ReducedDensity": Layout(
        _names("n_components reducer support trend min_width n_folds preset random_state"),
        _DENSITY | _SUBSPACE | _names("_encoder encoded_names_ weights_ explained_ outliers_"),
    ),
    "SCEReducer": _REDUCER,
    "SMIReducer": _REDUCER,
}
# A fit on an array has no names, and models of earlier versions lack the others.
_OPTIONAL = {
    "feature_names_in_",
    "shares_",
    "encoded_names_",
    "stability_",
    "explained_",
    "outliers_",
}


def pack(content: Mapping[str, Any]) -> tuple[dict[str, Array], dict[str, Any]]:
    """Return the arrays in `content`, and a description that refers to them by name."""
    arrays: dict[str, Array] = {}
    paths: dict[int, str] = {}  # a forest's trees serve the trend and a density, and are kept once

    def describe(value: Any, path: str) -> Any:
        if isinstance(value, np.ndarray):
            if paths.setdefault(id(value), path) == path:
                arrays[path] = value.copy(order="K")
            return {"array": paths[id(value)]}
        if is_dataclass(value):
            kind = _KIND_OF[type(value)]
            entries = {key: getattr(value, name) for key, name in PARTS[kind][1].items()}
            return {"kind": kind, **describe(entries, path)}
        if isinstance(value, Mapping):
            return {"fields": {key: describe(v, f"{path}.{key}") for key, v in value.items()}}
        if isinstance(value, list | tuple):
            return [describe(item, f"{path}.{index}") for index, item in enumerate(value)]
        return value.item() if isinstance(value, np.generic) else value

    description = describe(content, "density")
    checksum = _checksum(description, arrays)
    return arrays, {"format": FORMAT, "content": description, "checksum": checksum}


def unpack(arrays: Mapping[str, Array], metadata: Mapping[str, Any]) -> dict[str, Any]:
    """Return what `pack` was given. Arrays that the description does not name are ignored."""
    used: dict[str, Array] = {}

    def rebuild(value: Any) -> Any:
        if isinstance(value, list):
            return [rebuild(item) for item in value]
        if not isinstance(value, dict):
            return value
        if "array" in value:
            array = np.asarray(arrays[value["array"]])
            return used.setdefault(
                value["array"], array if array.dtype.kind == "i" else array.astype(float)
            )
        entries = {key: rebuild(item) for key, item in value["fields"].items()}
        if "kind" not in value:
            return entries
        owner, names = PARTS[value["kind"]]
        return owner(**{names[key]: item for key, item in entries.items()})

    try:
        version = metadata["format"]
        if version in range(1, FORMAT + 1):
            content = rebuild(metadata["content"])
            if _checksum(metadata["content"], used) != metadata["checksum"]:
                raise ValueError("its checksum does not match")
            return content
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InputError(f"The stored model is damaged: {cause}. Fit it again.") from None
    raise InputError(
        f"The stored model has format {version!r}, and this release reads up to {FORMAT}."
    )


def state_of(estimator: Any, layout: Layout) -> dict[str, Any]:
    """Return a fitted estimator's parameters and attributes, in forms that `pack` takes."""
    parameters = plain_parameters(estimator, layout.parameters.values())
    state = {
        key: getattr(estimator, name)
        for key, name in layout.attributes.items()
        if key not in _OPTIONAL or hasattr(estimator, name)
    }
    if "feature_names_in_" in state:
        state["feature_names_in_"] = list(state["feature_names_in_"])
    pairs = {
        key: list(state.pop(key).items()) for key in list(state) if isinstance(state[key], dict)
    }
    return {
        "parameters": {key: parameters[name] for key, name in layout.parameters.items()},
        "attributes": state,
        "mappings": pairs,
        "warning_kinds": kinds_of(estimator.warnings_),
    }


def restore(owner: Any, layout: Layout, content: Mapping[str, Any]) -> Any:
    """Return the estimator that `state_of` described."""
    content = content if "attributes" in content else _from_version_1(content)
    if unknown := content["parameters"].keys() - layout.parameters.keys():
        raise InputError(f"The stored model has {min(unknown)!r}, so is no {owner.__name__}.")
    parameters = {layout.parameters[key]: value for key, value in content["parameters"].items()}
    state = content["attributes"] | {key: dict(pairs) for key, pairs in content["mappings"].items()}
    state["warnings_"] = with_kinds(state.get("warnings_", ()), content.get("warning_kinds", ()))
    if "feature_names_in_" in state:
        state["feature_names_in_"] = np.array(state["feature_names_in_"], dtype=object)
    estimator = owner(**parameters)
    for key in state.keys() & layout.attributes.keys():
        setattr(estimator, layout.attributes[key], state[key])
    return estimator


def _from_version_1(content: Mapping[str, Any]) -> dict[str, Any]:
    """That format held only a ReducedDensity, of real outputs and complete, numeric inputs."""
    dimension, n_inputs = content["loadings"].shape
    attributes = {
        f"{key}_": content[key]
        for key in ("model", "baseline", "loadings", "components", "warnings")
    }
    attributes |= {f"_{key}": content[key] for key in ("standardise", "output_names", "flat")}
    attributes |= {
        "dimension_": dimension,
        "_n_features_out": dimension,
        "n_features_in_": n_inputs,
    }
    attributes["_encoder"] = None
    if content["input_names"]:
        attributes["feature_names_in_"] = content["input_names"]
    return {
        "parameters": {**content["parameters"], "support": "real"},
        "attributes": attributes,
        "mappings": {f"{key}_": content[key] for key in ("dimension_losses", "weights")},
    }


def _checksum(description: Any, arrays: Mapping[str, Array]) -> str:
    digest = hashlib.sha256(json.dumps(description, sort_keys=True).encode())
    for name in sorted(arrays):
        digest.update(str(arrays[name].shape).encode() + arrays[name].astype("<f8").tobytes())
    return digest.hexdigest()
