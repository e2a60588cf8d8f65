import json
import warnings

import numpy as np
import pytest
from control_logs import cart_log
from hypothesis import given, settings
from hypothesis import strategies as st

from statecodes import Controller, ControlWarning, InputError
from statecodes.control.actions import encode_actions
from statecodes.control.cells.abstraction import Abstraction, _joined
from statecodes.control.cells.cover import Cells
from statecodes.control.cells.lookahead import Lookahead
from statecodes.control.cells.loops import N_TILTS, SLACK
from statecodes.control.history.coordinates import find_coordinates
from statecodes.control.log import array_steps, check_log
from statecodes.control.walls import Walls

seeds = st.integers(0, 10**6)


def plain_weights(centres, point, allowed):
    offsets = centres - point
    offsets /= np.sqrt(np.mean(np.sum(offsets**2, axis=1)))
    tilt = np.zeros(len(point))
    for _ in range(N_TILTS + 1):
        weights = allowed * np.exp(-2 * np.sum(offsets**2, axis=1) - offsets @ tilt)
        weights /= weights.sum()
        spread = np.atleast_2d(np.cov(offsets.T, aweights=weights, bias=True))
        tilt += np.linalg.solve(
            spread + SLACK * np.eye(len(tilt)), weights @ offsets - SLACK * tilt
        )
    return weights


@given(seeds, st.integers(1, 7))
def test_the_compiled_weights_are_the_plain_ones(seed, dimension):
    rng = np.random.default_rng(seed)
    cells, points = Cells(rng.normal(size=(30, dimension))), rng.normal(size=(4, dimension))
    near = cells.around(points)[1]
    allowed = rng.random(near.shape) < 0.8
    allowed[:, 0] = True
    plain = list(map(plain_weights, cells.centres[near], points, allowed))
    assert cells.weights(points, near, allowed) == pytest.approx(np.array(plain), abs=1e-8)


@pytest.mark.parametrize("n_episodes", [120, 400])
@pytest.mark.parametrize("seed", range(5))
def test_a_rare_goal_in_a_corner_keeps_both_coordinates(n_episodes, seed):
    # To a few episodes, the goal looks like a half-plane, which one coordinate would describe.
    rng = np.random.default_rng(seed)
    moves = rng.uniform(-0.03, 0.03, (n_episodes, 40, 2))
    after = (rng.uniform(-1, 1, (n_episodes, 1, 2)) + moves.cumsum(axis=1)).reshape(-1, 2)
    moves = moves.reshape(-1, 2)
    steps = array_steps(
        observations=after - moves,
        actions=moves,
        rewards=1.0 * (np.hypot(*(after - 0.7).T) < 0.3),
        next_observations=after,
        episodes=np.arange(len(after)) // 40,
    )
    log = check_log(steps).log
    assert len(find_coordinates(log, np.random.default_rng(seed)).W) == 2


def test_only_a_pair_that_the_log_joins_by_a_detour_is_forbidden():
    line = np.arange(99)
    origins, targets = np.append(line, [0, 0, 99]), np.append(line + 1, [5, 6, 70])
    assert _joined(line, line + 1, origins, targets, 100).tolist() == [True] * 100 + [False] * 2
    assert _joined(line[::2], line[::2] + 1, origins, targets, 100).all()


def test_values_are_carried_across_a_gap_in_the_log():
    points = np.random.default_rng(0).uniform(-8, 8, (1500, 2))
    centres = points[np.linalg.norm(points, axis=1) > 3]
    moves = np.broadcast_to([[0.3, 0], [-0.3, 0]], (len(centres), 2, 2))
    nothing, energy = np.zeros((len(centres), 2)), np.sum(centres**2, axis=1)
    anywhere = np.zeros((len(centres), 2, 1), dtype=int)
    problem = Abstraction(moves, nothing, nothing, anywhere, anywhere + 1.0)
    lookahead = Lookahead(
        Cells(centres), problem, np.column_stack([energy, energy]), 1.0, Walls.none(2)
    )
    inside = np.array([[0.5, 0], [-0.5, 0.3], [0.2, -0.2], [-0.3, -0.1]])
    assert lookahead(inside)[0].argmax(axis=1).tolist() == [0, 1, 0, 1]


@given(seeds)
def test_steps_are_paired_within_episodes_however_they_are_interleaved(seed):
    rng = np.random.default_rng(seed)
    episodes, X = rng.choice(["a", "b", "c"], 90), np.arange(90.0)[:, None]
    cut, ended = rng.random((2, 90)) < 0.05
    log = check_log(array_steps(X, rng.integers(2, size=90), X, None, episodes, ended, cut)).log
    following = {
        row: later[0]
        for row in np.flatnonzero(~cut & ~ended)
        if len(later := np.flatnonzero((episodes == episodes[row]) & (X[:, 0] > row)))
    }
    assert dict(zip(log.before[log.known, 0], log.after[log.known, 0], strict=True)) == following
    assert set(log.before[log.terminated, 0]) == set(np.flatnonzero(ended))
    assert np.array_equal(log.rewards, log.before[:, 0])


def test_actions_keep_their_form_and_a_rare_one_is_never_chosen():
    labels = encode_actions(np.array(["up", "down"] * 50 + ["dwon"]))
    assert labels.actions.choices.tolist() == ["down", "up"]
    assert "'dwon' is never chosen" in labels.notes[0]
    whole = encode_actions(np.arange(1000) % 61).actions.choices
    assert (whole.dtype.kind, whole.tolist()) == ("i", [0, 10, 20, 30, 40, 50, 60])


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"track": {0: 1}}, "either rewards or columns to track"),
        ({"rewards": None, "track": {"x": 1}}, "no observation 'x'"),
        ({"rewards": None, "track": {0: 50}}, "set point 50 of 0 is outside the log"),
        ({"rewards": None}, "needs a task"),
        ({"rewards": np.r_[np.zeros(89), -1e30]}, "A reward is -1e.30"),
        ({"actions": np.zeros(80)}, "actions has 80 rows, and observations has 90"),
        ({"terminated": np.full(90, 2)}, "'terminated': '2' is not 0, 1"),
        ({"next_observations": np.zeros((90, 3))}, "next_observations has shape"),
        ({"observations": np.ones((90, 4)), "next_observations": None}, "never change"),
    ],
)
def test_a_faulty_log_is_refused(change, words):
    with pytest.raises(InputError, match=words):
        Controller().fit(**cart_log(3) | change)


@settings(max_examples=20)
@given(seeds)
def test_any_small_log_gives_a_logged_action_and_a_warning_or_a_clear_error(seed):
    rng = np.random.default_rng(seed)
    n, width = rng.integers(55, 200), rng.integers(1, 5)

    def one_of(*options):
        return options[rng.integers(len(options))]

    def column():
        noise = rng.normal(size=n)
        return one_of(noise, noise.cumsum(), noise.round(), np.ones(n), noise > 2, 1e12 * noise)

    X = np.column_stack([column() for _ in range(width)])
    actions = one_of(rng.choice(["a", "b"], n), rng.normal(size=(n, width)), column())
    with warnings.catch_warnings(action="error"):
        warnings.simplefilter("ignore", ControlWarning)
        try:
            controller = Controller(reduce=one_of(True, True, False)).fit(
                X,
                actions,
                one_of(column(), column(), None),
                one_of(None, X, np.roll(X, -1, axis=0)),
                episodes=one_of(None, np.arange(n) // rng.integers(1, n)),
                terminated=one_of(None, rng.random(n) < one_of(0, 0.02, 0.3, 1)),
            )
        except InputError:
            return
        chosen = controller.act(X)
    assert chosen.shape == actions.shape
    if actions.dtype.kind == "f":
        assert ((actions.min(axis=0) <= chosen) & (chosen <= actions.max(axis=0))).all()
    else:
        assert set(chosen.tolist()) <= set(actions.tolist())
    assert np.isfinite(controller.value(X)).all()
    assert controller.report_["warnings"]
    json.dumps(controller.report_, allow_nan=False)
