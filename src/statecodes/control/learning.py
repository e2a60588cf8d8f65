"""The steps from a checked log to the arrays and the report that make up a controller."""

from typing import Any

import numpy as np

from statecodes.base import Progress, silent
from statecodes.control import diagnosis
from statecodes.control.abstraction import abstract, steps_to_hold, to_space
from statecodes.control.actions import action_labels
from statecodes.control.cells import MAX_CELLS, STEPS_PER_CELL, Cells, step_axes
from statecodes.control.coordinates import Coordinates, all_directions, find_coordinates
from statecodes.control.log import CheckedLog, Log
from statecodes.control.lookahead import Lookahead
from statecodes.control.model import StepModel
from statecodes.control.regions import find_regions
from statecodes.control.warning_rules import glitches, report_warnings
from statecodes.planning.policies import Policy

_KEPT_WEIGHT = 0.1  # which is a hundredth of a variance


def learn(
    reading: CheckedLog,
    names: list[str] | None,
    discount: float,
    reduce: bool,
    rng: np.random.Generator,
    progress: Progress = silent,
) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    raw, choices, codes = reading.log, reading.actions.choices, reading.actions.choice_codes
    # Streams of their own keep a later step the same, whatever an earlier one drew.
    searching, covering, modelling, clustering, trying = map(
        np.random.default_rng, rng.integers(2**32, size=5)
    )
    progress("Coordinates", 0, 5)
    found = find_coordinates(raw, searching) if reduce else all_directions(raw)
    W = step_axes(raw.projected(found.W, found.origin)) @ found.W
    W *= np.sign(W[np.arange(len(W)), np.abs(W * raw.before.std(axis=0)).argmax(axis=1)])[:, None]
    log = raw.projected(W, found.origin)

    progress("Model", 1, 5)
    cells = Cells.cover(log.before, min(MAX_CELLS, len(log) // STEPS_PER_CELL), covering)
    model = StepModel(log, cells.spacing, modelling)
    hold = steps_to_hold(model, cells)
    progress("Values", 2, 5)
    problem = abstract(model, cells, codes, hold, discount)
    policy = Policy(to_space(problem, cells, action_labels(choices)), None, discount**hold)
    lookahead = Lookahead(cells, problem, policy.action_values[: len(cells)], discount**hold)
    progress("Regions", 3, 5)
    regions = find_regions(log, cells, clustering)
    progress("Checks", 4, 5)
    coverage, radius = diagnosis.coverage(log, cells)

    report = {
        "steps": len(log),
        "episodes": int(log.episodes[-1] + 1),
        "terminated_steps": int(log.terminated.sum()),
        "episodes_with_events": len(np.unique(log.episodes[log.events])),
        "reward_range": [float(log.rewards.min()), float(log.rewards.max())],
        "columns": names,
        "actions": choices.tolist(),
        "discount": discount,
        "reduced": bool(reduce),
        "dimension": len(W),
        "outside_causes": max(len(W) - found.n_moved, 0),
        "dropped_side_effects": found.n_dropped,
        **_column_weights(raw, found, names),
        "cells": len(cells),
        "hold": hold,
        "regions": int(regions.labels.max() + 1),
        "prediction": diagnosis.prediction(model),
        "action_predictability": diagnosis.action_predictability(raw, log),
        "coverage": coverage,
        "estimate": diagnosis.rollouts(
            log, model, lookahead, codes, (hold, discount, radius), trying
        ),
        "notes": reading.notes,
    }
    report["warnings"] = reading.warnings + glitches(raw.before, names) + report_warnings(report)
    progress("Checks", 5, 5)
    arrays = {
        "W": W,
        "origin": found.origin,
        "choices": choices,
        "centres": cells.centres,
        "moves": problem.moves,
        "rewards": problem.rewards,
        "endings": problem.endings,
        "targets": problem.targets,
        "weights": problem.weights,
        "action_values": lookahead.action_values,
        "regions": regions.labels,
        "bottlenecks": regions.bottlenecks,
        "radius": np.array(radius),
    }
    return arrays, report


def _column_weights(log: Log, found: Coordinates, names: list[str] | None) -> dict[str, Any]:
    """A column's weight is how far its standard deviation moves the standardised coordinates."""
    weights = np.linalg.norm(found.W, axis=0) * log.before.std(axis=0)
    kept = np.flatnonzero(weights >= _KEPT_WEIGHT * min(1, weights.max())).tolist()
    return {
        "kept_columns": [names[column] for column in kept] if names else kept,
        "column_weights": weights.round(4).tolist(),
    }
