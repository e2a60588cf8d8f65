import numpy as np
import pytest
from control_logs import cart_log, oven_logger, readings_of, run_oven
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ortho_group

from statecodes.control.history.columns import find_held, find_periods
from statecodes.control.history.memory import History
from statecodes.control.history.relevance import add_causes
from statecodes.control.history.state import find_state, for_planning
from statecodes.papers.control.rigs import Lag, Pendulum, Servo


def state_of(log, seed=0):
    checked = readings_of(**log)
    return find_state(checked.log, True, np.random.default_rng(seed))


def explained(state, truth):
    found = for_planning(state.log, state.history).before @ state.W.T
    design = np.column_stack([found, np.ones(len(truth))])
    return 1 - (np.var(truth - design @ np.linalg.lstsq(design, truth)[0], 0) / truth.var(0)).max()


def test_it_finds_the_state_behind_a_rotation_and_odd_units():
    log = cart_log(200, n_noise=12)
    mixing = ortho_group.rvs(14, random_state=0) * np.geomspace(1e-4, 1e4, 14)
    state = state_of(log | {key: log[key] @ mixing + 1e3 for key in log if "observ" in key})
    assert len(state.W) == len(state.history.W) == 2
    assert explained(state, log["observations"][:, :2]) > 0.999


@pytest.mark.parametrize("can_end", [False, True])
def test_a_side_effect_is_dropped_unless_episodes_can_end(can_end):
    log = cart_log(150, n_noise=2)
    before, after = (log[key].reshape(150, 30, 4) for key in ("observations", "next_observations"))
    for step, push in enumerate(log["actions"].reshape(150, 30).T):
        after[:, step, 3] = 0.9 * before[:, step, 3] + push**2 - 0.6  # heat
        before[:, step + 1 : step + 2, 3] = after[:, step : step + 1, 3]
    log["rewards"] = -((before[:, :, 0] - before[:, :, 2] / 2) ** 2).ravel()
    log["terminated"] = can_end & (np.abs(log["next_observations"][:, 0] - 1.9) < 0.02)
    state = state_of(log)
    *needed, heat = np.linalg.norm(state.W, axis=0)
    assert min(needed) > 0.3 and (heat > 0.3) == can_end == (state.n_dropped == 0)


@pytest.mark.parametrize(
    ("rig", "delay", "n_hidden"),
    [
        (Servo(), 0, 0),
        (Lag(), 4, 0),
        (Pendulum(delay=3), 3, 0),
        (Pendulum(("angle",)), 0, 1),
    ],
)
def test_it_finds_the_dead_time_and_only_what_is_missing(rig, delay, n_hidden):
    state = state_of(rig.record(3_000, 0))
    assert (state.history.delay, len(state.history.hidden)) == (delay, n_hidden)
    assert not state.was_beside_effect
    if n_hidden:
        true = Pendulum().record(3_000, 0)["observations"]
        assert explained(state, true[state.log.ages >= state.history.lags]) > 0.99


def test_a_smooth_action_is_not_taken_for_a_late_one():
    rng = np.random.default_rng(0)
    push = np.sin(np.outer(np.arange(4_000), rng.uniform(0.02, 0.4, 30)) + rng.uniform(0, 7, 30))
    push, level = push.sum(axis=1), np.zeros(4_000)
    for step in range(3_999):
        level[step + 1] = 0.8 * level[step] + push[step] + 0.1 * rng.normal()
    history = state_of({"observations": level, "actions": push, "rewards": -(level**2)}).history
    assert (history.delay, history.echoes) == (0, 0)


@pytest.mark.parametrize("shift", [0, 1])
@pytest.mark.parametrize("noise", [0, 0.3])
def test_an_action_beside_its_effect_is_told_from_a_reaction(shift, noise):
    rng, level, push = np.random.default_rng(0), np.zeros(2_001), np.zeros(2_000)
    for step in range(2_000):
        push[step] = -level[step] - 0.2 * level[: step + 1].sum() + noise * rng.normal()
        level[step + 1] = 0.9 * level[step] + 0.5 * push[step] + 0.05 * rng.normal()
    seen = level[shift : 2_000 + shift]
    state = state_of({"observations": seen, "actions": push, "rewards": -(seen**2)})
    assert state.was_beside_effect == bool(shift and noise)
    if noise:
        assert np.corrcoef(state.log.levels[:, 0], push[shift:][: len(state.log)])[0, 1] > 0.999


def spring_log(hiss, gusts, dither, seed=0):
    """One run of a damped spring. A PD controller holds it at 0, from a noisy position alone."""
    rng, place, speed, last, rows = np.random.default_rng(seed), 0, 0, 0, []
    for noise in rng.normal(size=(6_000, 3)):
        seen = place + hiss * noise[0]
        push = -0.25 * seen - 2 * (seen - last) + dither * noise[1]
        rows.append((seen, push, -(place**2)))
        speed += 0.056 * push - 0.17 * speed - 0.04 * place + gusts * noise[2]
        place, last = place + speed, seen
    return dict(zip(("observations", "actions", "rewards"), np.array(rows).T, strict=True))


@pytest.mark.parametrize(("hiss", "gusts"), [(0, 0.01), (0.002, 0.02), (0.02, 0.005)])
def test_a_regulator_with_little_dither_is_not_read_the_wrong_way_round(hiss, gusts):
    assert not state_of(spring_log(hiss, gusts, dither=0.006)).was_beside_effect


def test_a_noisy_sensor_needs_a_long_past_though_each_step_of_it_adds_little():
    assert state_of(spring_log(0.02, 0.005, dither=0.05)).history.lags == 8


@pytest.mark.parametrize("rig", [Servo(0.05), Pendulum()])
def test_a_shifted_log_is_found_under_set_points_and_under_random_actions(rig):
    log = rig.record(3_000, 0)
    log["observations"] = log.pop("next_observations")
    assert state_of(log).was_beside_effect


def test_angles_and_set_points_are_told_from_switches_and_coarse_sensors():
    rng = np.random.default_rng(0)
    walk, oven = np.cumsum(rng.normal(1, 4, 3_000)), run_oven(oven_logger(), 3_000)
    columns = [walk % 360, rng.random(3_000) < 0.5, oven["wanted"], walk // 100, rng.random(3_000)]
    given = {"actions": oven["power"], "rewards": walk, "episodes": np.zeros(3_000)}
    log = readings_of(observations=np.column_stack(columns), **given).log
    assert find_periods(log).tolist() == [360, 0, 0, 0, 0]
    assert find_held(log).tolist() == [False, False, True, False, False]


@given(st.integers(0, 3), st.integers(0, 3))
def test_a_run_remembers_what_the_fit_saw_in_the_log(delay, depth):
    log, none = readings_of(**cart_log(3, n_noise=0)).log, np.zeros((0, 2), dtype=int)
    parts = np.zeros(2), np.zeros(2), np.eye(2), none, np.zeros(2, bool), np.array([0.25]), none
    history, rows = History(*parts, delay=delay, depth=depth), np.array([0, 30, 60])
    window = history.at_rest(log.before[rows])
    for step in range(8):
        assert all(map(np.array_equal, window, history.logged(log, rows + step)))
        window = window.then(log.levels[rows + step], log.after[rows + step])


def test_one_wild_episode_does_not_hide_what_the_reward_depends_on():
    rng, given = np.random.default_rng(0), {"episodes": np.repeat(np.arange(200), 20)}
    seen = np.repeat(rng.normal(size=(200, 4)), 20, axis=0) + 0.1 * rng.normal(size=(4_000, 4))
    given |= {"actions": rng.uniform(-1, 1, 4_000), "rewards": seen[:, 3].copy()}
    log = readings_of(observations=seen, next_observations=rng.normal(size=seen.shape), **given).log
    log.before[np.flatnonzero(log.held_out)[:20], :3] = 12
    found = add_causes(log, np.eye(4)[:3], 4, rng)
    assert len(found) == 4
