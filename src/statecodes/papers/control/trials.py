"""One method on one log: fitted on the sensors, and scored in the real environment."""

import time
import warnings
from typing import Any

import numpy as np

from statecodes.control.controller import Controller
from statecodes.control.evaluation import run_episodes
from statecodes.control.warning_rules import ControlWarning
from statecodes.papers.control import peers
from statecodes.papers.control.names import RIG_METHODS
from statecodes.papers.control.rigs import RIGS
from statecodes.papers.control.sensors import Sensed, Sensors
from statecodes.papers.control.systems import SYSTEMS, random_policy, true_rooms
from statecodes.seeds import derive_seed

_REPORTED = ("verdict", "controller", "estimate", "warnings")


def hide(true: peers.Steps, n_nuisance: int, seed: int, bent: bool = False) -> tuple[Any, Sensors]:
    """Return the log as sensors with `n_nuisance` more columns record it, and those sensors."""
    rng = np.random.default_rng(derive_seed(seed, "sensors"))
    sensors = Sensors(true["observations"].shape[1], n_nuisance, rng, bent)
    return sensors.observe(true, rng), sensors


def recovered(coordinates: np.ndarray, truth: np.ndarray) -> float:
    """Return the R² of the true coordinate that the found ones predict worst."""
    design = np.column_stack([coordinates, np.ones(len(truth))])
    left = truth - design @ np.linalg.lstsq(design, truth)[0]
    return float(np.min(1 - left.var(axis=0) / truth.var(axis=0)))


def run_trial(
    name: str,
    method: str,
    true: peers.Steps,
    seed: int,
    n_nuisance: int = 20,
    n_episodes: int = 50,
    bent: bool = False,
) -> dict[str, Any]:
    """Return the score, which in a maze is the share of successes and elsewhere the mean return.

    `true` is a log of the system's own readings. Every method meets the same sensors and starts.
    """
    if name in RIGS:
        return _on_rig(name, method, true, seed, n_episodes)
    system = SYSTEMS[name]
    log, sensors = hide(true, n_nuisance, seed, bent)
    result: dict[str, Any] = {"system": name, "method": method}
    policy: peers.Policy
    with warnings.catch_warnings(action="ignore", category=ControlWarning):
        began = time.process_time()
        if method == "logger":
            policy = random_policy(system, np.random.default_rng(derive_seed(seed, "logger")))
        elif method in RIG_METHODS:
            controller = Controller(random_state=seed).fit(**log)
            policy = peers.candidate(controller, method)
        else:
            policy = _peer(method, log, sensors, system.dimension, seed)
        result["cpu_seconds"] = time.process_time() - began

        envs = [Sensed(system.make(), sensors) for _ in range(n_episodes)]
        seeds = [derive_seed(seed, "episode", index) for index in range(n_episodes)]
        episodes = run_episodes(envs, policy, seeds, system.horizon, Controller().discount)
    result["score"] = float(np.mean(episodes.terminated if system.is_maze else episodes.returns))
    if method == "ours":
        truth = true["observations"][:, : system.dimension]
        result |= {
            "dimension": controller.dimension_,
            "r2": recovered(controller.transform(log["observations"]), truth),
            "real_discounted": float(episodes.discounted.mean()),
        } | {key: controller.report_[key] for key in _REPORTED}
        if name == "FourRooms":
            result["ari"] = _agreement(controller, log["observations"], truth[:, :2])
    return result


def _on_rig(name: str, method: str, log: peers.Steps, seed: int, n_episodes: int) -> dict[str, Any]:
    rig, result = RIGS[name](), {"system": name, "method": method}
    with warnings.catch_warnings(action="ignore", category=ControlWarning):
        if method == "logger":
            policy = rig.logger(np.random.default_rng(derive_seed(seed, "logger")))
        else:
            controller = Controller(random_state=seed).fit(**log)
            policy = peers.candidate(controller, method)
            result |= {key: controller.report_[key] for key in _REPORTED if method == "ours"}
        return result | {"score": rig.score(policy, n_episodes, derive_seed(seed, "episodes"))}


def _peer(
    method: str, log: peers.Steps, sensors: Sensors, dimension: int, seed: int
) -> peers.Policy:
    truth = sensors.rotation[:dimension]
    if method == "fqi":
        ours = Controller(random_state=seed).fit(**log)
        policy = peers.fitted_q(peers.projected(log, ours.transform), ours.discount, seed)
        return lambda X: policy(ours.transform(X))
    if method in peers.REDUCTIONS:
        return peers.plan_on(log, peers.REDUCTIONS[method](log, dimension, seed), seed)
    return peers.plan_on(log, {"truth": truth, "none": np.eye(truth.shape[1])}[method], seed)


def _agreement(controller: Controller, observations: np.ndarray, positions: np.ndarray) -> float:
    """Return the adjusted Rand index of regions and rooms, over the steps that are in no door."""
    from sklearn.metrics import adjusted_rand_score

    rooms, regions = true_rooms(positions), controller.regions_[controller.locate(observations)]
    return float(adjusted_rand_score(rooms[rooms >= 0], regions[rooms >= 0]))
