"""The system that write_samples.py logs, as an environment for `statecodes evaluate`."""

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete


class Slider(gymnasium.Env):
    observation_space = Box(-4, 4, (1,), np.float64)
    action_space = Discrete(3, start=-1)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.x = self.np_random.uniform(-1, 1, 1)
        return self.x, {}

    def step(self, push):
        reward, self.x = -float(self.x[0] ** 2), self.x + push / 10
        return self.x, reward, False, False, {}


gymnasium.register("Slider-v0", Slider, max_episode_steps=20)
