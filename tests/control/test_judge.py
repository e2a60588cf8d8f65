import warnings
from types import SimpleNamespace

import numpy as np
import pytest
from control_logs import cart_log, framed, oven_error, oven_logger, readings_of, run_oven

from statecodes import Controller, ControlWarning, InputError
from statecodes.control.candidates.linear import regulator
from statecodes.control.history.memory import History
from statecodes.control.judge.ground import Ground
from statecodes.control.judge.logger import Habits
from statecodes.control.judge.replay import Judge, Runs
from statecodes.control.judge.verdict import ORDER, Choice, Gain, choose, deal, decide, estimate

pytestmark = pytest.mark.filterwarnings("ignore::statecodes.ControlWarning")


def fit_oven(log):
    sensors = log[["shown", "wanted"]]
    return Controller(discount=0.97).fit(sensors, log["power"], track={"shown": "wanted"})


@pytest.fixture(scope="module")
def oven():
    log = run_oven(oven_logger(), 3_000)
    log.loc[[100, 1_500], "shown"] = np.nan
    return fit_oven(log)


def test_one_long_run_under_pi_with_a_delay_and_blanks_gives_a_better_controller(oven):
    report, error = oven.report_, oven_error(oven.start())
    assert (report["verdict"], report["episodes"], report["warnings"]) == ("better", 1, [])
    assert error < 0.8 * oven_error(oven_logger(0))
    share = report["estimate"]["return"] / report["estimate"]["logger_return"]
    assert share == pytest.approx(error / oven_error(oven_logger()), abs=0.15)
    assert oven_error(oven._with("clone").start()) < 1.15 * oven_error(oven_logger())


def test_parallel_runs_are_single_runs_and_heed_what_was_really_done(oven):
    rows = np.array([[[120 + step, 125], [100 - step, 98]] for step in range(6)], dtype=float)
    both, first, overruled = oven.start(), oven.start(), oven.start()
    together = [both(each)[0] for each in rows]
    assert [first(each[0]) for each in rows] == pytest.approx(together)
    assert [overruled(each[0], 100) for each in rows][-1] < together[-1] - 5
    with pytest.raises(InputError, match="began with 2 row"):
        both(rows[0, 0])
    with pytest.warns(ControlWarning, match="at rest"):
        assert oven.act(rows[:, 0])[3] == pytest.approx(oven.start()(rows[3, 0]))


def tank_log(choose, persistence=0.3):
    """`choose` sees the level, its set point and an outflow that is not logged."""
    rng, rows = np.random.default_rng(0), []
    level, goal, outflow = rng.uniform(-1, 1, (3, 40))
    for _ in range(60):
        inflow = choose(level, goal, outflow, rng)
        rows.append(np.column_stack([level, goal, inflow, np.arange(40)]))
        level = 0.9 * level + 0.2 * (inflow - outflow)
        outflow = persistence * outflow + 0.5 * rng.normal(size=40)
    level, goal, inflow, episodes = np.vstack(rows).T
    return np.column_stack([level, goal]), inflow, -np.abs(level - goal), episodes


@pytest.mark.parametrize(
    ("reason", "share", "noise"),
    [("hidden_cause", 1, 0.05), ("hidden_cause", 1, 0.2), ("no_variation", 0, 0)],
)
def test_a_log_that_would_fool_the_judge_gives_the_clone(reason, share, noise):
    def choose(level, goal, outflow, rng):
        return 2 * goal - 1.5 * level + share * outflow + noise * rng.normal(size=40)

    *log, episodes = tank_log(choose)
    controller = Controller(discount=0.95).fit(*log, episodes=episodes)
    report = controller.report_
    assert (report["verdict"], report["reason"], report["controller"]) == (
        "unproven",
        reason,
        "clone",
    )
    assert controller.act([[0.2, 0.3], [-0.5, -0.4]]) == pytest.approx([0.3, -0.05], abs=0.25)


def test_a_logger_that_cancels_a_lasting_cause_is_noticed_and_copied_with_its_past():
    def choose(level, goal, outflow, rng):
        return 2 * goal - 1.5 * level + outflow + 0.05 * rng.normal(size=40)

    *log, episodes = tank_log(choose, persistence=0.95)
    controller = Controller(discount=0.95).fit(*log, episodes=episodes)
    assert controller.report_["reason"] == "hidden_cause"
    run = controller.start()
    ours = tank_log(lambda *seen: run(np.column_stack(seen[:2])), persistence=0.95)[2]
    blind = tank_log(lambda level, goal, *_: 2 * goal - 1.5 * level, persistence=0.95)[2]
    assert ours.mean() > 0.5 * blind.mean()


def test_a_run_of_the_judge_stops_at_a_thick_wall():
    def is_shut(place):
        """A square room is nearly cut in two by a wall, with a way round at the top."""
        return (np.abs(place) > 1).any(axis=1) | (np.abs(place[:, 0]) < 0.2) & (place[:, 1] < 0.5)

    rng, state, steps = np.random.default_rng(0), np.zeros((150, 4)), []
    places, push = rng.uniform(-1, 1, (300, 2)), np.zeros((150, 2))
    state[:, :2] = places[~is_shut(places)][:150]
    for _ in range(100):
        push = np.where(rng.random((150, 1)) < 0.2, rng.uniform(-1, 1, (150, 2)), push)
        speed = 0.95 * state[:, 2:] + 0.005 * push
        place = state[:, :2].copy()
        for axis in np.eye(2):
            speed *= 1 - axis * is_shut(place + axis * speed)[:, None]
            place += axis * speed
        after = np.hstack([place, speed])
        steps.append((state, push, -np.abs(place).sum(axis=1), after, np.arange(150)))
        state = after
    names = "observations", "actions", "rewards", "next_observations", "episodes"
    columns = (np.concatenate(np.stack(each, axis=1)) for each in zip(*steps, strict=True))
    log = dict(zip(names, columns, strict=True))
    frame, readings = framed(log, len(log["rewards"]))
    judge = Judge(frame, readings, readings, Ground(frame, readings), rng)
    policies = [lambda _: np.zeros((10, 2)), lambda _: np.tile([1.0, 0], (10, 1))]
    x, y = log["observations"][:, :2].T
    starts = np.flatnonzero((readings.ages == 0) & (x < -0.3) & (np.abs(y + 0.3) < 0.5))[:10]
    runs = judge.run(policies, starts, 60)
    places = runs.readings[1] @ np.linalg.pinv(frame.history.W).T + frame.history.origin
    assert not runs.is_lost[1].any()
    assert places[:, -1, 0] == pytest.approx(-0.2, abs=0.15)


def test_the_judge_replays_the_log_and_charges_for_endings_and_for_leaving_it():
    log = cart_log(40, n_noise=0)
    log["rewards"] = 3 + log["observations"][:, 0]
    log["terminated"] = log["next_observations"][:, 0] > 1.5
    frame, readings = framed(log)
    judge = Judge(frame, readings, readings, Ground(frame, readings), np.random.default_rng(0))
    starts = np.flatnonzero((readings.remaining == 30) & (np.abs(readings.before[:, 0]) < 1))[:5]
    steps = iter(range(100))
    policies = [
        lambda window: np.zeros((5, 1)),
        lambda window: readings.levels[starts + min(next(steps), 29)],
        lambda window: np.ones((5, 1)),
        lambda window: np.full((5, 1), -30.0),
    ]
    runs = judge.run(policies, starts, 60)
    logged = readings.rewards[starts[:, None] + np.arange(30)]
    assert np.array_equal(runs.rewards[0, :, :30], logged)
    assert runs.rewards[1, :, :30] == pytest.approx(logged, rel=0.05)
    assert runs.rewards[2, :, :2].min() > 1 and runs.rewards[2, :, 40:].max() < 0.01
    assert runs.is_lost[3, :, 5:].all() and not runs.rewards[3, :, 5:].any()
    (ended,) = judge.run(policies[:1], np.flatnonzero(readings.terminated)[:5], 4).rewards
    assert ended[:, 0].all() and not ended[:, 1:].any()


def test_a_replay_meets_the_logged_gusts_and_set_points_and_pays_for_a_small_error():
    rng, level = np.random.default_rng(0), np.zeros(1_201)
    goal, push = np.repeat(rng.uniform(-1, 1, 60), 20), rng.uniform(-1, 1, 1_200)
    for step in range(1_200):
        level[step + 1] = 0.7 * level[step] + 0.3 * push[step] + 0.1 * rng.normal()
    seen, rewards = np.column_stack([level[:-1], goal]), -np.abs(level[:-1] - goal)
    frame, log = framed({"observations": seen, "actions": push, "rewards": rewards})
    judge, steps = Judge(frame, log, log, Ground(frame, log), rng), iter(range(50))
    policies = [lambda _: log.levels[[0]], lambda _: log.levels[[100 + next(steps)]] + 0.02]
    runs = judge.run(policies, np.array([100]), 50)
    shifted = level[100:150] + 0.02 * (1 - 0.7 ** np.arange(50))
    assert runs.rewards[1, 0] == pytest.approx(-np.abs(shifted - goal[100:150]), abs=0.003)
    later = judge.run(policies[:1], np.array([1_190]), 50).readings[0, 0, 12:, 1]
    assert len(np.unique(later.round(6))) in (2, 3)  # set points go on changing past the log's end


def runs_of(rewards, alive=1.0):
    """`rewards` are policies × starts × steps, and each start is in an episode of its own."""
    is_logged, nothing = np.ones(rewards.shape[1:], dtype=bool), np.zeros(rewards.shape)
    return Runs(
        rewards, nothing + alive, nothing > 0, nothing, is_logged, np.arange(len(is_logged))
    )


@pytest.mark.parametrize(
    ("clone", "rival", "scatter", "word", "acting"),
    [
        (0, 2, 1, "better", "linear"),
        (0, 2, 9, "level", "clone"),  # the gain may be chance
        (0, 0.1, 0, "level", "clone"),  # it is certain, but tiny
        (-3, -1, 1, "unproven", "clone"),
    ],
)
def test_only_a_clear_and_sizeable_gain_unseats_the_clone(clone, rival, scatter, word, acting):
    gains = [np.zeros(20), np.full(20, clone), rival + scatter * np.resize([1, -1], 20)]
    judge = SimpleNamespace(
        frame=SimpleNamespace(
            actions=SimpleNamespace(allowed=np.array), history=SimpleNamespace(rest=np.zeros(1))
        ),
        limits=SimpleNamespace(usual=(-20, 0)),
        starts=np.arange,
        run=lambda *_: runs_of(np.array(gains)[:, :, None] - 10),
    )
    kinds = {x: type(x, (), {"name": x, "start": lambda *_: None})() for x in ("clone", "linear")}
    choice = Choice(kinds["linear"], Gain(0, 1, 20), kinds, {})
    verdict = decide(judge, choice, kinds["clone"], Habits(0, 1, None), np.ones(1))
    assert (verdict.word, verdict.acting.name) == (word, acting)
    assert verdict.runs.rewards[1].mean() == pytest.approx({"clone": clone}.get(acting, rival) - 10)


@pytest.mark.parametrize(("lead", "remembers"), [(0.02, False), (0.1, True)])
def test_a_memory_must_earn_its_place(lead, remembers):
    def candidate(name, has_memory, earns):
        members = {"name": name, "remembers": lambda *_: has_memory, "start": lambda *_: earns}
        return type(name, (), members)()

    def run(policies, starts, horizon):
        return runs_of(np.multiply.outer(policies, np.ones((len(starts), horizon))))

    clone = candidate("clone", False, -9)
    rivals = [candidate("linear", True, lead - 1), candidate("cells", False, -1), clone]
    judge = SimpleNamespace(frame=None, starts=np.arange, run=run)
    assert choose(judge, rivals, clone, ORDER, np.ones(3)).best.remembers() == remembers


@pytest.mark.parametrize(("scatter", "name"), [(0.1, "clone"), (9, "cells")])
def test_the_clone_of_random_actions_is_chosen_only_if_it_leads_clearly(scatter, name):
    def candidate(name, earns):
        members = {"name": name, "remembers": lambda *_: False, "start": lambda *_: earns}
        return type(name, (), members)()

    def run(policies, starts, horizon):
        return runs_of(np.array([np.resize(each, len(starts)) for each in policies])[:, :, None])

    rivals = [candidate("clone", [-2 - scatter, -2 + scatter]), candidate("cells", -4)]
    judge = SimpleNamespace(frame=None, starts=np.arange, run=run)
    stand_in, order = candidate("clone", -9), ("cells", "linear", "mpc", "clone")
    assert choose(judge, rivals, stand_in, order, np.ones(1)).best.name == name


@pytest.mark.parametrize(("alive", "expected"), [(1, 10), (0, 10 * (1 - 0.9**8))])
def test_the_estimate_is_discounted_and_goes_on_unless_the_run_has_ended(alive, expected):
    found = estimate(runs_of(np.ones((2, 3, 8)), alive), np.ones(8), 0.9)
    assert (found["discounted_return"], found["return"]) == (pytest.approx(expected), 8)


def test_whole_episodes_are_dealt_and_each_part_gets_a_rare_goal():
    log = cart_log(60) | {"terminated": np.isin(np.arange(1_800), [29, 149, 269, 389])}
    log = readings_of(**log).log
    parts = deal(log)
    assert np.ptp(parts.reshape(60, 30), axis=1).max() == 0
    assert np.bincount(parts[log.terminated]).tolist() == [2, 1, 1]


def test_starts_in_one_episode_count_as_one():
    gains = np.array([1.0, 4, 2, 5])
    gain = Gain.of(np.repeat(gains, 9), np.repeat(range(4), 9))
    assert gain.error == pytest.approx(gains.std(ddof=1) / 2)
    assert gain.least == pytest.approx(3 - 3.182 * gain.error, abs=1e-3)


def test_the_regulator_is_the_scalar_riccati_solution():
    a, b, price, value = 1.1, 0.5, 0.3, 0.0
    for _ in range(200):
        gain = 0.99 * value * a * b / (price + 0.99 * value * b**2)
        value = 1 + price * gain**2 + 0.99 * value * (a - b * gain) ** 2
    none = np.zeros((0, 2), dtype=int)
    history = History(
        np.zeros(1), np.zeros(1), np.eye(1), none, np.zeros(1, bool), np.zeros(1), none
    )
    step = np.array([[a], [0], [1], [0], [b]])
    with warnings.catch_warnings(action="error"):
        gains = regulator(history, step, 0, np.array([[1.0, 0]]), price, False, 0.99)[0]
    assert gains[0, 0] == pytest.approx(-gain)
