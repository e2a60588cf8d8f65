"""From a decision problem in a file to its policy: the work of `statecodes solve`."""

import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from statecodes.commands.outputs import Outputs
from statecodes.commands.reading import space_lines, space_reading
from statecodes.commands.state_tables import cell_columns, cell_lines, write_columns
from statecodes.planning.policies import Policy, check_discount
from statecodes.planning.sources import goal_indices
from statecodes.spaces.readers import load_space
from statecodes.spaces.space import Space, state_name
from statecodes.storage import save_json

_SUMMARY = "solve summary", 1
_FILES = "policy.csv", "policy.png", "summary.json"


def solve_file(
    file: Path,
    out: Path,
    start: str | None,
    goals: Sequence[str] | None,
    discount: float,
    force: bool,
    reading: Mapping[str, Any],
    say: Callable[[str], object],
) -> list[str]:
    """Write policy.csv, policy.png and summary.json, and return a report for the user."""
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
        "discount": discount,
        "goals": [state_name(goal) for goal in policy.goals],
        "start": None,
        "notes": policy.notes,
        "warnings": policy.cautions,
    }
    aim = "the rewards" if policy.objective == "reward" else "the least cost to a goal"
    lines = [f"Solved for {aim}, with a discount of {discount:g}."]
    if space.start is not None:
        there = {name: column[space.start] for name, column in columns.items()}
        line = "From the start {state}, the value is {value:.6g}"
        if policy.goals:
            line += ", and a goal is reached with a chance of {goal_chance:.3g}"
        lines.append(line.format(**there) + ".")
        finite = {key: float(there[key]) for key in ("value", "goal_chance") if key in there}
        summary["start"] = {"state": there["state"]} | {
            key: value if np.isfinite(value) else str(value) for key, value in finite.items()
        }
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
    return columns


def _draw(path: Path, space: Space, policy: Policy) -> None:
    from statecodes.plots.policy import draw_policy
    from statecodes.plots.spaces import figure_size
    from statecodes.plots.style import figure

    size = figure_size(space)
    with figure(path, size=size) as drawing:
        axes = drawing.add_subplot()
        if key := draw_policy(axes, space, policy):
            drawing.legend(handles=key, loc="outside lower center", ncols=len(key), fontsize=8)
        if space.cells is not None:
            axes.set(xlabel="col", ylabel="row")
        title = f"{space.name}: the best policy at a discount of {policy.discount:g}"
        drawing.suptitle(textwrap.fill(title, int(11 * size[0])))
