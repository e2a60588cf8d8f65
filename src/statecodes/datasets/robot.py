"""Transitions of a simulated upper body, which stand in for the paper's humanoid data.

The state is the joints' angles (rad) and velocities (rad/s), and the action is their target
angles. The servos receive the action plus two-mode noise, so that the next state has several modes.
"""

from dataclasses import dataclass
from importlib.resources import files
from xml.etree import ElementTree

import mujoco
import numpy as np

from statecodes.datasets.catalogue import ROBOT_JOINTS
from statecodes.errors import InputError, suggestion

STEP_SECONDS = 0.2
TARGET_SHARE = 0.6  # of each joint's range, about its middle
NOISE_MODES = (-0.1, 0.1)  # rad, equally likely, and drawn for each joint at each step
NOISE_SPREAD = 0.025
SENSOR_NOISE = (0.005, 0.05)  # on an angle and on a velocity; without it no density exists
STEPS_PER_EPISODE = 20


@dataclass(frozen=True)
class Episodes:
    """`states` is episodes × (steps + 1) × 2 joints, and `actions` is episodes × steps × joints."""

    states: np.ndarray
    actions: np.ndarray
    state_names: list[str]
    action_names: list[str]

    def transitions(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the state, the action and the next state of every step, a step to a row."""
        return (
            np.concatenate(self.states[:, :-1]),
            np.concatenate(self.actions),
            np.concatenate(self.states[:, 1:]),
        )


def robot_set(name: str, seed: int, n_rows: int = 2000) -> tuple[np.ndarray, np.ndarray]:
    """Return x = (angles, velocities, action) and y = (next angles, next velocities)."""
    if name not in ROBOT_JOINTS:
        raise InputError(f"There is no robot data set {name!r}.{suggestion(name, ROBOT_JOINTS)}")
    n_episodes = -(-n_rows // STEPS_PER_EPISODE)
    episodes = simulate_episodes(ROBOT_JOINTS[name], n_episodes, STEPS_PER_EPISODE, seed)
    states, actions, next_states = episodes.transitions()
    return np.hstack([states, actions])[:n_rows], next_states[:n_rows]


def simulate_episodes(n_joints: int, n_episodes: int, n_steps: int, seed: int) -> Episodes:
    """Track uniformly random target angles from a random pose at rest.

    Parameters
    ----------
    n_joints
        2, 4 or 9.
    n_episodes, n_steps
        The number of episodes, and the steps of 0.2 s in each.
    seed
        Draws the poses, the targets and the noise.

    Returns
    -------
    Episodes
        Its `states` are episodes × (steps + 1) × the joints' angles and velocities, and its
        `actions` are episodes × steps × joints. `transitions()` gives a step in each row.

    Notes
    -----
    Each target is uniform over the middle 60% of its joint's range, and a PD servo tracks it. The
    servo receives it with an error of ±0.1 rad plus Gaussian noise of 0.025 rad, so the next state
    has two modes for each joint. Angles are recorded with noise of 0.005 rad, and velocities with
    0.05 rad/s.

    Examples
    --------
    >>> simulate_episodes(2, n_episodes=3, n_steps=5, seed=0).states.shape
    (3, 6, 4)
    """
    model = upper_body(n_joints)
    data = mujoco.MjData(model)
    joints = model.actuator_trnid[:, 0]
    limits = model.jnt_range[joints]
    middle, reach = limits.mean(axis=1), TARGET_SHARE * np.ptp(limits, axis=1) / 2
    substeps = round(STEP_SECONDS / model.opt.timestep)

    states = np.zeros((n_episodes, n_steps + 1, 2 * n_joints))
    actions = np.empty((n_episodes, n_steps, n_joints))
    for episode, rng in enumerate(np.random.default_rng(seed).spawn(n_episodes)):
        poses = rng.uniform(middle - reach, middle + reach, (n_steps + 1, n_joints))
        actions[episode] = poses[1:]
        noise = rng.normal(rng.choice(NOISE_MODES, (n_steps, n_joints)), NOISE_SPREAD)
        mujoco.mj_resetData(model, data)
        data.qpos[joints] = states[episode, 0, :n_joints] = poses[0]
        for step, control in enumerate(actions[episode] + noise, start=1):
            data.ctrl[:] = control
            mujoco.mj_step(model, data, nstep=substeps)
            states[episode, step] = np.concatenate([data.qpos[joints], data.qvel[joints]])
        states[episode] += rng.normal(0, np.repeat(SENSOR_NOISE, n_joints), states[episode].shape)

    names = [model.joint(joint).name for joint in joints]
    state_names = [f"{name}_{measure}" for measure in ("angle", "velocity") for name in names]
    return Episodes(states, actions, state_names, [f"{name}_target" for name in names])


def upper_body(n_joints: int) -> mujoco.MjModel:
    """Return the model with its first `n_joints` actuators, and the other joints welded."""
    root = ElementTree.fromstring(
        files("statecodes.datasets").joinpath("upper_body.xml").read_bytes()
    )
    (actuators,) = root.findall("actuator")
    if not 1 <= n_joints <= len(actuators):
        raise InputError(f"The robot has 1 to {len(actuators)} joints, not {n_joints}.")
    del actuators[n_joints:]
    driven = {actuator.get("joint") for actuator in actuators}
    for body in root.iter("body"):
        for joint in body.findall("joint"):
            if joint.get("name") not in driven:
                body.remove(joint)
    return mujoco.MjModel.from_xml_string(ElementTree.tostring(root, encoding="unicode"))
