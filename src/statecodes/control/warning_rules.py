"""The warnings that a log and its controller's report call for."""

from typing import Any

import numpy as np

from statecodes.control.coordinates import MAX_DIMENSION
from statecodes.notes import Note

_FAR = 10  # times the span of the central 98% of a column
_MIN_STEPS = 2_000
_MIN_STEPS_A_COLUMN = 150
_MIN_COVERAGE = 0.5
_MIN_EVENTS = 10
_MIN_R2 = 0.55
_MIN_BEST_R2 = 0.8
_MAX_PREDICTABLE = 0.85
_MAX_GAP = 0.25  # of the spread of the cells' values
_MAX_OUTSIDE = 0.05
_MAX_CELL_DIMENSION = 8


class ControlWarning(UserWarning):
    """The controller may work badly. The message says why, and what would help."""


def report_warnings(report: dict[str, Any]) -> list[Note]:
    """Return a sentence or two for each sign of failure."""
    return [
        *_about_task(report),
        *_about_actions(report),
        *_about_log(report),
        *_about_model(report),
    ]


def glitches(observations: np.ndarray, names: list[str] | None) -> list[Note]:
    """Warn of values so far out that they would set the scale of their column."""
    low, high = np.quantile(observations[:: len(observations) // 20_000 + 1], [0.01, 0.99], axis=0)
    margin = np.where(high > low, _FAR * (high - low), np.inf)
    is_far = (observations < low - margin) | (observations > high + margin)
    return [
        Note(
            "glitches",
            f"Column {names[column] if names else column!r} is mostly between {low[column]:.3g} "
            f"and {high[column]:.3g}, but is "
            f"{observations[is_far[:, column].argmax(), column]:.3g} or similarly far out in "
            f"{is_far[:, column].sum():,} step(s). Such glitches spoil the coordinates. Correct "
            "them, or leave their episodes out.",
        )
        for column in np.flatnonzero(is_far.any(axis=0)).tolist()
    ]


def _about_task(report: dict[str, Any]) -> list[Note]:
    lowest, highest = report["reward_range"]
    if lowest == highest and not (report["terminated_steps"] and lowest):
        cause = "every reward is 0" if report["terminated_steps"] else "the reward never changes"
        ending = "" if report["terminated_steps"] else " and no step is terminated"
        return [
            Note(
                "no_goal",
                f"The goal is never reached, or is not marked: {cause}{ending}. No action is "
                "better than another, so the controller's are arbitrary.",
            )
        ]
    is_flat = report["estimate"]["spread_of_values"] < (highest - lowest) / 2
    if (
        is_flat
        and not report["terminated_steps"]
        and report["outside_causes"] < report["dimension"]
    ):
        return [
            Note(
                "flat_values",
                "The goal is never reached, or is not marked: no step is terminated, and no "
                "state is clearly better than another. The controller may only be avoiding the "
                "actions' costs.",
            )
        ]
    if 0 < (count := report["episodes_with_events"]) < _MIN_EVENTS:
        return [
            Note(
                "few_events",
                f"The log is thin at the goal: only {count} episode(s) end or meet an unusual "
                "reward, which is too few to tell where that happens. Log more of them.",
            )
        ]
    return []


def _about_actions(report: dict[str, Any]) -> list[Note]:
    if (explained := report["action_predictability"]) > _MAX_PREDICTABLE:
        return [
            Note(
                "action_follows_state",
                f"The action hardly varies apart from the state, which explains {explained:.0%} "
                "of it. The log cannot show what other actions would do. Log with some random "
                "actions.",
            )
        ]
    # Without a direction that the action moves, only a clear effect on the reward counts.
    least = 0.01 if report["outside_causes"] == report["dimension"] else 0.001
    if report["prediction"]["action_effect"] < least:
        return [
            Note(
                "action_without_effect",
                "The action has no effect that the log shows, on the observations or on the "
                "reward. Check that each row holds the action taken after its observation, and "
                "that the rows are in the order of time.",
            )
        ]
    return []


def _about_log(report: dict[str, Any]) -> list[Note]:
    found, steps, n_columns = [], report["steps"], len(report["column_weights"])
    if steps < (least := max(_MIN_STEPS, _MIN_STEPS_A_COLUMN * n_columns * report["reduced"])):
        found.append(
            Note(
                "few_steps",
                f"The log is thin: it has {steps:,} steps, and with {n_columns} column(s) fewer "
                f"than {least:,} often miss a part of the state. Log more episodes.",
            )
        )
    if report["coverage"] < _MIN_COVERAGE:
        found.append(
            Note(
                "low_coverage",
                f"The log is thin: only {report['coverage']:.0%} of its steps are in cells that "
                "another episode visits too. Log more episodes.",
            )
        )
    if (outside := report["estimate"]["outside"]) > _MAX_OUTSIDE:
        found.append(
            Note(
                "leaves_log",
                f"In the learnt model, the controller leaves the log at {outside:.0%} of its "
                "steps. There the model and the estimated return are guesses. Log more widely.",
            )
        )
    return found


def _about_model(report: dict[str, Any]) -> list[Note]:
    found, prediction, dimension = [], report["prediction"], report["dimension"]
    # An outside cause, such as a wind, may well be unpredictable.
    needed = max(dimension - report["outside_causes"], 1)
    advice = "The sensors may be noisy or not linear in the state, or a part of it is not logged."
    shares = prediction["usual_change_r2"][:needed]
    if (explained := sum(shares) / needed) < _MIN_R2 or shares[0] < _MIN_BEST_R2:
        found.append(
            Note(
                "poor_model",
                "The model predicts poorly: in held-out episodes it explains "
                f"{max(explained, 0):.0%} of the usual step. {advice}",
            )
        )
    if (explained := prediction["reward_r2"]) is not None and explained < _MIN_R2:
        found.append(
            Note(
                "poor_reward_model",
                f"The model predicts the reward poorly: in held-out episodes it explains "
                f"{max(explained, 0):.0%} of it. The reward may be noisy, or have an unseen cause.",
            )
        )
    runs = report["estimate"]
    gap = abs(runs["discounted_return"] - runs["promised_by_cells"]) - 3 * runs["standard_error"]
    if gap > _MAX_GAP * runs["spread_of_values"] + 0.01 * abs(runs["discounted_return"]):
        found.append(
            Note(
                "poor_cells",
                "The cells predict poorly: they promise a return of "
                f"{runs['promised_by_cells']:.3g}, and runs in the learnt model give "
                f"{runs['discounted_return']:.3g}. They may be too coarse where it matters, as "
                "when a sensor is far from linear in the state.",
            )
        )
    if dimension > _MAX_CELL_DIMENSION:
        limit = ", and more may matter" * (dimension == MAX_DIMENSION)
        found.append(
            Note(
                "many_coordinates",
                f"{dimension} coordinates are kept{limit}. Beyond {_MAX_CELL_DIMENSION}, the "
                "cells are too coarse to be trusted.",
            )
        )
    return found
