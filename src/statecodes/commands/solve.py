"""From a decision problem in a file to its policy: the work of `statecodes solve`."""

import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from statecodes.commands.outputs import Outputs
from statecodes.commands.reading import space_lines, space_reading
from statecodes.commands.state_tables import cell_columns, cell_lines
from statecodes.planning.policies import Policy, check_discount
from statecodes.planning.sources import goal_indices
from statecodes.spaces.readers import load_space
from statecodes.spaces.space import Space, state_name
from statecodes.storage import save_json, write_columns

_SUMMARY = "solve summary", 2
_FILES = "policy.csv", "policy.png", "summary.json"
_MOST_COUNTED = 100  # actions that get a column each


def solve_file(
    file: Path,
    out: Path,
    start: str | None,
    goals: Sequence[str] | None,
    discount: float | None,
    force: bool,
    reading: Mapping[str, Any],
    say: Callable[[str], object],
) -> list[str]:
    """Write policy.csv, policy.png and summary.json, and return a report for the user."""
    if discount is not None:
        check_discount(discount)
    outputs = Outputs(out, "solve", _FILES, sources=[file], force=force, say=say)
    space = load_space(file, **reading)
    if start is not None:
        space = replace(space, start=space.index(start))
    wanted = goal_indices(space, goals) if goals else None
    say("\n".join(space_lines(space_reading(space)) + cell_lines(space, start, goals or [])))
    policy = Policy(space, wanted, discount)

    columns = _columns(space, policy)
    summary: dict[str, Any] = {
        "read": space_reading(space),
        "objective": policy.objective,
        "discount": policy.discount,
        "goals": [state_name(goal) for goal in policy.goals],
        "start": None,
        "estimate": _for_json(policy.estimate),
        "notes": policy.notes,
        "warnings": policy.cautions,
    }
    lines = [f"Solved for {_aim(policy)}."]
    if space.start is not None:
        there = {name: column[space.start] for name, column in columns.items()}
        summary["start"] = _for_json(
            {key: there[key] for key in ("state", "value", "goal_chance") if key in there}
        )
        if policy.estimate is None:
            lines.append(_start_line(policy, there))
    if policy.estimate is not None:
        lines += _estimate_lines(policy.estimate, policy.discount)
    with outputs.writing():
        write_columns(out / "policy.csv", columns)
        _draw(out / "policy.png", space, policy)
        save_json(out / "summary.json", *_SUMMARY, summary)
    return [
        *lines,
        *(f"Note: {note}" for note in policy.notes),
        *(f"Warning: {caution}" for caution in policy.cautions),
        f"Wrote {out / 'policy.csv'}, policy.png and summary.json.",
    ]


def _aim(policy: Policy) -> str:
    if policy.objective == "reward":
        return f"the rewards, with a discount of {policy.discount:g}"
    if policy.discount == 1:
        return "the safest way to a goal, and then the least cost"
    return f"a goal, with a discount of {policy.discount:g} for each unit of cost"


def _start_line(policy: Policy, there: Mapping[str, Any]) -> str:
    if policy.objective == "reward":
        line = "the value is {value:.6g}"
        line += ", and a goal is reached with a chance of {goal_chance:.4g}" * bool(policy.goals)
    elif there["value"] == np.inf:
        line = "no goal can be reached"
    else:
        line = "a goal is reached with a chance of {goal_chance:.4g}, at an expected cost of "
        line += "{value:.6g}"
    return ("From the start {state}, " + line + ".").format(**there)


def _estimate_lines(estimate: Mapping[str, Any], discount: float) -> list[str]:
    def between(interval: Sequence[float]) -> str:
        if not np.isfinite(interval).all():
            return "the log gives no interval"
        return "90% interval {:.4g} to {:.4g}".format(*interval)

    def compared(what: str, figures: Mapping[str, Any]) -> str:
        return (
            f"{what} is {figures['value']:.4g} ({between(figures['interval'])}), "
            f"and the logger's is {figures['logger']:.4g}."
        )

    start = "the log's starts" if estimate["start"] is None else f"the start {estimate['start']}"
    gain = between(estimate["gain_interval"])
    if safety := estimate.get("goal_chance"):
        lines = [
            compared(f"From {start}, the chance of a goal", safety),
            compared("The expected cost of arriving", estimate),
        ]
        gain = f"in chance, {between(safety['gain_interval'])}; in cost saved, {gain}"
    else:
        lines = [compared(f"From {start}, the value", estimate)]
    if "logged_return" in estimate:
        lines.append(
            f"As they were logged, its {estimate['episodes']:,} episode(s) from there had a mean "
            f"{'discounted ' * (discount < 1)}return of {estimate['logged_return']:.4g}."
        )
    shown = "is shown" if estimate["gain_shown"] else "is not shown"
    return [*lines, f"A gain over the logger {shown} ({gain})."]


def _for_json(value: Any) -> Any:
    """JSON has no infinite numbers, so they become text."""
    if isinstance(value, dict):
        return {key: _for_json(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_for_json, value))
    if isinstance(value, float):
        return float(value) if np.isfinite(value) else str(value)
    return value


def _columns(space: Space, policy: Policy) -> dict[str, Any]:
    names = [*space.names, ""]
    columns = {
        "state": space.names,
        "action": ["" if action is None else state_name(action) for action in policy.actions],
        "value": policy.values,
        "next_state": [names[state] for state in policy.next_indices.tolist()],
        **cell_columns(space),
    }
    if policy.goals:
        columns |= {"goal_chance": policy.chances.round(9), "goal_cost": policy.costs.round(9)}
    if policy.counts is not None:
        columns["count"] = policy.counts
        if 0 < len(space.actions) <= _MOST_COUNTED and policy.action_counts is not None:
            counts = zip(space.actions, policy.action_counts.T, strict=False)
            columns |= {f"count_{state_name(action)}": column for action, column in counts}
    return columns


def _draw(path: Path, space: Space, policy: Policy) -> None:
    from statecodes.plots.policy import draw_policy
    from statecodes.plots.spaces import figure_size
    from statecodes.plots.style import figure

    size = figure_size(space)
    acting = np.array([action is not None for action in policy.actions])
    is_risky = policy.objective == "goals" and (policy.chances[acting] < 0.995).any()
    rows, cols = (1, 1) if not is_risky else (2, 1) if size[0] > 1.5 * size[1] else (1, 2)
    size = size[0] * cols, size[1] * rows
    with figure(path, size=size) as drawing:
        panels = drawing.subplots(rows, cols, squeeze=False).ravel()
        if is_risky:
            draw_policy(panels[1], space, policy, chances=True)
        if key := draw_policy(panels[0], space, policy):
            drawing.legend(handles=key, loc="outside lower center", ncols=len(key), fontsize=8)
        for axes in panels if space.cells is not None else ():
            axes.set(xlabel="col", ylabel="row")
        title = f"{space.name}: the policy for {_aim(policy)}"
        drawing.suptitle(textwrap.fill(title, int(11 * size[0])))
