from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from control_logs import cart_log, framed, readings_of

from statecodes import Controller
from statecodes.control.candidates.clone import Clone
from statecodes.control.candidates.linear import linear_designs
from statecodes.control.candidates.mapped import Mapped, Persistence
from statecodes.control.candidates.predictive import Predictive
from statecodes.control.candidates.target import find_cost, find_distances
from statecodes.control.dynamics import Limits
from statecodes.papers.control.rigs import Heaters, Lag, Servo

pytestmark = pytest.mark.filterwarnings("ignore::statecodes.ControlWarning")
RNG = np.random.default_rng


def test_the_cost_of_tracking_is_exact_although_the_logger_kept_near_its_set_point():
    log = readings_of(**Servo(0.05).record(2_000, 0)).log
    (cost,) = find_cost(log)
    assert cost / cost[0] == pytest.approx([1, 0, -1, 0], abs=1e-4)
    assert find_distances(log)(log.before, log.after, log.levels) == pytest.approx(
        log.rewards, abs=1e-4
    )


def test_two_distances_are_told_apart_and_a_square_is_none():
    log = readings_of(**Heaters().record(3_000, 0)).log
    errors = find_distances(log.projected(np.eye(4) / 5, 40.0)).errors[:, :4] / 5
    assert sorted(np.abs(errors).round(1).tolist()) == [[0, 1, 0, 1], [1, 0, 1, 0]]
    assert find_distances(readings_of(**cart_log(20)).log) is None


def test_a_linear_design_with_an_offset_removes_a_steady_error():
    frame, log = framed(Servo().record(1_000, 0))
    designs = {each.offset_rate: each for each in list(linear_designs(frame, log, 0.99))[4:6]}
    errors = {}
    for rate, design in designs.items():
        policy, (place, speed) = design.start(frame), (0.0, 0.0)
        window = frame.history.at_rest(frame.history.read(np.array([[0, 0, 0.5]])))
        for _ in range(150):
            levels = policy(window)
            speed += 0.05 * (8 * levels[0, 0] - 2 * speed - 2 * place - 3)  # under a new load
            place += 0.05 * speed
            window = window.then(levels, frame.history.read(np.array([[place, speed, 0.5]])))
        errors[rate > 0] = abs(place - 0.5)
    assert errors[True] < 1e-3 and errors[False] > 0.05


def test_the_clone_finds_a_rule_behind_its_saturation():
    seen = RNG(0).uniform(-1, 1, (500, 2))
    rule = np.clip(seen @ (4, -1), -1, 1)
    log = {"observations": seen, "actions": rule, "rewards": rule, "next_observations": seen / 2}
    frame, log = framed(log)
    clone = Clone.fit(frame, log, False, False, RNG(0))
    copied = clone.start(frame)(frame.history.at_rest(log.before))
    assert copied[:, 0] == pytest.approx(rule, abs=0.06)


def test_the_clone_of_a_short_random_log_is_random_too():
    log = cart_log(10)
    log["actions"] = RNG(0).choice(["a", "b"], 300, p=[0.75, 0.25])
    assert np.mean(Controller().fit(**log).act(log["observations"]) == "b") == pytest.approx(
        0.25, abs=0.1
    )


def test_the_cells_act_on_the_point_that_the_pending_actions_lead_to():
    frame, log = framed(Lag(is_under_pi=False).record(600, 0))
    rows, asked = np.arange(10, 40), []

    class Listener:
        walls, values, promises_more = (), [0], staticmethod(lambda _: False)

        def __call__(self, points):
            asked.append(points)
            return np.zeros((len(points), 1)), None

    frame = replace(frame, history=replace(frame.history, delay=4), lookahead=Listener())
    Mapped.fit(frame, log, RNG(0)).start(frame)(frame.history.logged(log, rows))
    assert asked[0] == pytest.approx(frame.points(frame.history.logged(log, rows + 4)), abs=0.1)


@pytest.mark.parametrize(
    ("ending", "move", "expected"), [(0, 0, 2), (0.2, 0, 1 / 0.6), (0, 9, 1 - 3)]
)
def test_mpc_discounts_and_earns_nothing_after_an_ending_and_the_worst_outside(
    ending, move, expected
):
    frame, log = framed(cart_log(3, n_noise=0))
    clone = SimpleNamespace(likeliest=lambda frame, window: np.zeros((1, 1)))
    limits = Limits(np.array([[-5, -5], [5, 5]]), np.array([-3, 1]), -3)
    outcome = np.full((1, 2), move), np.ones(1), np.zeros(1), np.full(1, ending)
    planner = Predictive(clone, lambda *_: outcome, limits, 0.5)
    window = frame.history.at_rest(log.before[:1])
    assert planner._returns(frame, window, np.zeros((1, 4, 1))) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("is_hopeful", [False, True])
def test_a_run_whose_value_stops_rising_holds_its_choices_unless_it_has_arrived(is_hopeful):
    lookahead = SimpleNamespace(promises_more=lambda _: np.full(2, is_hopeful), values=[0, 1e4])
    persistence, dithering = Persistence(lookahead), np.tile(np.eye(2), (20, 1))
    rising, falling = np.array(
        [
            persistence.choose(None, np.array([each + step, each - step]))
            for step, each in enumerate(dithering)
        ]
    ).T
    assert np.array_equal(rising, np.arange(40) % 2)
    assert np.count_nonzero(np.diff(falling[20:])) == (3 if is_hopeful else 19)


def test_a_stall_under_another_controllers_actions_holds_no_choice():
    lookahead = SimpleNamespace(promises_more=lambda _: True, values=[0, 1e4])
    persistence, levels = Persistence(lookahead), np.array([[-1.0], [1]])
    for step, values in enumerate(np.tile(np.eye(2), (20, 1))):
        persistence.heed(np.zeros((1, 1)), levels)
        assert persistence.choose(None, values[None] - step) == step % 2
