"""The look that all figures share, and how they are saved."""

import json
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.transforms import Bbox

from statecodes.plots.grey import turn_grey
from statecodes.storage import atomic_path

# Okabe and Ito's palette. Pair it with MARKERS, so that series stay apart in grey.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#000000", "#E69F00", "#CC79A7", "#56B4E9", "#999999")
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")

_FIXED: dict[Any, Any] = {
    "axes.titlesize": "medium",
    # No panel has ticks on top, so Matplotlib need not measure whether a title clears them.
    "axes.titley": 1.0,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "statecodes",
    # Users' labels stay text, whatever dollar signs they hold.
    "text.parse_math": False,
}
_UNDATED = {".pdf": {"CreationDate": None}, ".svg": {"Date": None}}
_PANEL = "panel: "


class Style(NamedTuple):
    """What the `figures` section of the config sets. `width` is in inches."""

    width: float | None = None
    font: str | None = None
    font_size: float = 9
    dpi: int = 200
    titles: bool = True
    grey: bool = False


_style = ContextVar("style", default=Style())  # noqa: B039 (a tuple cannot change)


def own_or_current(axes: Axes | None) -> Axes:
    """Return the user's axes, or without any, pyplot's current ones."""
    if axes is not None:
        return axes
    from matplotlib import pyplot

    return pyplot.gca()


def current_style() -> Style:
    """Return the style in which figures are now drawn."""
    return _style.get()


@contextmanager
def styled(**settings: Any) -> Iterator[None]:
    """Draw the figures of this block with these fields of `Style`."""
    token = _style.set(Style(**settings))
    try:
        yield
    finally:
        _style.reset(token)


def mark_panel(axes: Axes, name: str) -> None:
    """Note the panel's place in the PNG, where the report finds the thumbnail for a claim."""
    axes.set_label(_PANEL + name)


@contextmanager
def figure(*paths: str | Path, size: tuple[float, float]) -> Iterator[Figure]:
    """Yield a figure of `size` inches, then save it to each path, with no time stamp."""
    style = current_style()
    settings: dict[Any, Any] = _FIXED | {"font.size": style.font_size}
    if style.font:
        settings["font.family"] = [style.font, "DejaVu Sans"]  # the second has the Greek letters
    if style.width:
        size = style.width, size[1] * style.width / size[0]
    with matplotlib.rc_context(settings), warnings.catch_warnings():
        # A name in a script that the font lacks is drawn as boxes, and is whole in the tables.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        layout = ConstrainedLayoutEngine()
        # One resolution and one canvas, so that the layout and the PNG share measurements of text.
        drawing = Figure(figsize=size, dpi=style.dpi, layout=layout)
        FigureCanvasAgg(drawing)
        yield drawing
        if drawing.get_suptitle() and not style.titles:
            drawing.suptitle("").set(visible=False, in_layout=False)
        if style.grey:
            turn_grey(drawing)
        # Lay out once. Left to itself, each savefig would draw twice and lay out again.
        layout.execute(drawing)
        drawing.set_layout_engine(None)
        for path in map(Path, paths):
            options: dict[str, Any] = {"metadata": _UNDATED.get(path.suffix)}
            if path.suffix == ".png":
                # The usual level takes half as long again, to save a fiftieth of the size.
                options = {"metadata": _panels(drawing), "pil_kwargs": {"compress_level": 3}}
            with atomic_path(path) as scratch:
                drawing.savefig(scratch, **options)


def _panels(drawing: Figure) -> dict[str, Any]:
    """List each marked panel's name and its left, top, right and bottom in pixels."""
    panels, height = [], drawing.bbox.height
    for axes in drawing.axes:
        if (label := str(axes.get_label())).startswith(_PANEL):
            axes.apply_aspect()
            rulers = [axis.get_tightbbox() for axis in (axes.xaxis, axes.yaxis) if axes.axison]
            box = Bbox.union([axes.bbox, *(one for one in rulers if one is not None)])
            box = box.padded(0.04 * drawing.dpi)
            edges = box.x0, height - box.y1, box.x1, height - box.y0
            panels.append([label.removeprefix(_PANEL), *map(round, edges)])
    return {"Panels": json.dumps(panels)} if panels else {}
