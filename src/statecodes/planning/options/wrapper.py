"""A Gymnasium wrapper that offers options as actions."""

from typing import Any

import numpy as np

from statecodes.errors import InputError
from statecodes.planning.options.cluster_options import OptionSet
from statecodes.planning.policies import check_discount

try:
    import gymnasium
except ImportError as error:
    raise ImportError("OptionWrapper needs: pip install gymnasium") from error


class OptionWrapper(gymnasium.Wrapper, gymnasium.utils.RecordConstructorArgs):
    """Add an action for each option, after the environment's own.

    An option runs until it ends or the episode does. Its reward is the sum of its steps' rewards,
    discounted by `discount`. `info["duration"]` counts the steps, and `info["action_mask"]` marks
    the actions that may be taken next. An option that is chosen where it may not begin takes one
    random step, and sets `info["unavailable"]`.

    Parameters
    ----------
    env
        An environment with discrete observations and actions.
    options
        What `find_options` gave for it, or for a log of it.
    discount
        The learner's discount. It should raise that to the power of the duration.

    Examples
    --------
    >>> import gymnasium
    >>> from statecodes import find_options
    >>> lake = gymnasium.make("FrozenLake-v1")
    >>> options = find_options(lake, [state // 8 for state in range(16)], n_inside=0)
    >>> int(OptionWrapper(lake, options).action_space.n)
    6
    """

    def __init__(self, env: gymnasium.Env, options: OptionSet, discount: float = 1.0) -> None:
        # With its arguments on record, Gymnasium can make the wrapper again from `spec`.
        gymnasium.utils.RecordConstructorArgs.__init__(
            self, options=options, discount=discount, _disable_deepcopy=True
        )
        gymnasium.Wrapper.__init__(self, env)
        check_discount(discount)
        own, seen = env.action_space, env.observation_space
        discrete = gymnasium.spaces.Discrete
        if not (isinstance(own, discrete) and isinstance(seen, discrete) and own.start == 0):
            raise InputError("Options need discrete observations, and actions numbered from 0.")
        self.options, self.discount, self.n_primitive = options, discount, int(own.n)
        self.action_space = discrete(self.n_primitive + len(options))
        # States that were read from a log are text, such as "17".
        self._label = {str(state): state for option in options for state in option.policy}
        for option in options:
            for state, action in option.policy.items():
                if not (str(state).lstrip("-").isdigit() and int(state) in seen):
                    raise InputError(f"The options name the state {state!r}, which {env} lacks.")
                if not options.named_actions or action not in range(self.n_primitive):
                    raise InputError(
                        f"The options take the action {action!r}, which is unknown to {env}. Find "
                        "them from the environment itself, or from a log that has its actions."
                    )
        self._state: Any = None
        self._own_mask: Any = 1

    def action_masks(self) -> np.ndarray:
        """Return 1 for each action that may be taken now, and 0 for the others."""
        mask = np.zeros(self.n_primitive + len(self.options), dtype=np.int8)
        mask[: self.n_primitive] = self._own_mask
        mask[[self.n_primitive + number for number in self.options.available(self._state)]] = 1
        return mask

    def _seen(self, observation: Any, info: dict[str, Any]) -> None:
        self._state, self._own_mask = self._label.get(str(observation)), info.get("action_mask", 1)

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        """Begin an episode. `options` is Gymnasium's own argument."""
        observation, info = self.env.reset(seed=seed, options=options)
        self._seen(observation, info)
        return observation, {**info, "action_mask": self.action_masks()}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Take one of the environment's actions, or run an option to its end."""
        if action not in self.action_space:
            raise InputError(f"The action {action!r} is unknown. They are {self.action_space}.")
        option = self.options[action - self.n_primitive] if action >= self.n_primitive else None
        unavailable = option is not None and option.ends(self._state)
        if unavailable:
            option, action = None, int(self.np_random.integers(self.n_primitive))
        total, duration = 0.0, 0
        while True:
            taken = action if option is None else option.policy[self._state]
            observation, reward, terminated, truncated, info = self.env.step(taken)
            self._seen(observation, info)
            total, duration = total + self.discount**duration * float(reward), duration + 1
            if option is None or terminated or truncated or option.ends(self._state):
                break
        extra = {
            "duration": duration,
            "unavailable": unavailable,
            "action_mask": self.action_masks(),
        }
        return observation, total, terminated, truncated, {**info, **extra}
