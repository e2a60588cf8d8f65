"""Rare events, such as reaching a goal or crashing: where they happen, and what they bring."""

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist
from scipy.special import expit

from statecodes.control.cells.cover import Cells
from statecodes.control.log import Log

_ROWS = 3_000
_N_BUMPS = 40
_N_NEIGHBOURS = 5
_PENALTY = 0.01


class Events:
    """A logistic regression on where a step lands. Far from every logged event there is none."""

    def __init__(
        self, log: Log, landings: np.ndarray, spacing: float, rng: np.random.Generator
    ) -> None:
        self._places = KDTree(landings[log.events])
        self._outcomes = np.column_stack([log.rewards, log.terminated])[log.events]
        self._reach = 3 * max(spacing, 1)
        self._bumps = Cells.cover(landings[log.events], _N_BUMPS, rng).centres
        gaps = self._gaps(landings)
        close, far = np.flatnonzero(np.isfinite(gaps)), np.flatnonzero(np.isinf(gaps))
        self._origin, self._scale = landings[close].mean(axis=0), landings[close].std(axis=0) + 1e-6
        groups = [close[log.events[close]], close[~log.events[close]], far]
        drawn = [rng.permutation(group)[:_ROWS] for group in groups]
        shares = [len(group) / max(len(few), 1) for group, few in zip(groups, drawn, strict=True)]
        rows, weights = np.concatenate(drawn), np.repeat(shares, list(map(len, drawn)))
        design = self._design(landings[rows], log.codes[rows])
        self._coefficients = _logistic(design, log.events[rows], weights)

    def __call__(self, landings: np.ndarray, codes: np.ndarray) -> tuple[np.ndarray, ...]:
        """Return the chance of an event, and given one its reward and the chance that it ends."""
        chances, outcomes = np.zeros(len(landings)), np.zeros((len(landings), 2))
        rows = np.flatnonzero(np.isfinite(self._gaps(landings)))
        chances[rows] = expit(self._design(landings[rows], codes[rows]) @ self._coefficients)
        chances[chances < 0.01] = 0  # a planner would wait for ever on such a chance
        rows = np.flatnonzero(chances)
        count = min(_N_NEIGHBOURS, len(self._outcomes))
        near = self._places.query(landings[rows], range(1, count + 1))[1]
        outcomes[rows] = self._outcomes[near].mean(axis=1)
        return chances, *outcomes.T

    def _gaps(self, landings: np.ndarray) -> np.ndarray:
        return self._places.query(landings, distance_upper_bound=self._reach)[0]

    def _design(self, landings: np.ndarray, codes: np.ndarray) -> np.ndarray:
        z = (landings - self._origin) / self._scale
        i, j = np.triu_indices(z.shape[1])
        bumps = np.exp(-cdist(landings, self._bumps, "sqeuclidean") / self._reach**2)
        return np.hstack([np.ones((len(z), 1)), z, z[:, i] * z[:, j], 0.3 * bumps, 0.1 * codes])


def _logistic(design: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Fit by Newton's method, halving any step that does not lower the loss."""

    def loss(coefficients: np.ndarray) -> float:
        margins = np.where(labels, -1, 1) * (design @ coefficients)
        return weights @ np.logaddexp(0, margins) + _PENALTY / 2 * coefficients @ coefficients

    coefficients = np.zeros(design.shape[1])
    for _ in range(40):
        chances, before = expit(design @ coefficients), loss(coefficients)
        rooted = design * np.sqrt(weights * chances * (1 - chances))[:, None]
        gradient = design.T @ (weights * (chances - labels)) + _PENALTY * coefficients
        step = np.linalg.solve(rooted.T @ rooted + _PENALTY * np.eye(len(gradient)), gradient)
        while loss(coefficients - step) > before and np.abs(step).max() > 1e-9:
            step /= 2
        coefficients -= step
        if gradient @ step < 0.01:
            break
    return coefficients
