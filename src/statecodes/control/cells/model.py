"""One step of the system in the reduced coordinates: the next point, the reward and the ending."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from statecodes.control.events import Events
from statecodes.control.log import Log
from statecodes.control.regression import Features, solve_ridge
from statecodes.control.walls import Walls

_MAX_ROWS = 50_000
_N_WAVES = 300
_CHUNK = 500  # rows, whose features then stay in the processor's cache
_RIDGES = (1e-6, 1e-5, 1e-4, 1e-3, 1e-2)
_N_NEIGHBOURS = 5


class Step(NamedTuple):
    landings: np.ndarray
    rewards: np.ndarray
    endings: np.ndarray  # the chance that the episode ends


class HeldOut(NamedTuple):
    """The steps of episodes that a first fit did not see. The columns are Δz, then the reward."""

    targets: np.ndarray
    errors: np.ndarray
    swapped_errors: np.ndarray  # when the model is told another step's action


class StepModel:
    """Ridge regression on random features, corrected by what it missed at the nearest logged steps.

    The correction finds collisions and limits, which no smooth function has. The ridge and the
    weight of the correction are chosen on held-out episodes. Steps that `walls` explain are left
    out of both.
    """

    def __init__(self, log: Log, spacing: float, walls: Walls, rng: np.random.Generator) -> None:
        steps = log.take(np.flatnonzero(log.known)).thinned(_MAX_ROWS)
        self.walls = walls
        self.log = steps = steps.take(np.flatnonzero(~self.walls.blocked(steps)))
        self._origin, self._scale = steps.before.mean(axis=0), steps.before.std(axis=0) + 1e-12
        margin = 0.1 * self._scale
        self._box = steps.after.min(axis=0) - margin, steps.after.max(axis=0) + margin
        n_waves = min(_N_WAVES, len(steps) // 10)
        n_mixed = min(n_waves // 2, 300 // log.codes.shape[1])
        self._features = Features.draw(len(self._scale), n_waves, n_mixed, rng)
        usual = log.rewards[~log.events] if not log.events.all() else log.rewards
        self._reward_range = usual.min(), usual.max()
        targets = np.column_stack([steps.after - steps.before, steps.rewards])
        # The reward of an event is for `Events` to predict.
        targets[steps.events, -1] = np.median(usual)
        if 0 < steps.events.sum() < len(steps) and np.ptp(usual):
            source = np.flatnonzero(~steps.events)
            near = KDTree(steps.before[source]).query(steps.before[steps.events])[1]
            targets[steps.events, -1] = steps.rewards[source[near]]
        self._fit(targets)
        self._events = None
        if log.events.any():
            few = log.take(np.flatnonzero(log.events | (rng.random(len(log)) < 2e5 / len(log))))
            landings, unknown = few.after.copy(), ~few.known
            if unknown.any():
                moves = self._smooth(few.before[unknown], few.codes[unknown], self._coefficients)
                landings[unknown] += moves[:, :-1]
            self._events = Events(few, landings, spacing, rng)

    def _fit(self, targets: np.ndarray) -> None:
        log, mean = self.log, targets.mean(axis=0)
        sides = [np.flatnonzero(log.held_out == side) for side in (False, True)]
        (gram, moments), (test_gram, test_moments) = (
            self._normal_equations(rows, targets - mean) for rows in sides
        )
        fits = np.array([solve_ridge(gram, moments, ridge) for ridge in _RIDGES])
        losses = np.sum(fits * (test_gram @ fits - 2 * test_moments), axis=1)
        best, outputs = losses.argmin(axis=0), np.arange(len(mean))
        tested = fits[best, :, outputs].T
        gram, moments = gram + test_gram, moments + test_moments
        refits = {index: solve_ridge(gram, moments, _RIDGES[index]) for index in set(best)}
        final = np.column_stack([refits[index][:, output] for output, index in enumerate(best)])
        tested[0] += mean
        final[0] += mean
        self._coefficients = final
        both = self._smooth(log.before, log.codes, np.hstack([tested, final]))
        errors, self._residuals = np.hsplit(np.tile(targets, 2) - both, 2)

        train, test = sides
        near = KDTree(log.before[train]).query(log.before[test], _N_NEIGHBOURS, eps=0.5)[1]
        local = errors[train][near.clip(max=len(train) - 1)].mean(axis=1)
        trust = np.sum(local * errors[test], axis=0) / (np.sum(local**2, axis=0) + 1e-300)
        self._trust = trust.clip(0, 1)
        self._tree = KDTree(log.before)
        swapped = log.codes[np.random.default_rng(0).permutation(test)]
        self.held_out = HeldOut(
            targets[test],
            errors[test] - self._trust * local,
            targets[test] - self._smooth(log.before[test], swapped, tested) - self._trust * local,
        )

    def _normal_equations(self, rows: np.ndarray, targets: np.ndarray) -> list[np.ndarray]:
        sums: list = [0.0, 0.0]
        for start in range(0, len(rows), _CHUNK):
            part = rows[start : start + _CHUNK]
            z = (self.log.before[part] - self._origin) / self._scale
            design = self._features(z, self.log.codes[part])
            sums = [sums[0] + design.T @ design, sums[1] + design.T @ targets[part]]
        return sums

    def _smooth(
        self, points: np.ndarray, codes: np.ndarray, coefficients: np.ndarray
    ) -> np.ndarray:
        z, results = (points - self._origin) / self._scale, []
        for start in range(0, len(z), _CHUNK):
            part = slice(start, start + _CHUNK)
            results.append(self._features.predict(z[part], codes[part], coefficients))
        return np.vstack(results)

    def step(self, points: np.ndarray, codes: np.ndarray) -> Step:
        """Return the mean outcome."""
        # Every action is tried from one centre, so a point often repeats the one before it.
        is_new = np.append(True, np.diff(points, axis=0).any(axis=1))
        near = self._tree.query(points[is_new], _N_NEIGHBOURS, eps=1)[1]
        local = self._residuals[near].mean(axis=1)[np.cumsum(is_new) - 1]
        outputs = self._smooth(points, codes, self._coefficients) + self._trust * local
        landings = self.walls.landings(points, points + outputs[:, :-1]).clip(*self._box)
        rewards = outputs[:, -1].clip(*self._reward_range)
        if self._events is None:
            return Step(landings, rewards, np.zeros(len(points)))
        chances, prizes, endings = self._events(landings, codes)
        return Step(landings, rewards + chances * (prizes - rewards), chances * endings)
