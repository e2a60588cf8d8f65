from types import SimpleNamespace

import numpy as np
import pytest
from control_logs import readings_of

from statecodes.control.cells.abstraction import abstract
from statecodes.control.cells.cover import Cells
from statecodes.control.cells.model import StepModel
from statecodes.control.walls import Walls, find_walls

RNG = np.random.default_rng


def single_steps(before, moves, after):
    rewards = before[:, 0]
    return readings_of(observations=before, actions=moves, rewards=rewards, next_observations=after)


@pytest.mark.parametrize(
    ("ending", "expected"), [(0, 1 + 0.5 + 0.25), (0.2, 1 + 0.4 + 0.16), (1, 1)]
)
def test_a_held_action_is_discounted_and_earns_nothing_after_an_ending(ending, expected):
    centres = np.arange(5.0)[:, None]
    model = SimpleNamespace(
        step=lambda points, codes: (points, np.ones(5), np.full(5, ending)),
        log=SimpleNamespace(before=centres, after=centres),
        walls=Walls.none(1),
    )
    problem = abstract(model, Cells(centres), np.zeros((1, 1)), hold=3, discount=0.5)
    assert problem.rewards == pytest.approx(expected)
    assert problem.endings == pytest.approx(1 - (1 - ending) ** 3)


def test_the_neighbours_correct_what_is_too_sharp_for_the_regression():
    def drift(place):
        return np.sign(np.sin(place))

    rng = RNG(0)
    before, moves = rng.uniform(-60, 60, (4_000, 1)), rng.choice([-1.0, 1.0], (4_000, 1))
    checked = single_steps(before, moves, before + 3 * moves + drift(before))
    points = np.pi * (np.arange(-15, 15)[:, None] + 0.5)
    codes = checked.choice_codes[np.ones(30, dtype=int)]
    landings = StepModel(checked.log, 1, Walls.none(1), rng).step(points, codes).landings
    assert landings == pytest.approx(points + 3 + drift(points), abs=0.25)


@pytest.mark.parametrize("slides", [False, True])
@pytest.mark.parametrize("half", [0, 1.5])
def test_a_wall_blocks_from_both_sides_and_its_door_is_open(half, slides):
    def meets(start, end):
        low, high = np.minimum(start, end), np.maximum(start, end)
        return (low[:, 0] <= half) & (high[:, 0] >= -half) & (low[:, 1] < 3)

    rng = RNG(0)
    before = rng.uniform(-8, 8, (6_000, 2))
    before = before[~meets(before, before)]
    moves = rng.uniform(-1.7, 1.7, before.shape)
    after = before + moves * np.where(meets(before, before + moves)[:, None], (0, slides), 1)
    walls = find_walls(single_steps(before, moves, after).log, rng)
    left = np.column_stack([np.full(40, -half - 0.6), np.linspace(-7, 2, 40)])
    for start, push in ((left, (1.5, 0.5)), (left * (-1, 1), (-1.5, 0.5))):
        assert walls.landings(start, start + push) == pytest.approx(start)
        back = start - np.multiply(push, (0.3, 0))  # a wall is placed to within a usual step
        assert np.mean(walls.crossed(back, back - push) < 0) > 0.9
    assert walls.crossed(np.array([[-2.0, 6]]), np.array([[2.0, 6]])) == -1


def test_a_hill_and_a_bounce_are_no_wall():
    rng = RNG(0)
    before, push = rng.uniform(-20, 20, (4_000, 2)), rng.choice([-0.3, 0.3], (4_000, 1))
    place, speed = before.T
    speed = speed + push[:, 0] - np.cos(place / 7)
    after = np.column_stack([(place + speed / 10).clip(-19), np.where(place < -19, 0, speed)])
    assert not len(find_walls(single_steps(before, push, after).log, rng))


def test_steps_that_fail_anywhere_are_no_wall():
    rng = RNG(0)
    before, moves = rng.uniform(-8, 8, (3_000, 2)), rng.uniform(-1.7, 1.7, (3_000, 2))
    after = before + moves * (rng.random((3_000, 1)) > 0.1)
    assert not len(find_walls(single_steps(before, moves, after).log, rng))
