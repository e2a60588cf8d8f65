"""The picture of a controller: its columns, its regions and values, and its replayed runs."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes

from statecodes.errors import InputError
from statecodes.plots.style import COLOURS, figure, own_or_current

if TYPE_CHECKING:
    from statecodes.control.controller import Controller

_MOST_COLUMNS = 14
_MOST_NUMBERED = 30


def draw_controller(controller: Controller, *paths: str | Path) -> None:
    has_replay = bool(controller._parts.replay.earned.size)
    with figure(*paths, size=(11, 3.7 + 2.8 * has_replay)) as drawing:
        rows = drawing.add_gridspec(1 + has_replay, height_ratios=[3.7, 2.8][: 1 + has_replay])
        top = rows[0].subgridspec(1, 3, width_ratios=(0.55, 1, 1.1))
        draw_panels([drawing.add_subplot(top[k]) for k in range(3)], controller)
        if has_replay:
            count = len(controller._parts.replay.n_logged)
            bottom = rows[1].subgridspec(1, count + 1)
            _draw_replay([drawing.add_subplot(bottom[k]) for k in range(count + 1)], controller)


def _draw_replay(panels: list[Axes], controller: Controller) -> None:
    """Draw some held-out starts, and then the mean return of all, for the logger and ourselves."""
    replay, report = controller._parts.replay, controller.report_
    names = report["columns"] or [f"column {k}" for k in range(len(report["column_weights"]))]
    logger: dict[str, Any] = {"color": COLOURS[-1], "linewidth": 1.6}
    ours: dict[str, Any] = {"color": COLOURS[1], "linewidth": 1.1}
    for start, (axes, n_logged) in enumerate(zip(panels, replay.n_logged, strict=False)):
        axes.plot(replay.traces[0, start, :n_logged], **logger)
        axes.plot(replay.traces[0, start], ":", **logger)
        axes.plot(replay.traces[1, start], **ours)
        axes.set(title=f"Held-out start {start + 1}", xlabel="step")
        if start:
            axes.sharey(panels[0])
    panels[0].set_ylabel(_short(names[replay.column]) if replay.column >= 0 else "a reading")
    total = panels[-1]
    total.plot(replay.earned[0].cumsum(), label="logger", **logger)
    if (replay.n_logged < replay.earned.shape[1]).any():
        total.plot([], ":", label="its stand-in, where the log stops", **logger)
    total.plot(
        replay.earned[1].cumsum(), label=f"ours ({report['controller']}), in the model", **ours
    )
    total.set(title=f"Verdict: {report['verdict']}", xlabel="step", ylabel="mean return so far")
    total.figure.legend(*total.get_legend_handles_labels(), loc="outside lower center", ncols=3)


def _short(name: object) -> str:
    return text if len(text := str(name)) <= 20 else f"{text[:19]}…"


def draw_panels(given: Any, controller: Controller) -> Any:
    """Draw the cells on the two slowest coordinates, or if there is one, against their values.

    One axes gets the regions. Three get the columns, the regions and the values.
    """
    given = own_or_current(given)
    panels = list(np.ravel(given))
    if len(panels) not in (1, 3) or not all(isinstance(axes, Axes) for axes in panels):
        raise InputError(f"A controller is drawn on one axes or on three, not on {given!r}.")
    points = np.column_stack([controller.centres_, controller.values_])[:, :2]
    size = float(np.clip(30_000 / len(points), 6, 40))
    if len(panels) == 3:
        _draw_columns(panels.pop(0), controller)
        values = panels[1]
        dots = values.scatter(*points.T, c=controller.values_, s=size, linewidths=0)
        values.figure.colorbar(dots, ax=values, label="expected discounted return")
        values.set_title("Values")
    _draw_regions(panels[0], controller, points, size)
    for axes in panels:
        axes.set_xlabel(_axis_name(controller, 0))
        axes.set_ylabel("value" if controller.dimension_ == 1 else _axis_name(controller, 1))
    return given


def _axis_name(controller: Controller, axis: int) -> str:
    return f"coordinate {axis + 1} of {controller.dimension_}, in usual steps"


def _draw_columns(axes: Axes, controller: Controller) -> None:
    report = controller.report_
    weights = np.array(report["column_weights"])
    names = report["columns"] or list(range(len(weights)))
    shown = np.argsort(-weights, kind="stable")[:_MOST_COLUMNS]
    colours = [COLOURS[0 if names[k] in report["kept_columns"] else -1] for k in shown]
    labels = [_short(names[k]) for k in shown]
    axes.barh(range(len(shown)), weights[shown], color=colours)
    axes.set_yticks(range(len(shown)), labels, parse_math=False)
    axes.invert_yaxis()
    heaviest = f" (the {len(shown)} heaviest)" if len(shown) < len(weights) else ""
    axes.set_xlabel(f"weight{heaviest}")
    axes.set_title(f"{len(report['kept_columns'])} of {len(weights)} columns kept")


def _draw_regions(axes: Axes, controller: Controller, points: np.ndarray, size: float) -> None:
    labels, gates = controller.regions_, controller.bottlenecks_
    count = labels.max() + 1
    colours = colormaps["tab20"]((2 * labels + labels // 10) % 20)
    axes.scatter(points[:, 0], points[:, 1], c=colours, s=size, linewidths=0)
    if count == 1:
        axes.set_title("One region: no division stands out")
        return
    box = {"boxstyle": "circle", "facecolor": "white", "linewidth": 0}
    for region in range(min(count, _MOST_NUMBERED)):
        own = points[labels == region]
        middle = own[np.linalg.norm(own - own.mean(axis=0), axis=1).argmin()]
        axes.annotate(str(region), middle, ha="center", va="center", bbox=box)
    x, y = points[gates].T
    axes.scatter(x, y, marker="*", s=150, c="black", edgecolors="white", linewidths=0.6)
    axes.set_title(f"{count} regions, and {len(gates)} bottleneck(s) as stars")
