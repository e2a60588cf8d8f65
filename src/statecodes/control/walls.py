"""Obstacles that stop a step or make it slide, as small flat pieces that may be of no thickness."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from statecodes.control.cells.cover import Cells
from statecodes.control.cells.loops import DOUBT, first_crossed
from statecodes.control.log import Log
from statecodes.control.regression import fit_ridge, fit_robust, with_constant

_MIN_BLOCKED = 20
_MAX_PIECES = 200
_MEMBERS = 16
_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class Walls:
    """Discs that block from one side, a disc to a row, in the order of their first coordinate."""

    centres: np.ndarray
    normals: np.ndarray  # towards the far side
    radii: np.ndarray
    pushes: np.ndarray  # the direction in which a step falls short, scaled to 1 along the normal
    slides: np.ndarray  # how much of the rest of the step is made
    divides: np.ndarray  # whether the log has a far side of it

    @classmethod
    def none(cls, dimension: int) -> Walls:
        rows, flat = np.zeros((0, dimension)), np.zeros(0)
        return cls(rows, rows, flat, rows, flat, flat > 0)

    def __len__(self) -> int:
        return len(self.radii)

    def crossed(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """Return the piece that each straight move meets first, or -1. The points broadcast."""
        shape = np.broadcast(starts, ends).shape
        if not len(self):
            return np.full(shape[:-1], -1)
        moves = np.empty((2, *shape))
        moves[0], moves[1] = starts, ends
        pieces = map(np.ascontiguousarray, (self.centres, self.normals, self.radii))
        return first_crossed(*moves.reshape(2, -1, shape[-1]), *pieces).reshape(shape[:-1])

    def part(self, points: np.ndarray, others: np.ndarray) -> np.ndarray:
        """Return whether the `others` lie behind a wall, as seen from the points."""
        return self._inner.crossed(points, others) >= 0

    @cached_property
    def _inner(self) -> Walls:
        return self.take(self.divides)

    def take(self, is_kept: np.ndarray) -> Walls:
        return Walls(*(getattr(self, field.name)[is_kept] for field in fields(self)))

    def blocked(self, log: Log) -> np.ndarray:
        """Mark the steps that met a wall."""
        if not len(self):
            return np.zeros(len(log), dtype=bool)
        meant, is_short = _shortfalls(log)
        return log.known & (is_short | (self.crossed(log.before, log.before + meant) >= 0))

    def landings(self, starts: np.ndarray, aims: np.ndarray) -> np.ndarray:
        """Return where moves from `starts` to `aims` end. A corner takes two turns."""
        moves, rows = aims - starts, np.arange(len(aims))
        for _ in range(2 * bool(len(self))):
            pieces = self.crossed(starts[rows], starts[rows] + moves[rows])
            rows, pieces = rows[pieces >= 0], pieces[pieces >= 0]
            if not len(rows):
                break
            across = np.sum(moves[rows] * self.normals[pieces], axis=1, keepdims=True)
            moves[rows] = (moves[rows] - across * self.pushes[pieces]) * self.slides[pieces, None]
        return starts + moves


def find_walls(log: Log, rng: np.random.Generator) -> Walls:
    """Return the walls that the log ran into.

    A wall lies between where steps that fell short landed, and where they aimed. Unless such
    pieces explain most of those steps, the shortfalls have another cause, and there are no walls.
    """
    log = log.take(log.with_history(0, most=3 * _ROWS))
    meant, is_short = _shortfalls(log)
    misses, blocked = log.before + meant - log.after, np.flatnonzero(is_short)
    sizes, few = np.linalg.norm(misses, axis=1), rng.permutation(len(log))[:_ROWS]
    nothing = Walls.none(meant.shape[1])
    # Where a speed carries the move, a shortfall is a force or a bounce, which the model learns.
    pushes = with_constant(log.codes)
    unpushed = meant - pushes @ fit_ridge(pushes, meant, np.ones(len(log)))
    if len(blocked) < _MIN_BLOCKED or unpushed.var(axis=0).sum() > 0.3 * meant.var(axis=0).sum():
        return nothing

    aims, directions = log.before + meant, misses[blocked] / sizes[blocked, None]
    middles = (log.after + aims)[blocked] / 2
    near = KDTree(middles).query(middles, _MIN_BLOCKED)[1]
    for _ in range(3):  # a step that stops dead shows its own direction, and not the wall's
        agrees = np.sum(directions[near] * directions[:, None], axis=2, keepdims=True) > 0.3
        directions = np.sum(directions[near] * agrees, axis=1)
        directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    places = np.hstack([middles, 4 * directions])
    seeds = Cells.cover(places, min(_MAX_PIECES, len(blocked) // 4), rng).centres
    count = min(len(blocked), _MEMBERS * max(1, len(blocked) // (4 * _MAX_PIECES)))
    groups = blocked[KDTree(places).query(seeds, count)[1]]
    pieces = [_piece(log.before[rows], log.after[rows], aims[rows]) for rows in groups]
    pieces.sort(key=lambda piece: piece[0][0])
    walls = Walls(*map(np.array, zip(*pieces, strict=True)))

    # A piece is false if steps pass through it. A true one reaches on until one does, as gaps leak.
    free = few[~is_short[few]]
    passes = _passes(walls, log.before[free], log.after[free])
    n_passed = np.array(
        [np.sum(gaps < r - 0.2) for gaps, r in zip(passes, walls.radii, strict=True)]
    )
    reaches = [
        gaps[gaps > radius - 0.3].min(initial=radius + 1.5)
        for gaps, radius in zip(passes, walls.radii, strict=True)
    ]
    walls = replace(walls, radii=np.maximum(walls.radii, reaches))
    walls = walls.take(n_passed * len(log) / len(few) <= count / 2)
    errors = walls.landings(log.before[blocked], aims[blocked]) - log.after[blocked]
    n_explained = np.sum(np.linalg.norm(errors, axis=1) < 0.7 * sizes[blocked])
    n_false = np.mean(walls.crossed(log.before[free], log.after[free]) >= 0) * len(log)
    if n_explained < 0.6 * len(blocked) or n_false > 2 * n_explained:
        return nothing
    # A slide along a piece that is a little askew could end on the far side, if there is one.
    offsets = log.before[few[:2_000], None] - walls.centres
    depths = np.sum(offsets * walls.normals, axis=2)
    has_far_side = ((depths > 1) & (np.sum(offsets**2, axis=2) < 2 * depths**2)).any(axis=0)
    if not has_far_side.any() and np.median(walls.slides) > 0.5:
        return nothing  # these are mere limits, which can neither leak nor trap
    return replace(walls, slides=walls.slides * ~has_far_side, divides=has_far_side)


def _shortfalls(log: Log) -> tuple[np.ndarray, np.ndarray]:
    """Return the move that each step would make in the open, and whether it fell far short."""
    design, changes = with_constant(log.before, log.codes), log.after - log.before
    few = slice(None, None, len(log) // _ROWS + 1)
    meant = design @ fit_robust(design[few], changes[few])
    sizes = np.linalg.norm(meant - changes, axis=1)
    is_short = np.sum((meant - changes) * meant, axis=1) > 0.4 * sizes**2
    return meant, is_short & (sizes > max(0.25, 3 * np.median(sizes)))


def _passes(walls: Walls, starts: np.ndarray, ends: np.ndarray) -> list[np.ndarray]:
    """Return how far from each piece's centre these moves clearly pass through its plane."""
    found = []
    for centre, normal in zip(walls.centres, walls.normals, strict=True):
        before, after = starts @ normal - centre @ normal, ends @ normal - centre @ normal
        rows = np.flatnonzero((before < -DOUBT) & (after > DOUBT))
        shares = (before[rows] / (before[rows] - after[rows]))[:, None]
        places = starts[rows] + shares * (ends[rows] - starts[rows])
        found.append(np.linalg.norm(places - centre, axis=1))
    return found


def _piece(starts: np.ndarray, landings: np.ndarray, aims: np.ndarray) -> tuple[Any, ...]:
    """Return the disc that parts the landings from the aims, by Fisher's discriminant."""
    push = np.mean(aims - landings, axis=0)
    own = (aims - landings) @ push >= 0  # the others met the wall from its far side
    starts, landings, aims = starts[own], landings[own], aims[own]
    offsets = np.vstack([landings - landings.mean(axis=0), aims - aims.mean(axis=0)])
    normal = np.linalg.solve(offsets.T @ offsets / len(offsets) + 0.1 * np.eye(len(push)), push)
    normal /= np.linalg.norm(normal) + 1e-300
    middle = (landings + aims).mean(axis=0) / 2
    spare = len(aims) // 10
    level = (np.sort(landings @ normal)[-1 - spare] + np.sort(aims @ normal)[spare]) / 2
    around = (landings + aims) / 2 - middle
    radius = np.linalg.norm(around - np.outer(around @ normal, normal), axis=1).max() + 0.3
    made, meant = landings - starts, aims - starts
    slid = np.linalg.norm(made, axis=1) > 0.2 * np.linalg.norm(meant, axis=1)
    push = push / (push @ normal + 1e-300) if slid.mean() > 0.2 else normal
    made, meant = (each - np.outer(each @ normal, push) for each in (made, meant))
    slide = np.clip(np.sum(made * meant) / (np.sum(meant**2) + 1e-9), 0, 1)
    return middle + (level - middle @ normal) * normal, normal, radius, push, slide, np.True_
