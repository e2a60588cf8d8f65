import numpy as np
import pytest

from statecodes import InputError

spaces = pytest.importorskip("gymnasium.spaces")
flattening = pytest.importorskip("statecodes.control.flattening")

BOX = spaces.Box(-9, 9, (2,), float)
NESTED = spaces.Dict(
    {"speed": BOX, "gear": spaces.Discrete(3, start=1), "arm": spaces.Tuple([BOX, BOX])}
)
SEEN = {"speed": np.array([1.0, 2]), "gear": 3, "arm": (np.array([4.0, 5]), np.array([6.0, 7]))}


def row(width, columns=()):
    return flattening.observation_flattener(NESTED, width, columns, "Arm")(SEEN).tolist()


def test_observations_follow_the_order_of_their_space_and_not_of_their_dictionary():
    assert row(9) == spaces.flatten(NESTED, SEEN).tolist()
    assert row(7) == [4, 5, 6, 7, 3, 1, 2]
    with pytest.raises(InputError, match="Arm has 7 value"):
        row(8)


def test_columns_that_are_named_after_keys_keep_their_own_order():
    assert row(3, ["obs.speed_0", "obs.speed_1", "Gear"]) == [1, 2, 3]


@pytest.mark.parametrize("logged", [spaces.flatten(NESTED, SEEN), [4, 5, 6, 7, 3, 1, 2]])
def test_a_flat_action_becomes_the_nested_one(logged):
    np.testing.assert_equal(flattening.as_action(logged, NESTED, "Arm"), SEEN)


@pytest.mark.parametrize("logged", [3, 0.5, [1, 1, 0], [0, 0, 0], [1, 0], "left"])
def test_an_action_from_outside_the_space_is_refused(logged):
    with pytest.raises(InputError, match="is not among"):
        flattening.as_action(logged, spaces.Discrete(3), "Arm")
