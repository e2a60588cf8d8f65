"""The search for one level at known scales, in the traffic itself and in resampled copies of it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from statecodes.clustering.gibbs.consensus import certainty
from statecodes.clustering.ladder.copies import by_stretch, halved, resampled
from statecodes.clustering.ladder.merging import merged_down, without_plateaus, without_scraps
from statecodes.clustering.ladder.network import objective, pieces, traffic_network, within
from statecodes.clustering.ladder.potts import Network, contract, maximise
from statecodes.clustering.ladder.rungs import SMALL_NETWORK, in_threads
from statecodes.clustering.traffic import Traffic, logged_moves

_HALVINGS = 4
_RIVALS = 12  # searches that are crossed with a level of a small network


class Search(NamedTuple):
    network: Network
    step: float | None  # the weight of one observed step, or None if the weights are no counts
    stretches: Sequence[csr_array] = ()  # of a log

    @classmethod
    def of(cls, traffic: Traffic) -> "Search":
        network, step = traffic_network(traffic)
        space = traffic.space
        if not traffic.is_sample or space.steps is None or space.steps.follows.mean() < 0.5:
            return cls(network, step if traffic.is_sample else None)
        return cls(network, step, by_stretch(len(space), *logged_moves(space, with_shorter=True)))

    @property
    def n_observations(self) -> float:
        if self.step is None:
            return len(self.network.indices) / 2
        return float(self.network.size.sum() / self.step)

    def within(self, labels: np.ndarray) -> "Search":
        return self._replace(network=within(self.network, labels))

    def settle(
        self, scales: np.ndarray, rng: np.random.Generator, start: np.ndarray | None = None
    ) -> np.ndarray:
        """Maximise Q with a scale for each state.

        In a small network the result is crossed with fresh searches: the states that two of them
        keep together move as one. That leaves little to the seed.
        """
        network = _at_scales(self.network, scales)
        labels = maximise(network, 1.0, rng)[0] if start is None else pieces(network, start)
        labels = maximise(network, 1.0, rng, labels)[0]
        for _ in range(_RIVALS * (len(network.indices) <= SMALL_NETWORK)):
            rival = maximise(network, 1.0, rng, maximise(network, 1.0, rng)[0])[0]
            keys = labels.astype(np.int64) * len(labels) + rival
            _, first, core = np.unique(keys, return_index=True, return_inverse=True)
            cores = contract(network, core.astype(np.uint32), len(first))
            tries = [maximise(cores, 1.0, rng, own)[0][core] for own in (labels[first], None)]
            labels = max([labels, rival, *tries], key=lambda each: objective(network, each, 1.0))
            labels = maximise(network, 1.0, rng, labels)[0]
        return labels

    def in_copies(
        self,
        scales: np.ndarray,
        seeds: list[int],
        most: int | None = None,
        is_scale_known: bool = True,
    ) -> np.ndarray:
        """Return seeds x states: the clusters of resampled copies, each searched from nothing.

        They are merged down to `most`. Where no scale stands out, each copy draws its own.
        """

        def search(seed: int) -> np.ndarray:
            rng = np.random.default_rng(seed)
            copy = resampled(self.network, self.step, rng, self.stretches)
            scaled = _at_scales(copy, scales * (1 if is_scale_known else 2 ** rng.uniform(-2, 2)))
            labels = maximise(scaled, 1.0, rng)[0]
            if len(copy.indices) <= SMALL_NETWORK:
                labels = maximise(scaled, 1.0, rng, labels)[0]
            labels = without_scraps(copy, labels)
            if most is not None:
                return merged_down(scaled, labels, 1.0, most)
            return without_plateaus(copy, labels) if is_scale_known else labels

        return np.array(list(in_threads(search, seeds)), dtype=np.int64)

    def agreement_of_halves(self, scales: np.ndarray, rng: np.random.Generator) -> float:
        """Return how much the clusters of one half of a log overlap with those of the other."""
        overlaps = []
        for _ in range(_HALVINGS):
            halves = halved(self.network, self.stretches, rng)
            one, other = (maximise(_at_scales(half, scales), 1.0, rng)[0] for half in halves)
            shared = np.minimum(*(half.size for half in halves))
            overlaps.append(np.average(certainty(one[None], other, shared), weights=shared))
        return float(np.mean(overlaps))


def _at_scales(network: Network, scales: np.ndarray) -> Network:
    return network._replace(size=network.size / np.sqrt(scales))
