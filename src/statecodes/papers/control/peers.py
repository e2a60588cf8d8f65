"""The methods that the experiment compares. Each turns a log into a policy.

The other reductions are told the true dimension, and all feed the same controller. Fitted Q
iteration is another planner, and is given the coordinates that the controller found.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.linalg import eigh

from statecodes.control.controller import Controller

Steps = dict[str, Any]  # the arguments of `Controller.fit`
Policy = Callable[[np.ndarray], Any]

_SCE_ROWS = 2_000
_FQI_ROWS = 20_000
_FQI_ROUNDS = 60
_FQI_RUN = 5


def pca(log: Steps, dimension: int, seed: int) -> np.ndarray:
    """Return the directions of the largest variance."""
    return eigh(np.cov(log["observations"].T))[1].T[-dimension:]


def tica(log: Steps, dimension: int, seed: int) -> np.ndarray:
    """Return the directions that change least in a step, for their variance."""
    changes = log["next_observations"] - log["observations"]
    return eigh(np.cov(changes.T), np.cov(log["observations"].T))[1].T[:dimension]


def plain_sce(log: Steps, dimension: int, seed: int) -> np.ndarray:
    """Return the observations' part of the slides' reduction of p(x′, r | x, a)."""
    from statecodes.density.reducers import SCEReducer

    rows = np.random.default_rng(seed).permutation(len(log["rewards"]))[:_SCE_ROWS]
    X, actions = log["observations"][rows], log["actions"][rows].reshape(len(rows), -1)
    Y = np.column_stack([log["next_observations"][rows], log["rewards"][rows]])
    reducer = SCEReducer(dimension + actions.shape[1], random_state=seed)
    reducer.fit(np.hstack([X, actions]), Y[:, np.ptp(Y, axis=0) > 0])
    width = X.shape[1] + actions.shape[1]
    slopes = reducer.transform(np.eye(width)) - reducer.transform(np.zeros((1, width)))
    scales = X.std(axis=0)
    return np.linalg.svd(slopes[: X.shape[1]].T * scales)[2][:dimension] / scales


REDUCTIONS = {"pca": pca, "tica": tica, "sce": plain_sce}


def projected(log: Steps, project: Callable[[np.ndarray], np.ndarray]) -> Steps:
    return log | {name: project(log[name]) for name in ("observations", "next_observations")}


def plan_on(log: Steps, W: np.ndarray, seed: int) -> Policy:
    controller = Controller(reduce=False, random_state=seed).fit(
        **projected(log, lambda X: X @ W.T)
    )
    run = controller.start()
    return lambda X: run(X @ W.T)


def candidate(controller: Controller, name: str) -> Policy:
    """Return a run of the controller, or of its best candidate of one kind, whatever the verdict.

    Where the task has no quadratic cost, and so no linear design, the clone acts in its place.
    """
    if name == "ours":
        return controller.start()
    return controller._with(name if name in controller._rivals else "clone").start()


def fitted_q(log: Steps, discount: float, seed: int, rounds: int = _FQI_ROUNDS) -> Policy:
    """Fitted Q iteration with extra trees (Ernst, Geurts & Wehenkel, 2005), a forest an action.

    As the planner holds an action, so each backup spans up to five logged steps of one action.
    """
    from sklearn.ensemble import ExtraTreesRegressor

    choices, taken = np.unique(log["actions"], axis=0, return_inverse=True)
    taken, n = taken.ravel(), len(taken)
    goes_on = np.append((np.diff(taken) == 0) & (np.diff(log["episodes"]) == 0), False)
    first = np.sort(np.random.default_rng(seed).permutation(n)[:_FQI_ROWS])
    last, earned = first.copy(), log["rewards"][first].astype(float)
    for step in range(1, _FQI_RUN):
        longer = goes_on[last]
        last += longer
        earned += longer * discount**step * log["rewards"][last]
    weight = discount ** (last - first + 1) * ~log["terminated"][last]
    before, after = log["observations"][first], log["next_observations"][last]
    groups = [taken[first] == choice for choice in range(len(choices))]

    def values(forests: list[Any], X: np.ndarray) -> np.ndarray:
        return np.column_stack([forest.predict(X) for forest in forests])

    targets = earned
    for round_ in range(rounds):
        size = 40 if round_ == rounds - 1 else 8  # the last forests are those that act
        forests = [
            ExtraTreesRegressor(size, min_samples_leaf=3, random_state=(seed + round_) % 2**32).fit(
                before[rows], targets[rows]
            )
            for rows in groups
        ]
        targets = earned + weight * values(forests, after).max(axis=1)
    return lambda X: choices[values(forests, X).argmax(axis=1)]
