"""L-BFGS with the line search of Moré and Thuente (1994).

It takes the same steps as SciPy's L-BFGS-B without bounds, whose own work on each step would cost
more than the objectives here do.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from statecodes.density.kernels import Array

ValueAndGradient = Callable[[Array], tuple[float, Array]]

_MEMORY = 10
_MOST_TRIALS = 8
_SUFFICIENT_DECREASE, _CURVATURE, _NARROWEST_BRACKET = 1e-3, 0.9, 0.1


class Minimum(NamedTuple):
    point: Array
    value: float
    stopped_because: str


class _Trial(NamedTuple):
    step: float
    value: float
    slope: float

    def tilted(self, slope: float) -> "_Trial":
        return _Trial(self.step, self.value - self.step * slope, self.slope - slope)


def minimise(
    function: ValueAndGradient, point: Array, max_iterations: int, tolerance: float
) -> Minimum:
    """Stop once a step gains under `tolerance`, or the gradient is under a hundredth of that."""
    from statecodes.density.subspace.search_loops import descent_direction, remember

    value, gradient = function(point)
    # The newest step and its change of the gradient come last.
    history = np.empty((2, _MEMORY, len(point)))
    oldest, iteration = _MEMORY, 0
    while True:
        direction, slope, steepest = descent_direction(history, oldest, gradient)
        if not steepest > tolerance / 100:
            break
        first_step = 1.0 if iteration else 1 / math.sqrt(direction @ direction)
        start = _Trial(0.0, value, slope)
        found = _line_search(function, point, direction, start, first_step)
        if found is None:
            if oldest == _MEMORY:
                return Minimum(point, value, "no ascent found")
            oldest = _MEMORY
            continue
        end, end_point, end_gradient = found
        if end.slope > start.slope:
            remember(history, end.step, direction, gradient, end_gradient)
            oldest = max(oldest - 1, 0)
        point, value, gradient = end_point, end.value, end_gradient
        iteration += 1
        if iteration == max_iterations:
            return Minimum(point, value, "iteration limit")
        if start.value - value <= tolerance * max(abs(start.value), abs(value), 1):
            break
    return Minimum(point, value, "converged")


def _line_search(
    function: ValueAndGradient, point: Array, direction: Array, start: _Trial, step: float
) -> tuple[_Trial, Array, Array] | None:
    """Return a step that meets the strong Wolfe conditions, its end, and the gradient there."""
    if not start.slope < 0:
        return None
    required = _SUFFICIENT_DECREASE * start.slope
    best = other = start
    bracketed = has_turned = False
    low, high, widths = 0.0, 5 * step, [math.inf, math.inf]
    for _ in range(_MOST_TRIALS):
        value, gradient = function(end := point + step * direction)
        trial = _Trial(step, value, float(gradient.dot(direction)))
        if not math.isfinite(trial.value + trial.slope):
            return None
        has_fallen = value <= start.value + step * required
        is_flat = abs(trial.slope) <= -_CURVATURE * start.slope
        if (has_fallen and is_flat) or (bracketed and _is_exhausted(step, low, high)):
            return trial, end, gradient
        has_turned = has_turned or (has_fallen and trial.slope >= 0)
        tilt = required if not (has_turned or has_fallen) and value <= best.value else 0.0
        tilted = best.tilted(tilt), other.tilted(tilt), trial.tilted(tilt)
        step = _next_step(*tilted, bracketed, low, high)
        if tilted[2].value > tilted[0].value:
            other, bracketed = trial, True
        else:
            if tilted[2].slope * tilted[0].slope < 0:
                other, bracketed = best, True
            best = trial
        if not bracketed:
            low, high = step + 1.1 * (step - best.step), step + 4 * (step - best.step)
            continue
        low, high = sorted((best.step, other.step))
        if high - low >= 0.66 * widths[-2]:
            step = (low + high) / 2
        widths.append(high - low)
        if _is_exhausted(step, low, high):
            step = best.step
    return None


def _is_exhausted(step: float, low: float, high: float) -> bool:
    return not low < step < high or high - low <= _NARROWEST_BRACKET * high


def _next_step(
    best: _Trial, other: _Trial, trial: _Trial, bracketed: bool, low: float, high: float
) -> float:
    """Choose between interpolations, by the four cases of Moré and Thuente's Section 4."""
    span = trial.step - best.step
    limit = high if span > 0 else low
    cubic = _cubic_minimum(best, trial)

    def from_trial(step: float) -> float:
        return abs(step - trial.step)

    if trial.value > best.value:
        parabola = best.step + span * best.slope / (
            2 * ((best.value - trial.value) / span + best.slope)
        )
        if cubic is None:
            return parabola
        is_nearer = abs(cubic - best.step) < abs(parabola - best.step)
        return cubic if is_nearer else (cubic + parabola) / 2
    has_crossed = trial.slope * best.slope < 0
    if not has_crossed and abs(trial.slope) >= abs(best.slope):
        return (_cubic_minimum(other, trial) or trial.step) if bracketed else limit
    secant = trial.step - span * trial.slope / (trial.slope - best.slope)
    if has_crossed:
        return max(secant, cubic or secant, key=from_trial)
    if cubic is None or (cubic - trial.step) * span <= 0:
        cubic = limit
    if not bracketed:
        return min(max(max(secant, cubic, key=from_trial), low), high)
    furthest = trial.step + 0.66 * (other.step - trial.step)
    return min(secant, cubic, furthest, key=from_trial)


def _cubic_minimum(first: _Trial, second: _Trial) -> float | None:
    """Return where the cubic with these values and slopes has its minimum, if it has one."""
    span = second.step - first.step
    bend = 3 * (first.value - second.value) / span + first.slope + second.slope
    square = bend * bend - first.slope * second.slope
    root = math.copysign(math.sqrt(max(square, 0)), span)
    scale = second.slope - first.slope + 2 * root
    if square <= 0 or scale == 0:
        return None
    return second.step - span * (second.slope + root - bend) / scale
