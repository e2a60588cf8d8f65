"""A policy drawn on its space: values as shades, and actions as arrows."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import FuncNorm, ListedColormap, Normalize

from statecodes.planning.policies import Policy
from statecodes.plots import spaces
from statecodes.spaces.space import Space

_HOLE_STYLE: dict[str, Any] = {"marker": "o", "facecolor": "black", "edgecolor": "white"}
_ARROWS_ACROSS = 60
_SHADES = colormaps["viridis"](np.linspace(0.25, 1, 256))  # Darker ones would pass for walls.


def draw_policy(axes: Axes, space: Space, policy: Policy, chances: bool = False) -> list[Any]:
    """Draw the policy with its colour bar, and return the entries for a legend."""
    is_goal = np.zeros(len(space), dtype=bool)
    is_goal[[space.index(goal) for goal in policy.goals]] = True
    is_hole = space.terminal & ~is_goal
    is_stuck = np.array([action is None for action in policy.actions]) & ~is_goal & ~is_hole
    values, label, shades = policy.values, "value", _SHADES
    if chances:
        values, label = policy.chances, "chance of a goal"
    elif policy.objective == "goals":
        values, label, shades = policy.costs, "expected cost to a goal", _SHADES[::-1]
    shaded = np.isfinite(values) & ~is_hole & ~is_stuck
    norm, ticks = _spread(values[shaded] if shaded.any() else np.zeros(1))
    scale = ScalarMappable(norm, ListedColormap(shades))
    colours = np.where(shaded[:, None], scale.to_rgba(np.where(shaded, values, 0)), 1)
    points, step, unit = spaces.draw_states(axes, space, np.zeros(len(space), int), colours)
    bar = axes.figure.colorbar(scale, ax=axes, shrink=0.6, aspect=25, label=label)
    if ticks is not None:
        bar.set_ticks(ticks.tolist(), labels=_distinct_labels(ticks))
        bar.minorticks_off()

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


def _spread(values: np.ndarray) -> tuple[Normalize, np.ndarray | None]:
    """Return an even scale or, if most states would share a shade, one by rank with its ticks."""
    ticks = np.quantile(values, np.linspace(0, 1, 7), method="nearest")
    is_even = ticks[5] - ticks[1] >= 0.2 * np.ptp(ticks)
    ticks = ticks[np.append(True, np.diff(ticks) > 1e-9 * np.abs(ticks[1:]))]
    if is_even or len(ticks) < 4:
        return Normalize(values.min(), values.max()), None
    ranks = np.linspace(0, 1, len(ticks))
    ways = (lambda x: np.interp(x, ticks, ranks)), (lambda y: np.interp(y, ranks, ticks))
    return FuncNorm(ways, ticks[0], ticks[-1]), ticks


def _distinct_labels(ticks: np.ndarray) -> list[str]:
    tried = ([f"{tick:.{digits}g}" for tick in ticks] for digits in range(4, 18))
    return next(labels for labels in tried if len(set(labels)) == len(labels))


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
