"""What `statecodes learn` read and found, in words."""

from collections.abc import Mapping, Sequence
from typing import Any

from statecodes.control.reporting import TITLES
from statecodes.control.warning_rules import REASONS


def _listed(names: Sequence[Any]) -> str:
    shown = names if len(names) <= 8 else [*names[:6], "...", names[-1]]
    return ", ".join(map(str, shown))


def roles_line(roles: Mapping[str, Sequence[str]]) -> str:
    return (
        "Columns: " + "; ".join(f"{role}: {_listed(names)}" for role, names in roles.items()) + "."
    )


def describe_controller(summary: Mapping[str, Any]) -> list[str]:
    """Put a summary into words, with its verdict and its warnings last."""
    kept, n_dropped = summary["kept_columns"], summary["dropped_side_effects"]
    return [
        *(f"Note: {note}" for note in summary["notes"]),
        f"Learnt from {summary['steps']:,} steps in {summary['episodes']:,} episode(s), of which "
        f"{summary['terminated_steps']:,} end as terminated.",
        f"The map has {summary['dimension']} coordinate(s), made of {len(kept)} of the "
        f"{len(summary['columns'])} columns: {_listed(kept)}."
        + f" It drops {n_dropped} more that the action moves and the task ignores."
        * (n_dropped > 0),
        f"It has {summary['cells']:,} cells in {summary['regions']} region(s). A move of space.npz "
        f"lasts {summary['hold']} step(s), so `statecodes solve` needs --discount "
        f"{summary['discount'] ** summary['hold']:.6g} for the same values.",
        *_candidates(summary),
        *_verdict(summary),
        *(f"Warning: {warning}" for warning in summary["warnings"]),
    ]


def _candidates(summary: Mapping[str, Any]) -> list[str]:
    if not summary["candidates"]:
        return []
    lines = [
        f"Mean return over {summary['estimate']['steps']} steps, in a model of held-out episodes:",
        f"  {'':<8}{'starts':>7}{'return':>11}{'gain on the logger':>22}{'leave the log':>16}",
    ]
    for name, row in summary["candidates"].items():
        line = f"  {name:<8}{row['starts']:>7}{row['return']:>11.5g}"
        if name != "logger":
            gain = f"{row['gain']:.4g} ± {row['gain_error']:.4g}"
            line += f"{gain:>22}{row['outside']:>16.0%}" + "  chosen" * (name == summary["chosen"])
        lines.append(line)
    return lines


def _verdict(summary: Mapping[str, Any]) -> list[str]:
    verdict, estimate, lines = summary["verdict"], summary["estimate"], []
    if estimate:
        gain = summary["gain"]
        lines.append(
            f"On other held-out episodes, where the logger earns {estimate['logger_return']:.4g}, "
            f"the chosen one gains {gain['mean']:.4g} ± {gain['standard_error']:.2g}."
        )
    reason = "" if verdict == "unproven" else f" {REASONS[summary['reason']]}"
    lines.append(f"Verdict: {verdict}. The controller is {TITLES[summary['controller']]}.{reason}")
    if summary["needs_history"]:
        lines.append("It needs a history, so in Python use `run = controller.start()`.")
    return lines
