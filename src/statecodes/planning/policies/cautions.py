"""What `solve` assumed, and where a policy or its values are not what they seem."""

import numpy as np

from statecodes.notes import Note
from statecodes.planning.policies.choices import NONE, Choices
from statecodes.planning.policies.objectives import Solution
from statecodes.spaces.outcomes import Outcomes
from statecodes.spaces.space import Space

_NO_REWARD = Note("no_reward", "Every reward is 0, so no action is better than another.")
_NOTICEABLE = 0.005


def assumptions(space: Space, table: Outcomes, objective: str) -> list[Note]:
    notes = []
    if not space.actions and space.weights is not None:
        notes.append(
            Note(
                "free_moves",
                "The source names no actions, so each move is taken to be a free choice that "
                "always succeeds, however rare it is.",
            )
        )
    if objective == "goals" and table.reward is not None and table.reward.any():
        notes.append(
            Note("rewards_left_out", "The rewards are left out, because goals were given.")
        )
    if objective == "reward" and table.cost is not None:
        notes.append(Note("cost_as_reward", "Each move's cost counts as a negative reward."))
    return notes


def haste(space: Space, chances: np.ndarray) -> list[Note]:
    """Say that a source which marks goals was solved for its rewards, if that risks the goal."""
    if space.start is None or chances[space.start] > 1 - _NOTICEABLE:
        return []
    said = (
        "The discount on the rewards may give up safety for speed. For the safest policy, give "
        f"--goal {space.names[space.goals[0]]} (in Python, goals=)."
    )
    return [Note("hasty", said)]


def goal_cautions(
    space: Space, solution: Solution, is_goal: np.ndarray, is_safest: bool
) -> list[Note]:
    acting = solution.policy != NONE
    # A hole is plainly the end, and needs no caution.
    cautions = _about(
        space, ~acting & ~is_goal & ~space.terminal, "no_route", "No goal can be reached from {}."
    )
    cautions += _about(
        space,
        acting & (np.asarray(solution.chances) < 1 - 1e-9) & is_safest,
        "unsure_goal",
        "No policy is sure to reach a goal from {}. There the value is the cost of the episodes "
        "that do.",
    )
    if solution.too_far and space.actions:
        cautions.append(
            Note(
                "far_goal",
                f"The discount leaves nothing of the goal at {solution.too_far:,} far states, "
                "whose actions follow the shortest route and may not be the best. Use a discount "
                "nearer 1.",
            )
        )
    return cautions


def reward_cautions(
    space: Space, table: Outcomes, solution: Solution, reward: np.ndarray, unfinished: np.ndarray
) -> list[Note]:
    values, advice = solution.values, " No action is best there. Use a discount below 1."
    entered = np.bincount(table.next_state[~table.terminated], minlength=len(space)) > 0
    unknown = entered & (np.bincount(table.state, minlength=len(space)) == 0)
    unknown[list(space.goals)] = False
    return [
        *([] if reward.any() else [_NO_REWARD]),
        *_about(
            space,
            values == np.inf,
            "endless_gain",
            "The value is unbounded at {}: a loop pays." + advice,
        ),
        *_about(
            space,
            values == -np.inf,
            "endless_loss",
            "The value is unbounded below, or has no limit, at {}: losses may never end." + advice,
        ),
        *_about(
            space,
            np.isnan(values),
            "undefined_value",
            "The value is undefined at {}: an endless gain risks an endless loss." + advice,
        ),
        *_about(
            space,
            unknown & ~unfinished,
            "dead_end",
            "No action is known at {}, though no move there is marked as terminated. "
            "Episodes are taken to end there, with the value 0.",
        ),
        *_about(
            space,
            unfinished,
            "dead_end",
            "No action is known at {}, where the log breaks off. What follows is taken to be as "
            "bad as the worst that the logger could expect anywhere.",
        ),
    ]


def log_cautions(space: Space, table: Outcomes) -> list[Note]:
    """Say when counts are taken for the truth, since nothing is left to check them with."""
    is_random = len(table) > len(table.choice_rows) - 1
    if space.tries is None and space.counted and is_random:
        said = (
            "The frequencies are taken as exact, since the counts behind them are not whole "
            "numbers or were not stored. If they come from a log, solve the log itself."
        )
        return [Note("frequencies_as_exact", said)]
    return []


def time_limit_cautions(
    space: Space, policy: np.ndarray, totals: np.ndarray, what: str, chain: Choices
) -> list[Note]:
    """Compare `totals` with what `policy` gathers of `chain`'s rewards within the time limit."""
    limit, chain = space.facts["time_limit"], chain.select(policy[policy != NONE])
    starts = chain.state if space.start is None else np.array([space.start])
    if not len(starts) or not np.isin(starts, chain.state).all():
        return []
    here, within = np.bincount(starts, minlength=len(space)) / len(starts), 0.0
    onward = chain.weights.T.tocsr()
    for _ in range(limit):
        within += here[chain.state] @ chain.reward
        here = onward @ here[chain.state]
        if here.sum() < 1e-9:
            break
    total = totals[starts].mean()
    if not abs(total - within) > _NOTICEABLE * abs(total):
        return []
    said = (
        f"The environment stops episodes after {limit:,} steps, which the policy does not know. "
        f"Within them, {what} is {within:.3g} and not {total:.3g}."
    )
    return [Note("time_limit", said)]


def _about(space: Space, chosen: np.ndarray, kind: str, sentence: str) -> list[Note]:
    """Return the sentence about the chosen states, or nothing if there are none."""
    if not chosen.any():
        return []
    states = np.flatnonzero(chosen)
    names = ", ".join(repr(space.names[state]) for state in states[:3])
    names += ", ..." * (len(states) > 3)
    return [Note(kind, sentence.format(f"{len(states):,} of the {len(space):,} states ({names})"))]
