"""A mixture's distribution function, tabulated so that it can be evaluated and inverted quickly.

The kernels of a part share a width. So F, f and f' on a lattice a fifth of that width apart are
one product of matrices for all rows, and a quintic between the nodes is right to about 1e-9.
"""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import ndtr

from statecodes.compiling import compiled
from statecodes.density.kernels import Array, row_blocks

if TYPE_CHECKING:
    from statecodes.density.mixture import Part

_MOST_NODES = 20_000
_STEP = 1 / 5
_REACH = 35  # steps: seven widths, beyond which a kernel has about 1e-12 of its mass


class Lattice:
    """The distribution of one output in each row."""

    def __init__(self, parts: Sequence["Part"], output: int) -> None:
        tables, nodes, shifts, scales = [], [], [], []
        for part in parts:
            width = math.sqrt(part.covariance[output, output])
            origin = part.centres[0, output]
            centres = (part.centres[:, output] - origin) / width
            # Nodes lie only near centres, so a far outlier adds few of them.
            near = np.unique(np.round(centres / _STEP))[:, None] + np.arange(-_REACH, _REACH + 1)
            nodes.append(np.unique(near) * _STEP)
            for block in row_blocks(len(nodes[-1]), 3 * len(centres)):
                tables.append(part.weights @ _kernel_table(nodes[-1][block], centres))
            stretch = 1.0 if part.scale is None else part.scale[:, output]
            shifts.append(part.shift[:, output] + stretch * origin)
            scales.append(np.broadcast_to(width * stretch, len(part.shift)))
        self._arrays = (
            np.hstack(tables),
            np.concatenate(nodes),
            np.cumsum([0, *map(len, nodes)]),
            np.column_stack(shifts),
            np.column_stack(scales),
        )

    def cdf(self, values: Array) -> Array:
        """Return F at each row's own `values`, which are rows × points."""
        result = np.empty(values.shape)
        _fill_cdf(*self._arrays, np.ascontiguousarray(values, float), result)
        return result

    def quantile(self, levels: Array) -> Array:
        """Return rows × levels. The levels may be each row's own."""
        levels = np.broadcast_to(levels, (len(self._arrays[0]), levels.shape[-1]))
        result = np.empty(levels.shape)
        _fill_quantiles(*self._arrays, levels.astype(float), levels.argsort(), result)
        return result


def is_worthwhile(parts: Sequence["Part"], output: int) -> bool:
    """Are the kernels wide enough, beside their spread, for a table of moderate size?"""
    spans = [np.ptp(p.centres[:, output]) / math.sqrt(p.covariance[output, output]) for p in parts]
    most = [2 * _REACH * len(part.centres) for part in parts]
    return bool(np.minimum(np.divide(spans, _STEP), most).sum() < _MOST_NODES)


def _kernel_table(nodes: Array, centres: Array) -> Array:
    """Return F, f and f' of each centre's kernel at each node, in units of the step."""
    scores = (nodes - centres[:, None]).clip(-12, 12)
    density = np.exp(-(scores**2) / 2) * (_STEP / math.sqrt(2 * math.pi))
    table = np.stack([ndtr(scores), density, -_STEP * scores * density], axis=2)
    return table.reshape(len(centres), -1)


@compiled(error_model="numpy")
def _evaluate(
    table: Array, nodes: Array, starts: np.ndarray, shifts: Array, scales: Array, value: float
) -> tuple[float, float]:
    """Return F and f in one row."""
    total = slope = 0.0
    for part in range(len(shifts)):
        low, high = starts[part], starts[part + 1] - 1
        score = (value - shifts[part]) / scales[part]
        if score <= nodes[low]:
            continue
        if score >= nodes[high]:
            total += table[3 * high]
            continue
        # Without a gap in the nodes, the first guess is right.
        guess = low + int(min((score - nodes[low]) / _STEP, high - low - 1.0))
        if nodes[guess] <= score:
            low, high = guess, guess + 1
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if nodes[middle] <= score else (low, middle)
        s = min((score - nodes[low]) / _STEP, 1.0)
        F, f, g = table[3 * low], table[3 * low + 1], table[3 * low + 2] / 2
        # What the parabola from the left node misses at the right one, and its derivatives.
        a = table[3 * high] - F - f - g
        b = table[3 * high + 1] - f - 2 * g
        c = table[3 * high + 2] / 2 - g
        c3, c4, c5 = 10 * a - 4 * b + c, 7 * b - 15 * a - 2 * c, 6 * a - 3 * b + c
        total += F + s * (f + s * (g + s * (c3 + s * (c4 + s * c5))))
        rise = f + s * (2 * g + s * (3 * c3 + s * (4 * c4 + s * 5 * c5)))
        slope += rise / (_STEP * scales[part])
    return total, slope


@compiled(error_model="numpy")
def _fill_cdf(
    tables: Array,
    nodes: Array,
    starts: np.ndarray,
    shifts: Array,
    scales: Array,
    values: Array,
    result: Array,
) -> None:
    for row in range(len(values)):
        table, shift, scale = tables[row], shifts[row], scales[row]
        for k in range(values.shape[1]):
            result[row, k] = _evaluate(table, nodes, starts, shift, scale, values[row, k])[0]


@compiled(error_model="numpy")
def _fill_quantiles(
    tables: Array,
    nodes: Array,
    starts: np.ndarray,
    shifts: Array,
    scales: Array,
    levels: Array,
    order: np.ndarray,
    result: Array,
) -> None:
    """Solve F = level by Newton's method from the last level, and bisect where that strays."""
    for row in range(len(result)):
        table, shift, scale = tables[row], shifts[row], scales[row]
        floor, ceiling = np.inf, -np.inf
        for part in range(len(shift)):
            floor = min(floor, shift[part] + scale[part] * nodes[starts[part]])
            ceiling = max(ceiling, shift[part] + scale[part] * nodes[starts[part + 1] - 1])
        value = (floor + ceiling) / 2
        total, slope = _evaluate(table, nodes, starts, shift, scale, value)
        for k in order[row]:
            level, low, high, last = levels[row, k], floor, ceiling, np.inf
            for _ in range(200):
                if abs(total - level) <= 1e-9 * min(level, 1 - level):
                    break
                low, high = (value, high) if total < level else (low, value)
                step = value - (total - level) / slope
                if not low < step < high or abs(step - value) > last:
                    step = (low + high) / 2
                if step == value:
                    break
                value, last = step, abs(step - value)
                total, slope = _evaluate(table, nodes, starts, shift, scale, value)
            result[row, k] = floor = max(value, floor)
