"""Small logs of sensors whose steps can be told by eye."""

import numpy as np
import pytest

from statecodes import InputError
from statecodes.logs.sensors import read_sensor_log


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "log.csv").write_text(text.replace(" / ", "\n"))
        return read_sensor_log(tmp_path / "log.csv", ["a"], **options)[:2]

    return read


def kinds(steps):
    return {note.kind for note in steps.notes}


@pytest.mark.parametrize(
    "text",
    [
        "ep,x,next_x,a,reward,terminated / 1,.1,.2,L,5,0 / 1,.2,.3,R,6,1 / 2,.7,.8,L,7,0",
        "ep,x,x',a,reward,done,timeout / 1,.1,.2,L,5,F,F / 1,.2,.3,R,6,T,F / 2,.7,.8,L,7,T,T",
        "ep,x,a,reward,terminal / 1,.1,L,5,0 / 1,.2,R,6,0 / 1,.3,,,1 / 2,.7,L,7,0 / 2,.8,,,0",
        "ep,x,a,reward,terminal / 1,.1,L,5,0 / 1,.2,R,6,1 / 1,.3,,, / 2,.7,L,7,0 / 2,.8,,,",
        "ep,x,a,reward,done / 1,.1,L,5,0 / 1,.2,R,6,1 / 1,.3,None,, / 2,.7,L,7,0 / 2,.8,None,,",
        "ep,x,a,reward,terminal / 1,.1,L,,0 / 1,.2,R,5,0 / 1,.3,,6,1 / 2,.7,L,,0 / 2,.8,,7,0",
        "x,a,reward,terminal / -,,-, / .1,L,5,0 / .2,R,6,1 / .3,,, / .7,L,7,0 / .8,,,",
        "x,a,reward,terminal / .1,,, / .2,L,5,False / .3,R,6,True / .7,,, / .8,L,7,False",
        "ep,t,x,x_next,a,reward,done / 1,1,.2,.3,R,6,1 / 2,0,.7,.8,L,7,0 / 1,0,.1,.2,L,5,0",
        "ep,obs,next_obs,a,reward,done / 1,[.1],[.2],L,5,0 / 1,[.2],[.3],R,6,1 / 2,[.7],[.8],L,7,0",
    ],
)
def test_the_usual_layouts_give_the_same_steps(read, text):
    steps, _ = read(text)
    columns = steps.before, steps.actions, steps.rewards, steps.after, steps.terminated
    found = sorted(zip(*(np.ravel(column).tolist() for column in columns), strict=True))
    assert found == [(0.1, "L", 5, 0.2, False), (0.2, "R", 6, 0.3, True), (0.7, "L", 7, 0.8, False)]
    assert sorted(np.bincount(steps.episodes)) == [1, 2] and steps.follows.sum() == 1


def test_no_step_crosses_a_gap_in_time_and_text_is_left_out(read):
    rows = " / ".join(f"{t},{t * 7 % 11},1,2,calm" for t in (0, 1, 2, 3, 4, 5, 9, 10))
    steps, roles = read("step,x,a,reward,sky / " + rows)
    assert (steps.rows.tolist(), roles["observation"]) == ([0, 1, 2, 3, 4, 6], ["x"])
    assert kinds(steps) == {"gaps", "text_column"}


def test_a_blank_reading_costs_only_the_steps_that_need_it(read):
    steps, _ = read("x,a,reward / 1,1,1 / 5,2,1 / ,2,1 / 3,1,1 / 8,1, / 4,1,1 / 2,,1 / 6,1,1")
    assert np.hstack([steps.before, steps.after]).tolist() == [[1, 5], [3, 8], [4, 2]]
    assert not steps.episodes.any() and "missing_values" in kinds(steps)
    assert [each.ravel().tolist() for each in steps.trajectories()] == [[1, 5], [3, 8], [4, 2]]


@pytest.mark.parametrize("labels", [["+", "-", "0"], ["none", "1", "2"], ["a", "A", "None"]])
def test_actions_keep_their_labels(read, labels):
    taken = labels * 3
    steps, _ = read("x,a,reward / " + " / ".join(f"{k * k},{a},0" for k, a in enumerate(taken)))
    assert steps.actions.ravel().tolist() == taken[:-1]


def test_a_temperature_is_a_sensor_and_a_counter_is_not(read):
    heat = 20 + np.random.default_rng(0).normal(0.1, 0.2, 40).cumsum()
    rows = " / ".join(f"{t:.3f},{k + 500},{k / 4},1,0" for k, t in enumerate(heat))
    steps, roles = read("T,record,X_Value,a,reward / " + rows)
    assert (steps.names, len(steps)) == (("T",), 39)
    assert {*roles["time"], *roles["counter"]} == {"record", "X_Value"}


def test_a_falling_counter_of_unknown_name_must_be_explained(read):
    text = "k,x,a,reward / " + " / ".join(f"{40 - k},{k * 7 % 11},1,0" for k in range(30))
    with pytest.raises(InputError, match=r"'k' falls evenly.*--time.*--ignore"):
        read(text)
    assert read(text, time="k")[0].rows[0] == 29
    assert (
        read(text, ignore="k")[0].rows[0] == read(text.replace("k", "steps_left"))[0].rows[0] == 0
    )


@pytest.mark.parametrize(
    ("text", "given", "words"),
    [
        ("x,a,terminal / 1,1,0 / 2,2,3", {}, "line 3, column 'terminal': '3' is not 0, 1"),
        ("ep,x,a,reward / 1,1,1,0 / ,2,2,3", {}, "line 3, column 'ep': the value is missing"),
        ("x,a,reward" + " / 1,,1" * 9, {}, "line 2, column 'a': the value is missing"),
        ("x,a,gain / 1,1,0 / 2,2,3", {}, "needs a task"),
        ("x,a,gain / 1,1,0 / 2,2,3", {"reward": "gian"}, "Did you mean 'gain'"),
        ("x,a,gain / 1,1,0 / 2,2,3", {"reward": "a"}, "'a' is given twice"),
        ("x,y,next_x,a,reward / 1,1,2,0,1 / 2,2,3,1,1", {}, "but none for 'y'"),
        ("x,a,reward / [1 2],1,1 / [3],2,1", {}, "line 3, column 'x'.* list of 2 numbers"),
    ],
)
def test_a_faulty_table_is_refused_with_its_place(read, text, given, words):
    with pytest.raises(InputError, match=words):
        read(text, **given)


def test_a_speed_that_gravity_lowers_evenly_is_a_sensor(read):
    rows = [f"{k // 40},{k * 7 % 11},{3 - k % 10},{int(k % 10 == 9)},0" for k in range(200)]
    steps, _ = read(" / ".join(["episode,height,speed,a,reward", *rows]))
    assert (steps.names, len(steps)) == (("height", "speed"), 195)


def test_runs_that_take_turns_are_told_apart_by_any_column(read):
    walks = np.random.default_rng(0).normal(0, 0.1, (50, 3)).cumsum(axis=0) + np.array([0, 9, 20])
    rows = [f"{'xyz'[car]},{x!r},1,0" for row in walks.tolist() for car, x in enumerate(row)]
    steps, _ = read(" / ".join(["car,place,a,reward", *rows]))
    np.testing.assert_array_equal(np.hstack(steps.trajectories()), walks)


def test_a_flag_of_any_name_that_is_true_only_on_last_rows_ends_episodes(read):
    rows = [
        f"{n},{k * n % 7},1,0,{k == n - 1 and n % 2 == 0}" for n in range(3, 9) for k in range(n)
    ]
    steps, _ = read(" / ".join(["episode,x,a,reward,crashed", *rows]))
    assert (steps.names, steps.episodes[steps.terminated].tolist()) == (("x",), [1, 3, 5])


def test_endings_that_all_fall_on_the_longest_length_are_time_outs(read):
    rng, lengths = np.random.default_rng(0), [6] * 8 + [3, 4]
    rows = [
        f"{episode},{rng.random():.3f},{rng.random():.3f},1,0,{int(step == length - 1)}"
        for episode, length in enumerate(lengths)
        for step in range(length)
    ]
    steps, _ = read("ep,x,next_x,a,reward,done / " + " / ".join(rows))
    assert steps.episodes[steps.terminated].tolist() == [8, 9]
    assert "time_outs" in kinds(steps)
