import numpy as np
import pytest

pytest.importorskip("gymnasium")

from control_logs import cart_log, drive

from statecodes.papers.control import peers
from statecodes.papers.control.names import GYM_NAMES, MAZES, RIG_NAMES
from statecodes.papers.control.rigs import RIGS, Pendulum
from statecodes.papers.control.systems import SYSTEMS, record, true_rooms
from statecodes.papers.control.trials import hide, recovered


@pytest.mark.parametrize("name", GYM_NAMES)
def test_a_log_is_unbroken_and_its_sensors_hold_the_truth(name):
    if name in MAZES:
        pytest.importorskip("gymnasium_robotics")
    system = SYSTEMS[name]
    true = record(system, 150, np.random.default_rng(0))
    log, sensors = hide(true, 6, seed=0)
    goes_on = np.diff(log["episodes"]) == 0
    assert system.is_maze == (name in MAZES)
    assert np.array_equal(log["observations"][1:][goes_on], log["next_observations"][:-1][goes_on])
    unmixed = log["observations"] @ sensors.rotation[: system.dimension].T
    assert unmixed == pytest.approx(true["observations"][:, : system.dimension])
    if name == "FourRooms":
        assert true_rooms(np.array([[-4, 4], [4, 4], [-4, -4], [4, -4]])).tolist() == [0, 1, 2, 3]


def test_each_peer_succeeds_where_its_assumption_holds():
    log = cart_log(40, n_noise=2)
    for name in ("observations", "next_observations"):
        log[name] = log[name][:, [0, 1, 3]] * (1, 10, 0.1)  # the cart, and faint white noise
    for reduction in (peers.pca, peers.tica):
        found = log["observations"] @ reduction(log, 2, 0).T
        assert recovered(found, log["observations"][:, :2]) > 0.99
    assert peers.plain_sce({name: each[:200] for name, each in log.items()}, 2, 0).shape == (2, 3)

    log = cart_log(60, n_noise=0) | {"terminated": np.zeros(1800, dtype=bool)}
    positions = drive(peers.fitted_q(log, 0.99, 0, rounds=12), n_noise=0, n_steps=40)[0]
    assert np.abs(positions - 1).mean() < 0.25


@pytest.mark.parametrize("name", RIG_NAMES[:3])
def test_a_rigs_logger_is_far_better_than_random_actions(name):
    rig, rng = RIGS[name](), np.random.default_rng(0)
    assert rig.score(rig.logger(rng), 5, 0) > rig.score(rig.random(rng), 5, 0) / 2


def test_the_rig_of_the_pendulum_is_gymnasiums():
    log, env = Pendulum().record(200, 0), SYSTEMS["Pendulum"].make()
    env.reset()
    cos, sin, speed = log["observations"][0]
    env.unwrapped.state = np.array([np.arctan2(sin, cos), speed])
    for step in range(30):
        seen, reward, *_ = env.step(log["actions"][step])
        assert [*seen, reward] == pytest.approx(
            [*log["next_observations"][step], log["rewards"][step]], abs=1e-4
        )
