"""From a user's log to a folder with the controller, its state space and its summary."""

import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from statecodes.base import Progress
from statecodes.commands.control import folder as files
from statecodes.commands.control.description import roles_line
from statecodes.commands.control.log_file import read_log_file
from statecodes.commands.outputs import Outputs
from statecodes.commands.reading import table_line, table_reading
from statecodes.control.controller import Controller, check_discount
from statecodes.control.warning_rules import ControlWarning
from statecodes.errors import InputError
from statecodes.storage import save_json, write_csv
from statecodes.tables.table import read_table


def learn_log(
    log: str | Path,
    out: str | Path,
    action: Sequence[str],
    *,
    reward: str | None = None,
    terminated: str | None = None,
    truncated: str | None = None,
    episode: str | None = None,
    observation: Sequence[str] = (),
    next: Sequence[str] = (),
    ignore: Sequence[str] = (),
    discount: float = 0.99,
    reduce: bool = True,
    missing: Sequence[str] = (),
    sheet: str | None = None,
    decimal: str | None = None,
    seed: int = 0,
    force: bool = False,
    announce: Callable[[str], object] = lambda line: None,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Fit a controller, write it to the folder `out`, and return the summary.

    `announce` is told what was read, before the fit begins.
    """
    path, out = Path(log), Path(out)
    check_discount(discount)
    outputs = Outputs(out, "learn", files.OUTPUTS, sources=[path], force=force)
    single = {
        "reward": reward,
        "terminated": terminated,
        "truncated": truncated,
        "episode": episode,
    }
    given = {"action": action, "observation": observation, "next": next, "ignore": ignore}
    given |= {role: [name] if name else [] for role, name in single.items()}
    expected = [name for names in given.values() for name in names]
    table = read_table(path, expected=expected, sheet=sheet, decimal=decimal, missing=missing)
    reading = table_reading(table)
    announce(table_line(reading))
    found = read_log_file(table, given)
    announce(roles_line(found.roles))

    controller = Controller(discount=discount, reduce=reduce, random_state=seed)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ControlWarning)  # they reach the user in the summary
        try:
            controller.fit(**found.arguments, progress=progress)
        except InputError as error:
            raise InputError(f"{table.source}: {error}") from None
    report = controller.report_
    report["notes"] = table.notes + found.notes + report["notes"]
    report["warnings"] = found.warnings + report["warnings"]
    report["input"] = reading | {"roles": found.roles, "action_widths": found.action_widths}
    report["seed"] = seed

    with outputs.writing():
        controller.save(out / files.CONTROLLER)
        controller.space_.save(out / files.SPACE)
        _write_cells(controller, out / files.CELLS)
        save_json(out / files.SUMMARY, files.SUMMARY_KIND, files.SUMMARY_VERSION, report)
    return report


def _write_cells(controller: Controller, path: Path) -> None:
    axes = [f"z{axis + 1}" for axis in range(controller.dimension_)]
    gates = set(controller.bottlenecks_.tolist())
    columns = zip(
        controller.regions_, controller.values_, controller.centres_.tolist(), strict=True
    )
    rows = (
        (cell, region, int(cell in gates), value, *centre)
        for cell, (region, value, centre) in enumerate(columns)
    )
    write_csv(path, ["cell", "region", "bottleneck", "value", *axes], rows)
