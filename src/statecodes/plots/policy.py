"""A policy drawn on its space: values as shades, and actions as arrows."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize

from statecodes.planning.policies import Policy
from statecodes.plots import spaces
from statecodes.spaces.space import Space

_HOLE_STYLE: dict[str, Any] = {"marker": "o", "facecolor": "black", "edgecolor": "white"}
_ARROWS_ACROSS = 60


def draw_policy(axes: Axes, space: Space, policy: Policy) -> list[Any]:
    """Draw the policy with its colour bar, and return the entries for a legend."""
    is_goal = np.zeros(len(space), dtype=bool)
    is_goal[[space.index(goal) for goal in policy.goals]] = True
    is_hole = space.terminal & ~is_goal
    is_stuck = np.array([action is None for action in policy.actions]) & ~is_goal & ~is_hole
    shaded = np.isfinite(policy.values) & ~is_hole & ~is_stuck
    values = policy.values[shaded] if shaded.any() else np.zeros(1)
    scale = ScalarMappable(Normalize(values.min(), values.max()), colormaps["viridis"])
    colours = np.where(shaded[:, None], scale.to_rgba(np.where(shaded, policy.values, 0)), 1)
    points, step, unit = spaces.draw_states(axes, space, np.zeros(len(space), int), colours)
    label = "value" if policy.objective == "reward" else "value (minus the discounted cost)"
    axes.figure.colorbar(scale, ax=axes, shrink=0.6, aspect=25, label=label)

    heading = _headings(space, policy, points)
    shown = np.flatnonzero(heading.any(axis=1) & ~is_hole & ~is_goal)
    gap = max(step, np.ptp(points, axis=0).max() / _ARROWS_ACROSS)
    if gap > step:
        shown = shown[np.unique(np.floor(points[shown] / gap) @ (1, 1j), return_index=True)[1]]
    is_dark = colours[shown, :3] @ (0.299, 0.587, 0.114) < 0.55
    if len(shown):
        axes.quiver(
            *points[shown].T,
            *(0.6 * gap * heading[shown]).T,
            color=np.where(is_dark, "white", "black").tolist(),
            pivot="middle",
            units="xy",
            scale=1,
            width=0.07 * gap,
            zorder=4,
        )
    spaces.mark_states(axes, points[is_hole], unit, _HOLE_STYLE)
    spaces.mark_states(axes, points[is_stuck], unit, spaces.UNREACHABLE_STYLE)
    start = None if space.start is None else space.states[space.start]
    spaces.mark_ends(axes, space, start, policy.goals, points, step, unit)
    marks = (
        (start is not None, "start", spaces.START_STYLE),
        (policy.goals, "goal", spaces.GOAL_STYLE),
        (is_hole.any(), "hole or end", _HOLE_STYLE),
        (is_stuck.any(), "no best action", spaces.UNREACHABLE_STYLE),
    )
    key = [
        axes.scatter([], [], s=70, lw=0.7, label=name, **style) for on, name, style in marks if on
    ]
    return [*key, *spaces.wall_key(space)]


def _headings(space: Space, policy: Policy, points: np.ndarray) -> np.ndarray:
    """On a map, point where the action tends. Elsewhere, point to the likeliest next state."""
    following = policy.next_indices
    heading = np.where(following[:, None] < 0, 0, points[following] - points)
    if space.actions and space.outcomes is not None and space.cells is not None:
        table = space.outcomes
        shift = points[table.next_state] - points[table.state]
        chance = table.probability * (np.abs(shift).max(axis=1) == 1)
        drift = np.array([np.bincount(table.action, chance * along) for along in shift.T]).T
        drift = drift / np.maximum(np.bincount(table.action, chance), 1e-12)[:, None]
        length = np.linalg.norm(drift, axis=1, keepdims=True)
        if (length > 0.2).all():
            tends = dict(zip(space.actions, np.rint(drift / length), strict=False))
            heading = np.array([tends.get(action, (0, 0)) for action in policy.actions], float)
    return heading / np.maximum(np.linalg.norm(heading, axis=1, keepdims=True), 1e-300)
