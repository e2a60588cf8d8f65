import networkx as nx
import numpy as np
import pytest

from statecodes.spaces.building import build_space
from statecodes.spaces.generators import four_rooms
from statecodes.spaces.space import DOOR, as_space

ROOMS = as_space(four_rooms())
REAL = {tuple(move) for move in ROOMS.moves().tolist()}


def walk(rng, steps=40_000, shy_of=None):
    neighbours = [ROOMS.successors(state).tolist() for state in range(len(ROOMS))]
    states = [0]
    for choice, courage in rng.random((steps, 2)).tolist():
        following = neighbours[states[-1]][int(choice * len(neighbours[states[-1]]))]
        states.append(following if following != shy_of or courage < 0.03 else states[-1])
    return np.array(states)


def misrecorded(rng, states, share):
    return np.where(rng.random(len(states)) < share, rng.integers(104, size=len(states)), states)


def logged(states, **options):
    return build_space(
        range(104), states[:-1], states[1:], count=np.ones(len(states) - 1), **options
    )


def kept(space):
    return {tuple(move) for move in space.moves().tolist()}


@pytest.mark.parametrize("share", [0, 0.0002, 0.005, 0.02])
@pytest.mark.parametrize("seed", range(3))
def test_exactly_the_real_moves_are_kept_and_the_rest_reported(seed, share):
    rng = np.random.default_rng(seed)
    states = misrecorded(rng, walk(rng), share)
    space, everything = logged(states), logged(states, min_count=1)
    assert kept(space) == REAL
    assert space.facts.get("dropped_moves", 0) == len(kept(everything) - REAL)
    assert bool(space.notes) == bool(share)


def test_counts_without_their_order_are_cleaned_too():
    rng = np.random.default_rng(0)
    counts = logged(misrecorded(rng, walk(rng), 0.01), min_count=1)
    assert kept(build_space(range(104), *counts.moves().T, count=counts.weights)) == REAL


@pytest.mark.parametrize("seed", range(4))
def test_a_door_that_is_rarer_than_the_noise_survives(seed):
    rng, door = np.random.default_rng(seed), np.flatnonzero(ROOMS.rooms == DOOR)[0]
    states = walk(rng, shy_of=door)
    visits = np.flatnonzero(states == door)
    crossings = {(states[k - 1], states[k + 1]) for k in visits if states[k - 1] != states[k + 1]}
    assert crossings
    assert len(visits) < 15
    found = kept(logged(misrecorded(rng, states, 0.02)))
    assert found <= REAL
    assert any({(a, door), (door, b)} <= found for a, b in crossings)


def test_weak_ties_and_rare_outcomes_are_not_noise():
    novel = nx.les_miserables_graph()
    ties = nx.to_scipy_sparse_array(novel).tocoo()
    assert len(build_space(list(novel), *ties.coords, count=ties.data).indices) == ties.nnz
    origin = np.tile(np.arange(50), 2)
    target = np.append((np.arange(50) + 1) % 50, np.full(50, 50))
    risky_ring = build_space(range(51), origin, target, count=np.repeat([1000, 1], 50))
    assert len(risky_ring.indices) == 100


def test_a_least_count_can_be_stated():
    space = build_space("abc", [0, 1, 2], [1, 2, 0], count=[9, 2, 3], min_count=3)
    assert kept(space) == {(0, 1), (2, 0)}
    assert "Dropped 1 of 3 moves" in space.notes[0]


@pytest.mark.parametrize("carried", ["reward", "cost", "terminated"])
def test_an_outcome_that_carries_something_is_kept_though_its_move_is_not(carried):
    rng = np.random.default_rng(0)
    far = rng.integers(104, size=(2, 60))
    origin, target = np.hstack([np.repeat(ROOMS.moves().T, 200, axis=1), far])
    rare = np.arange(len(origin)) >= len(origin) - 60
    details = {"count": np.ones(len(rare)), "action": 0 * origin, "actions": "a", carried: rare}
    space = build_space(range(104), origin, target, **details)
    assert kept(space) == REAL
    assert space.tries.count.sum() == len(origin)


def test_misrecorded_states_are_mended_for_policies():
    rng = np.random.default_rng(0)
    states = walk(rng)
    steps = np.unique(np.diff(ROOMS.cells[states], axis=0), axis=0, return_inverse=True)[1]
    details = {"action": steps.ravel(), "actions": range(4), "reward": -np.ones(len(steps))}
    space = logged(misrecorded(rng, states, 0.02), **details)
    table, tries = space.outcomes, space.tries
    is_false = ROOMS.find_moves(table.state, table.next_state) < 0
    assert kept(space) == REAL
    assert tries.count.sum() == len(steps)
    assert tries.count @ is_false[tries.outcome] < 0.006 * len(steps)  # 0.04 before
