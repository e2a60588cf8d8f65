"""From a user's log to a folder with the controller, its state space and its summary."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from statecodes.base import Progress
from statecodes.commands.control import folder as files
from statecodes.commands.control.description import roles_line
from statecodes.commands.control.task import read_task
from statecodes.commands.outputs import Outputs
from statecodes.commands.reading import table_line, table_reading
from statecodes.control.controller import Controller, check_discount
from statecodes.errors import InputError
from statecodes.storage import save_json, write_csv


def learn_log(
    log: str | Path,
    out: str | Path,
    action: Sequence[str],
    *,
    track: Sequence[str] = (),
    discount: float = 0.99,
    reduce: bool = True,
    seed: int = 0,
    force: bool = False,
    announce: Callable[[str], object] = lambda line: None,
    progress: Progress | None = None,
    **options: Any,
) -> dict[str, Any]:
    """Fit a controller, write it to the folder `out`, and return the summary.

    `announce` is told what was read, before the fit begins. `options` are `LogOptions`.
    """
    path, out = Path(log), Path(out)
    check_discount(discount)
    outputs = Outputs(out, "learn", files.OUTPUTS, sources=[path], force=force)
    steps, roles, table = read_task(path, action, track, **options)
    reading = table_reading(table, [x for role in roles.keys() - {"ignore"} for x in roles[role]])
    announce(table_line(reading))
    announce(roles_line(roles))

    controller = Controller(discount=discount, reduce=reduce, random_state=seed)
    try:
        controller._learn(steps, progress)
    except InputError as error:
        raise InputError(f"{table.source}: {error}") from None
    report = controller.report_
    widths = [table.vectors(x).shape[1] if table.kind(x) == "list" else 0 for x in roles["action"]]
    report["input"] = reading | {"roles": roles, "action_widths": widths}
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
