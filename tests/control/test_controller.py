import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from control_logs import at_rooms_goal, cart_log, cart_step, drive, rooms_log, rooms_step, run_oven
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics import adjusted_rand_score

from statecodes import Controller, ControlWarning, InputError, solve

pytestmark = pytest.mark.filterwarnings("error")
NAMES = ["x", "v", "drift", "hiss"]
FROZEN = Path(__file__).with_name("controller_version_1.npz")


@pytest.fixture(scope="module")
def cart():
    log = cart_log()
    return Controller().fit(
        **log | {"observations": pd.DataFrame(log["observations"], columns=NAMES)}
    )


@pytest.fixture(scope="module")
def rooms():
    return Controller(discount=0.95).fit(**rooms_log(8_000))


def test_it_parks_the_cart_as_well_as_a_good_rule_does(cart):
    def rule(seen):
        error = 1 - seen[:, 0] - 4 * seen[:, 1]
        return np.sign(error) * (np.abs(error) > 0.05)

    positions, returns = drive(cart.start())
    assert np.abs(positions - 1).max() < 0.15
    assert returns.mean() > 1.03 * drive(rule)[1].mean()


def test_it_names_the_columns_and_foresees_its_return(cart):
    report = cart.report_
    assert (cart.dimension_, report["kept_columns"], report["warnings"]) == (2, ["x", "v"], [])
    assert min(report["prediction"]["change_r2"]) > 0.9
    starts = np.column_stack([np.linspace(-1.8, 1.8, 10), np.zeros((10, 3))])
    assert cart.value(starts) == pytest.approx(
        drive(cart._with("cells").start())[1], rel=0.1, abs=1
    )


def test_the_estimate_is_the_real_return_from_the_logs_starts(cart):
    seen, real, run = cart_log()["observations"][::30], 0, cart.start()
    with warnings.catch_warnings(action="ignore"):
        for step in range(100):
            real -= 0.99**step * (seen[:, 0] - 1) ** 2
            seen[:, :2] = cart_step(seen, run(seen))
    estimate = cart.report_["estimate"]
    assert abs(estimate["discounted_return"] - real.mean()) < 2 * estimate["standard_error"]
    assert cart.report_["verdict"] == "better"


def test_a_fully_seen_state_needs_no_history(cart):
    assert not any(cart.report_["history"].values())
    assert drive(cart.act)[1].mean() == pytest.approx(drive(cart.start())[1].mean(), rel=0.03)


@pytest.mark.parametrize("name", ["clone", "linear", "cells", "mpc"])
def test_each_candidate_is_stored_whole(cart, name, tmp_path):
    rival = cart._with(name)
    rival.save(tmp_path / "rival.npz")
    loaded = Controller.load(tmp_path / "rival.npz")
    returns = drive(rival.start(), n_steps=30)[1]
    assert np.array_equal(drive(loaded.start(), n_steps=30)[1], returns)
    assert (returns.mean() > 1.3 * drive(cart.start(), n_steps=30)[1].mean()) == (name != "clone")


def test_it_goes_round_a_thin_wall_to_a_flagged_goal(rooms):
    place = np.column_stack([np.linspace(0.1, 0.9, 9), np.full(9, 0.1)])
    arrived, run = np.zeros(9, dtype=bool), rooms.start()
    for _ in range(70):
        place = rooms_step(place, run(place))
        arrived |= at_rooms_goal(place)
    assert arrived.all()
    assert (rooms.report_["verdict"], rooms.report_["controller"]) == ("better", "cells")
    assert any("grid of 25" in note for note in rooms.report_["notes"])


def test_the_regions_are_the_rooms_and_the_bottleneck_is_the_door(rooms):
    places = rooms_log()["observations"]
    cells = rooms.locate(places)
    assert adjusted_rand_score(places[:, 0] < 1, rooms.regions_[cells]) > 0.85
    (gate,) = rooms.bottlenecks_
    assert places[cells == gate].mean(axis=0) == pytest.approx((1, 0.92), abs=0.1)


def test_its_space_gives_solve_the_same_values(rooms):
    policy = solve(rooms.space_, discount=0.95 ** rooms.report_["hold"])
    assert policy.states[-1] == "end"
    assert policy.values[:-1] == pytest.approx(rooms.values_)


def test_columns_are_found_by_name_and_one_row_gives_one_action(cart):
    cart = cart._with("cells")  # which has no memory
    rows = pd.DataFrame([[-1, 0, 0, 0], [1.8, 0, 0, 0]], columns=NAMES)
    assert cart.act(rows[NAMES[::-1]].assign(extra="text")).tolist() == [1, -1]
    assert cart.act([-1, 0, 0, 0]) == cart.act(rows.iloc[0][::-1]) == 1
    assert np.ndim(cart.act([-1, 0, 0, 0])) == 0
    with pytest.raises(InputError, match=r"no column 'drift'\. Did you mean 'drifts'"):
        cart.act(rows.rename(columns={"drift": "drifts"}))
    with pytest.raises(InputError, match="fitted on 4 columns"):
        cart.act(np.zeros((2, 3)))
    with pytest.raises(InputError, match="missing or infinite value in row 1, column 'v'"):
        cart.act([[0, 0, 0, 0], [0, np.nan, 0, 0]])


def test_an_observation_outside_the_log_is_flagged(cart):
    cart, rows = cart._with("cells"), [[0, 0, 0, 0], [9, 0, 0, 0], [0, 0, 4, -4]]
    assert cart.outside(rows).tolist() == [False, True, False]
    with pytest.warns(ControlWarning, match="outside the log"):
        cart.act(rows)


def test_a_saved_controller_is_the_same(cart, tmp_path):
    cart.save(tmp_path / "cart.npz")
    loaded, rows = Controller.load(tmp_path / "cart.npz"), cart_log(5, seed=1)["observations"]
    assert loaded.report_ == cart.report_
    assert np.array_equal(loaded.value(rows), cart.value(rows))
    assert np.array_equal(loaded.space_.weights, cart.space_.weights)


def test_a_controller_of_format_version_1_still_acts():
    controller = Controller.load(FROZEN)
    assert controller.act([[-1, 0, 0, 0], [1.8, 0.05, 0, 0]]).tolist() == [["right"], ["left"]]
    assert len(controller.space_) == len(controller.regions_)


def test_controllers_of_format_version_2_still_act():
    # Made by `_with(name).save`, beside what each then did in the oven.
    with np.load(FROZEN.with_name("version_2") / "runs.npz") as runs:
        for name in ("clone", "linear", "cells", "mpc"):
            controller = Controller.load(FROZEN.with_name("version_2") / f"{name}.npz")
            with warnings.catch_warnings(action="ignore"):
                powers = run_oven(controller.start(), 50)["power"]
            assert powers.to_numpy() == pytest.approx(runs[name], abs=0.01), name


def test_a_seed_gives_one_result_and_a_refit_forgets_the_last():
    log, controller = cart_log(24), Controller(discount=0.9, random_state=3)
    with warnings.catch_warnings(action="ignore"):
        assert len(controller.fit(**cart_log(10)).space_) <= 60
        assert controller.fit(**log).report_ == clone(controller).fit(**log).report_
        assert controller.report_["candidates"]
    assert len(controller.space_) == len(controller.centres_) > 60
    with pytest.raises(NotFittedError):
        Controller().act([0, 0])


def spoilt(kind):
    log = cart_log(12)
    if kind == "no_goal":
        return log | {"rewards": None, "terminated": np.zeros(360)}
    if kind == "glitches":
        log["observations"][100, 1] = 999
    return log | {"terminated": np.arange(360) % 30 == 29} if kind == "time_outs" else log


@pytest.mark.parametrize("kind", ["unproven", "no_goal", "glitches", "time_outs"])
def test_it_warns_of_a_log_that_cannot_be_trusted(kind):
    with pytest.warns(ControlWarning) as caught:
        report = Controller().fit(**spoilt(kind)).report_
    assert [str(each.message) for each in caught] == report["warnings"]
    assert {note.kind for note in report["warnings"]} == {kind, "unproven"}
    assert (report["controller"], report["terminated_steps"]) == ("clone", 0)
