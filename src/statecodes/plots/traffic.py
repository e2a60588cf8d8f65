"""A network that is too tangled to draw whole: its clusters, and the traffic between them."""

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection, LineCollection
from matplotlib.colors import LogNorm
from matplotlib.ticker import FuncFormatter
from scipy import sparse

from statecodes.clustering.kinetics import find_kinetics
from statecodes.clustering.traffic import Traffic, as_logged
from statecodes.plots.captions import write_on
from statecodes.plots.layout import place_discs, sunflower
from statecodes.spaces.space import Space

_MOST_CLUSTERS = 60  # the busiest are drawn
_MOST_IN_MATRIX, _MOST_WITH_FIGURES = 30, 10
_MOST_DOTS = 6_000
_BANDS_PER_CLUSTER = 2
_WIDEST_BAND = 12.0  # points
_SMALLEST_RADIUS = 0.045  # where a cluster with all the visits has 1
_FAINTEST = 1e-4
_COLOURS = colormaps["Set3"]([0, 2, 3, 4, 5, 6, 7, 9, 10, 11])


def draw_traffic(axes: Axes, space: Space, labels: np.ndarray) -> np.ndarray:
    """Draw each cluster as a disc whose area is its share of the visits, and its states as dots.

    Bands join each cluster to those with which it has the most traffic. Returns where the states
    are, with NaN for those of clusters too quiet to be drawn.
    """
    traffic = Traffic.of(as_logged(space))
    shown, shares, steps = _busiest(traffic, labels, _MOST_CLUSTERS)
    radius = np.maximum(np.sqrt(shares), _SMALLEST_RADIUS)
    between = (steps + steps.T) * (1 - np.eye(len(shown)))
    partners = np.argsort(-between, axis=1, kind="stable")[:, :_BANDS_PER_CLUSTER]
    is_band = between >= 0.25 * between.max()
    is_band[np.arange(len(shown))[:, None], partners] = True
    bands = np.argwhere(np.triu((is_band | is_band.T) & (between > 0)))
    centres = place_discs(bands, radius + 0.07) * 1.1

    widths = between[tuple(bands.T)] / (between.max() or 1) * _WIDEST_BAND
    lines = LineCollection(list(centres[bands]), linewidths=widths.clip(0.4), colors="#666666")
    lines.set(alpha=0.6, zorder=1)
    axes.add_collection(lines)
    colours = _COLOURS[np.arange(len(shown)) % len(_COLOURS)]
    _circles(axes, centres, 2 * radius, facecolor=colours, edgecolor="black", lw=0.7, zorder=2)

    points, sides = np.full((len(space), 2), np.nan), np.zeros(len(space))
    for cluster, centre, reach in zip(shown, centres, radius, strict=True):
        members = np.flatnonzero(labels == cluster)
        members = members[np.argsort(-traffic.visits[members], kind="stable")]
        gap = 0.9 * reach / np.sqrt(len(members) + 1)
        points[members] = centre + gap * sunflower(len(members))
        busy = traffic.visits[members] / (traffic.visits[members[0]] or 1)
        sides[members] = 1.4 * gap * np.sqrt(busy).clip(0.2)
    if len(space) <= _MOST_DOTS:
        drawn = sides > 0
        _circles(axes, points[drawn], sides[drawn], facecolor="black", alpha=0.25, lw=0, zorder=3)
    for cluster, centre, reach, share in zip(shown, centres, radius, shares, strict=True):
        is_roomy = reach > 0.15 or len(shown) <= _MOST_WITH_FIGURES
        text = f"{cluster}: {_percent(share)}" if is_roomy else str(cluster)
        below = (0, (reach + 0.05) * (is_roomy and reach <= 0.15))
        write_on(axes, centre - below, text, 8 if is_roomy else 6, np.ones(4), backed=True)

    low, high = (centres - radius[:, None]).min(axis=0), (centres + radius[:, None]).max(axis=0)
    axes.set(xlim=(low[0] - 0.1, high[0] + 0.1), ylim=(low[1] - 0.1, high[1] + 0.1), aspect="equal")
    axes.set(xticks=[], yticks=[], frame_on=False)
    key = "area: share of the visits; width: traffic, of each cluster's busiest borders"
    if (count := labels.max() + 1) > len(shown):
        key += f"\nthe {len(shown)} busiest of {count:,} clusters, with {_percent(shares.sum())}"
    axes.set_xlabel(key, size="small")
    return points


def draw_transitions(axes: Axes, space: Space, labels: np.ndarray) -> None:
    """Draw the chance that a move leads from each of the busiest clusters to each."""
    kinetics = find_kinetics(Traffic.of(as_logged(space)), labels)
    shown = np.argsort(-kinetics.populations, kind="stable")[:_MOST_IN_MATRIX]
    chances = kinetics.transitions[shown][:, shown].toarray()
    shade = LogNorm(_FAINTEST, 1)
    image = axes.imshow(np.where(chances > 0, chances.clip(_FAINTEST), np.nan), "Blues", norm=shade)
    ticks = range(len(shown)), list(map(str, shown))
    axes.set_xticks(*ticks, size="x-small", rotation=90 * (len(shown) > 15))
    axes.set_yticks(*ticks, size="x-small")
    axes.set(xlabel="to cluster", ylabel="from cluster, the busiest first")
    if len(shown) <= _MOST_WITH_FIGURES:
        for (row, col), chance in np.ndenumerate(chances):
            ground = np.array(image.cmap(shade(max(chance, _FAINTEST))))
            write_on(axes, np.array([col, row]), _percent(chance) * bool(chance), 7, ground)
    ticks_as_percent = FuncFormatter(lambda share, _: _percent(share))
    span = f"{space.facts['lag']:,} steps" if "lag" in space.facts else "one step"
    axes.figure.colorbar(image, shrink=0.6, label=f"chance in {span}", format=ticks_as_percent)


def _busiest(traffic: Traffic, labels: np.ndarray, most: int) -> tuple[np.ndarray, ...]:
    """Return the busiest clusters, their shares of the visits, and the steps among them."""
    kinetics = find_kinetics(traffic, labels)
    shown = np.argsort(-kinetics.populations, kind="stable")[:most]
    steps: sparse.csr_array = kinetics.steps[shown][:, shown]
    return shown, kinetics.populations[shown], steps.toarray()


def _circles(axes: Axes, centres: np.ndarray, sides: np.ndarray, **style: object) -> None:
    circles = EllipseCollection(sides, sides, 0, units="xy", offsets=centres)
    circles.set(offset_transform=axes.transData, **style)
    axes.add_collection(circles)


def _percent(share: float) -> str:
    return f"{100 * share:.{3 if share >= 0.1 else 2}g}%"
