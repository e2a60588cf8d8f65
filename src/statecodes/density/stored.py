"""Fitted models as plain arrays and JSON, so that loading one runs no code.

The names of the classes in `_KINDS` and of their fields are part of the stored format.
"""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from statecodes.density.average import Column, Encoder, FittedDensity, Member
from statecodes.density.ekde import NeighbourDensity
from statecodes.density.kernels import Array
from statecodes.density.learners import (
    Additive,
    Blend,
    LeafDensity,
    Networks,
    NormalScores,
    Spread,
    Trees,
    Trend,
)
from statecodes.density.lscde import KernelDensity
from statecodes.density.outputs import Support, Warp
from statecodes.density.preparation import Scaling
from statecodes.errors import InputError

FORMAT = 2
_NAME_ARRAYS = {"feature_names_in_"}
_STORED_AS = {"FittedDensity": "Model", "NormalScores": "Softener"}
_KINDS = {
    _STORED_AS.get(kind.__name__, kind.__name__): kind
    for kinds in (
        (FittedDensity, Member, Scaling, Support, Warp, Encoder, Column),
        (KernelDensity, NeighbourDensity, LeafDensity, Networks),
        (Trend, Additive, NormalScores, Trees, Blend, Spread),
    )
    for kind in kinds
}


def pack(content: Mapping[str, Any]) -> tuple[dict[str, Array], dict[str, Any]]:
    """Return the arrays in `content`, and a description that refers to them by name."""
    arrays: dict[str, Array] = {}

    def describe(value: Any, path: str) -> Any:
        if isinstance(value, np.ndarray):
            arrays[path] = value.copy(order="K")
            return {"array": path}
        if is_dataclass(value):
            entries = {field.name: getattr(value, field.name) for field in fields(value)}
            name = type(value).__name__
            return {"kind": _STORED_AS.get(name, name), **describe(entries, path)}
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
        return _KINDS[value["kind"]](**entries) if "kind" in value else entries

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


def state_of(estimator: Any) -> dict[str, Any]:
    """Return a fitted estimator's parameters and attributes, in forms that `pack` takes."""
    parameters = estimator.get_params()
    state = {key: value for key, value in vars(estimator).items() if key not in parameters}
    # What scikit-learn keeps for routing is a setting of the session, and no part of the fit.
    state.pop("_metadata_request", None)
    if not isinstance(parameters["random_state"], int | np.integer):
        parameters["random_state"] = None
    for key in state.keys() & _NAME_ARRAYS:
        state[key] = list(state[key])
    pairs = {
        key: list(state.pop(key).items()) for key in list(state) if isinstance(state[key], dict)
    }
    parameters = {key: np.asarray(value).tolist() for key, value in parameters.items()}
    return {"parameters": parameters, "attributes": state, "mappings": pairs}


def restore(kind: Any, content: Mapping[str, Any]) -> Any:
    """Return the estimator of this kind that `state_of` described."""
    content = content if "attributes" in content else _from_version_1(content)
    estimator = kind(**content["parameters"])
    for key, value in content["attributes"].items():
        setattr(estimator, key, np.array(value, dtype=object) if key in _NAME_ARRAYS else value)
    for key, pairs in content["mappings"].items():
        setattr(estimator, key, dict(pairs))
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
