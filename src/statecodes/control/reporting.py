"""The parts of a controller's report that describe its log and its state."""

from typing import Any

import numpy as np

from statecodes.control.history.columns import lift
from statecodes.control.history.memory import History
from statecodes.control.history.state import State
from statecodes.control.judge.replay import Runs
from statecodes.control.log import CheckedLog, Log
from statecodes.control.parts import Replay
from statecodes.control.regression import with_constant
from statecodes.notes import Note

TITLES = {
    "clone": "the logger's clone",
    "linear": "the linear design",
    "cells": "the cells' policy",
    "mpc": "MPC",
}
_N_REPLAYS = 3
_KEPT_WEIGHT = 0.1  # which is a hundredth of a variance


def about_log(checked: CheckedLog, log: Log, names: list[str] | None) -> dict[str, Any]:
    return {
        "steps": len(log),
        "episodes": checked.n_episodes,
        "terminated_steps": int(log.terminated.sum()),
        "episodes_with_events": len(np.unique(log.episodes[log.events])),
        "reward_range": [float(log.rewards.min()), float(log.rewards.max())],
        "columns": names,
        "actions": checked.actions.choices.tolist(),
    }


def about_state(state: State, raw: Log, names: list[str] | None) -> dict[str, Any]:
    """A column's weight is how far its standard deviation moves the standardised coordinates."""
    history, width = state.history, raw.before.shape[1]
    spread = lift(raw.thinned(50_000).before, history.periods).std(axis=0)
    columns = np.append(np.arange(width), np.flatnonzero(history.periods))  # of the lifted ones
    lifted = np.linalg.norm(state.W[:, : len(history.W)] @ history.W, axis=0) * spread
    weights = np.sqrt(np.bincount(columns, lifted**2))
    sources = columns[np.abs(history.W * spread).argmax(axis=1)]  # of the readings

    def named(indices: np.ndarray) -> list[Any]:
        return [names[column] if names else column for column in indices.tolist()]

    return {
        "dimension": len(state.W),
        "outside_causes": max(len(state.W) - state.n_moved, 0),
        "dropped_side_effects": state.n_dropped,
        "kept_columns": named(np.flatnonzero(weights >= _KEPT_WEIGHT * min(1, weights.max()))),
        "column_weights": weights.tolist(),
        "history": {
            "angles": named(np.flatnonzero(history.periods)),
            "set_points": named(sources[history.is_held]),
            "dead_time": history.delay,
            "lags": history.lags,
            "hidden_directions": len(history.hidden),
            "action_beside_effect": state.was_beside_effect,
        },
    }


def state_notes(report: dict[str, Any]) -> list[Note]:
    """Say what was assumed of the columns and of the timing."""
    found = report["history"]
    sentences = {
        "angles": f"Took {', '.join(map(repr, found['angles']))} for an angle that wraps.",
        "set_points": f"Took {', '.join(map(repr, found['set_points']))} for a set point, since it "
        "seldom changes. No action is taken to move it.",
        "action_beside_effect": "Each row's action explains the step into that row, so it was "
        "taken, with its reward, for the action after the previous row.",
        "dead_time": f"An action begins to act {found['dead_time']} step(s) late.",
        "hidden_directions": f"The observations lack {found['hidden_directions']} direction(s) of "
        f"the state, such as a speed, which are found from the last {found['lags']} step(s).",
    }
    return [Note(kind, sentence) for kind, sentence in sentences.items() if found[kind]]


def replay_of(runs: Runs, history: History, log: Log) -> Replay:
    """Keep a few runs of the reading on which the reward, or else the ending, depends most."""
    few = log.thinned(5_000, run=1)
    task = few.rewards if np.ptp(few.rewards) else 1.0 * few.terminated

    values = (
        few.before / np.abs(history.W).max(axis=1) + history.origin[np.abs(history.W).argmax(1)]
    )

    def misfit(reading: int) -> float:
        own = few.before[:, [reading]]
        design = with_constant(
            own, own**2, np.abs(values[:, [reading]] - values[:, history.is_held])
        )
        return (
            np.inf
            if history.is_held[reading]
            else np.var(task - design @ np.linalg.lstsq(design, task)[0])
        )

    reading = min(range(min(len(history.W), 30)), key=misfit)
    traces, row, column = runs.readings[:, :_N_REPLAYS, :, reading], history.W[reading], -1
    if np.count_nonzero(row) == 1:
        lifted = int(np.flatnonzero(row)[0])
        if lifted < len(history.periods) and not history.periods[lifted]:
            traces, column = traces / row[lifted] + history.origin[lifted], lifted
    is_over = np.roll((runs.alive < 0.5) | runs.is_lost, 1, axis=2)[:, :_N_REPLAYS]
    is_over[:, :, 0] = False
    n_logged = runs.is_logged[:_N_REPLAYS].sum(axis=1)
    return Replay(runs.rewards.mean(axis=1), np.where(is_over, np.nan, traces), n_logged, column)
