"""The warnings that a log and its controller's report call for. The verdict says the rest."""

from typing import Any

import numpy as np

from statecodes.notes import Note

_FAR = 10  # times the span of the central 98% of a column

REASONS = {
    "gain": "It beats the logger on episodes that had no part in fitting or choosing it.",
    "no_gain": "No candidate clearly beats the logger, and the clone does about as well as it.",
    "poor_clone": "No candidate clearly beats the logger, and the clone may do worse than it.",
    "no_variation": "The logger's actions follow one exact rule, so the log cannot show what "
    "others would do. Log with a little noise on the actions.",
    "hidden_cause": "The logger may react to something that the log does not hold, which would "
    "fool the judge. Log all that it sees, or add more noise to its actions.",
    "few_steps": "The log is too short to hold out episodes for a judge. Log more steps.",
}


class ControlWarning(UserWarning):
    """The controller may work badly. The message says why, and what would help."""


def report_warnings(report: dict[str, Any]) -> list[Note]:
    found, (lowest, highest) = [], report["reward_range"]
    if lowest == highest and not (report["terminated_steps"] and lowest):
        cause = "every reward is 0" if report["terminated_steps"] else "the reward never changes"
        ending = "" if report["terminated_steps"] else " and no step is terminated"
        said = f"The goal is never reached, or is not marked: {cause}{ending}."
        found.append(Note("no_goal", f"{said} No action is better than another."))
    if report["verdict"] == "unproven":
        said = (
            f"The controller is unproven, and only copies the logger. {REASONS[report['reason']]}"
        )
        found.append(Note("unproven", said))
    return found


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
