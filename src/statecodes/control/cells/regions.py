"""Regions of the cells, by geCRP on the moves that the log makes between coarser patches."""

from typing import NamedTuple

import numpy as np

from statecodes.clustering.ladder import find_hierarchy
from statecodes.control.cells.cover import Cells
from statecodes.control.log import Log
from statecodes.spaces.building import build_space

_MAX_PATCHES = 200
_STEPS_PER_PATCH = 100
_SLOW = 1 / 3  # of the slowest axis's extent in steps


class Regions(NamedTuple):
    labels: np.ndarray  # for each cell; 0 is the largest region
    bottlenecks: np.ndarray  # cells, one for each pair of regions that touch


def find_regions(log: Log, cells: Cells, rng: np.random.Generator) -> Regions:
    """Cluster on the slow axes alone: a room is a set of places, whatever the speed.

    Where no division stands out, all cells are one region.
    """
    extents = log.before.std(axis=0)
    slow = extents >= _SLOW * extents.max()
    steps = log.take(np.flatnonzero(log.known)).thinned(200_000)
    count = int(np.clip(len(steps) // _STEPS_PER_PATCH, 2, _MAX_PATCHES))
    patches = Cells.cover(steps.before[:, slow], count, rng)
    origins, targets = patches.locate(steps.before[:, slow]), patches.locate(steps.after[:, slow])
    whole = Regions(np.zeros(len(cells), dtype=int), np.zeros(0, dtype=int))
    if (origins == targets).all():
        return whole
    ones = np.ones(len(origins))
    space = build_space(
        range(len(patches)), origins, targets, count=ones, two_way=True, min_count=1
    )
    hierarchy = find_hierarchy(space, random_state=rng)
    if not hierarchy.has_structure:
        return whole
    of_patch = hierarchy.labels
    found = of_patch[patches.locate(cells.centres[:, slow])]
    _, which, sizes = np.unique(found, return_inverse=True, return_counts=True)
    labels = np.argsort(np.argsort(-sizes, kind="stable"))[which]

    sides = np.sort([of_patch[origins], of_patch[targets]], axis=0)
    crossings = np.flatnonzero(sides[0] != sides[1])
    border = np.unique(sides[:, crossings], axis=1, return_inverse=True)[1].ravel()
    gates = []
    for index in np.argsort(-np.bincount(border), kind="stable"):
        places = steps.after[crossings[border == index]]
        middle = np.linalg.norm((places - np.median(places, axis=0))[:, slow], axis=1).argmin()
        gates.append(cells.locate(places[middle]))
    return Regions(labels, np.array(list(dict.fromkeys(gates)), dtype=int))
