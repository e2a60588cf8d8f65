"""A log's tries as a sample of each choice's outcomes, and the chains that they make."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from statecodes.planning.policies.choices import Choices
from statecodes.planning.policies.iteration import chain_values
from statecodes.spaces.outcomes import Outcomes
from statecodes.spaces.tries import Tries


@dataclass(frozen=True, eq=False)
class Sample:
    """One row for steps that were alike. Each is worth `reward + onward * values[next_state]`."""

    table: Outcomes
    n_states: int
    tries: Tries
    reward: np.ndarray
    onward: np.ndarray  # the discount, or 0 where the episode ends
    count: np.ndarray

    @cached_property
    def choice(self) -> np.ndarray:
        return self.table.choice[self.tries.outcome]

    @cached_property
    def state(self) -> np.ndarray:
        return self.table.state[self.tries.outcome]

    @cached_property
    def next_state(self) -> np.ndarray:
        return self.table.next_state[self.tries.outcome]

    @cached_property
    def owner(self) -> np.ndarray:
        """The state of each choice."""
        return self.table.state[self.table.choice_rows[:-1]]

    @cached_property
    def choice_counts(self) -> np.ndarray:
        return np.bincount(self.choice, self.count, len(self.owner))

    @cached_property
    def state_counts(self) -> np.ndarray:
        return self.by_state(self.choice_counts)

    @cached_property
    def shares(self) -> np.ndarray:
        """How often the logger made each choice in its state."""
        return ratio(self.choice_counts, self.state_counts[self.owner])

    @cached_property
    def choices(self) -> Choices:
        """The decision problem with the counted frequencies. An untried choice ends at once."""
        chance = ratio(self.count, self.choice_counts[self.choice])
        weight = chance * self.onward * (self.state_counts > 0)[self.next_state]
        shape = len(self.owner), self.n_states
        weights = csr_array((weight, (self.choice, self.next_state)), shape)
        weights.eliminate_zeros()
        return Choices(self.owner, self.means(self.reward), weights, np.arange(len(self.owner)))

    def only(self, rows: np.ndarray) -> Sample:
        return replace(self, count=self.count * rows)

    def by_state(self, of_choices: np.ndarray) -> np.ndarray:
        return np.bincount(self.owner, of_choices, self.n_states)

    def means(self, of_rows: np.ndarray) -> np.ndarray:
        """Return each choice's mean."""
        totals = np.bincount(self.choice, self.count * of_rows, len(self.owner))
        return ratio(totals, self.choice_counts)

    def worth(self, values: np.ndarray) -> np.ndarray:
        return self.reward + self.onward * values[self.next_state]

    def filled(self, shares: np.ndarray) -> np.ndarray:
        """Return these chances of the choices, with the logger's for what they lack of 1."""
        return shares + self.shares * (1 - self.by_state(shares))[self.owner]

    def chain(self, shares: np.ndarray) -> Choices:
        """Return what comes of making each choice with these chances: a row for each state."""
        made, states = np.flatnonzero(shares), np.flatnonzero(self.by_state(shares))
        places = np.searchsorted(states, self.owner[made]), made
        mix = csr_array((shares[made], places), (len(states), len(shares)))
        return Choices(states, mix @ self.choices.reward, mix @ self.choices.weights, states)

    def trapped(self, shares: np.ndarray) -> np.ndarray:
        """Return the states from which choices with these chances can never end the episode."""
        ends = self.onward * (self.state_counts > 0)[self.next_state] == 0
        ending = self.owner[shares * self.means(ends) > 0]
        trapped = self.by_state(shares) > 0
        trapped[self.choices.select(shares > 0).upstream(ending)] = False
        return trapped

    def values(self, shares: np.ndarray) -> np.ndarray:
        return chain_values(self.chain(shares))


def ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    """Divide, with 0 where there is nothing to divide by."""
    return np.divide(above, below, out=np.zeros(np.shape(above)), where=below > 0)
