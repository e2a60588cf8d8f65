"""A log's file with its task: a reward, a goal, or the set points of `--track`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from statecodes.control.tracking import tracked
from statecodes.errors import InputError
from statecodes.logs.roles import Roles
from statecodes.logs.sensors import read_sensor_log
from statecodes.logs.steps import Steps
from statecodes.notes import Note
from statecodes.tables.table import Table


def read_task(
    path: Path, action: Sequence[str], track: Sequence[str], **options: Any
) -> tuple[Steps, Roles, Table]:
    """Read a log, given any of the `LogOptions`. Each of `track` is COLUMN=SETPOINT."""
    pairs = [[part.strip() for part in text.rpartition("=")[::2]] for text in track]
    for text, pair in zip(track, pairs, strict=True):
        if not all(pair):
            raise InputError(
                f"--track takes COLUMN=SETPOINT, such as level=0.5 or level=wanted, not {text!r}."
            )
    if track and options.get("reward"):
        raise InputError("Give either --reward or --track, and not both.")
    steps, roles, table = read_sensor_log(path, action, bool(track), **options)
    if not track:
        return steps, roles, table

    def observed(name: str) -> str:
        if name not in steps.names and (name := table.find(name)) not in steps.names:
            raise InputError(
                f"{table.source}: --track needs {name!r} to be an observation. Name it, and the "
                "other sensors, with --observation."
            )
        return name

    def set_point(text: str) -> float | str:
        try:
            return text if text in steps.names else float(text)
        except ValueError:
            return observed(text)

    goals = {observed(column): set_point(goal) for column, goal in pairs}
    if len(goals) < len(pairs):
        raise InputError("--track gives one column two set points.")
    for name in roles.pop("reward", ()):
        note = Note("unused_reward", f"Left out {name!r}, since --track gives the task.")
        steps = replace(steps, notes=(*steps.notes, note))
    try:
        return tracked(steps, goals), roles, table
    except InputError as error:
        raise InputError(f"{table.source}: {error}") from None
