import numpy as np
import pytest

from statecodes import InputError, read_space, solve

gymnasium = pytest.importorskip("gymnasium")
wrappers, Discrete = gymnasium.wrappers, gymnasium.spaces.Discrete


def lake(**settings):
    return gymnasium.make("FrozenLake-v1", **{"is_slippery": False} | settings)


def play(env, policy, seed=0):
    seen, total, weight, over = env.reset(seed=seed)[0], 0.0, 1.0, False
    claimed = policy.value(seen)
    while not over:
        seen, reward, ended, cut, _ = env.step(policy(seen))
        total, weight, over = total + weight * reward, weight * policy.discount, ended or cut
    return claimed, total


class Toll(gymnasium.RewardWrapper):
    def reward(self, reward):
        return reward - 0.1 * (self.unwrapped.s == 4)


class Tiring(gymnasium.RewardWrapper):
    steps = 0

    def reward(self, reward):
        self.steps += 1
        return reward - self.steps


class Doubling(gymnasium.Wrapper):
    def step(self, action):
        self.env.step(action)
        return self.env.step(action)


HONOURED = [
    lambda env: wrappers.TransformAction(env, lambda action: (action + 1) % 4, Discrete(4)),
    lambda env: wrappers.TransformAction(env, lambda action: action - 4, Discrete(2, start=5)),
    lambda env: wrappers.TransformObservation(env, lambda state: 15 - state, Discrete(16)),
    lambda env: wrappers.ClipReward(wrappers.TransformReward(env, lambda r: 9 * r - 0.1), -1, 2),
    lambda env: wrappers.RecordEpisodeStatistics(wrappers.FlattenObservation(env)),
    lambda env: wrappers.TransformReward(env, lambda r: r - 0.1 * (env.unwrapped.s == 14)),
    Toll,
]


@pytest.mark.parametrize("wrap", HONOURED)
def test_a_wrapped_environment_pays_what_is_claimed(wrap):
    env = wrap(lake())
    env.reset(seed=0)
    policy = solve(env)
    assert env.unwrapped.s == 0
    claimed, earned = play(env, policy)
    assert claimed == pytest.approx(earned)
    assert earned > 0.8


@pytest.mark.parametrize(
    ("wrap", "message"),
    [
        (lambda env: wrappers.StickyAction(env, 0.2), "StickyAction has its own"),
        (wrappers.NormalizeReward, "NormalizeReward has its own"),
        (Doubling, "Doubling has its own"),
        (Tiring, "Tiring changes each reward by chance or by what went before"),
        (lambda env: wrappers.TransformReward(env, np.random.default_rng(0).normal), "by chance"),
        (lambda env: wrappers.TransformObservation(env, lambda s: s // 4, Discrete(4)), "its own"),
        (lambda env: wrappers.TransformAction(env, lambda a: a + 1, Discrete(4)), "that P lacks"),
        (lambda env: wrappers.TransformAction(env, int, gymnasium.spaces.Box(0, 3)), "not Discr"),
    ],
)
def test_a_wrapper_that_no_table_can_hold_is_refused(wrap, message):
    with pytest.raises(InputError, match=message):
        solve(wrap(lake()))


def test_the_chance_within_a_time_limit_is_said():
    env = lake(is_slippery=True, max_episode_steps=30)
    with pytest.warns(UserWarning, match="No policy is sure|after 30 steps"):
        policy = solve(read_space(env), [15])
    (said,) = (note for note in policy.cautions if note.kind == "time_limit")
    share = np.mean([play(env, policy, seed)[1] for seed in range(400)])
    assert float(said.split(" is ")[-1].split()[0]) == pytest.approx(share, abs=0.07)
    assert policy.chances[0] == pytest.approx(14 / 17)
    assert not solve(lake()).cautions
