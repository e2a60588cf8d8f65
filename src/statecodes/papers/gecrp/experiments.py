"""One experiment of the paper's kind: a scheme, its settings, and seeded chains."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from statecodes.clustering.gibbs import Chains, run_chains
from statecodes.clustering.models import Embedding, embed
from statecodes.papers.gecrp.outcomes import Outcome, summarise
from statecodes.papers.gecrp.readings import EquationReading
from statecodes.papers.gecrp.schemes import is_power_of_ten, parse_scheme
from statecodes.seeds import derive_seed


@dataclass(frozen=True)
class Experiment:
    """`scale` is λ. `start` and `goals` are positions in the path table. `reading` holds the
    fields of an `EquationReading`."""

    name: str
    seed: int
    scheme: str
    alpha: float
    scale: float | None
    sweeps: int
    start: int | None
    goals: list[int]
    directed: bool = False
    reading: dict[str, Any] = field(default_factory=dict)

    def embed(self, log_weight: np.ndarray) -> Embedding:
        model = parse_scheme(self.scheme).model
        return embed(model, log_weight, self.start, self.goals, self.directed)

    def seeds(self, places: Iterable[tuple[int, int]], purpose: str = "result") -> list[int]:
        """Return the seed of each (repeat, chain). Each `purpose` has master seeds of its own."""
        return [
            derive_seed(derive_seed(self.seed, purpose, repeat), self.name, chain)
            for repeat, chain in places
        ]

    def kernel(self, embedding: Embedding) -> np.ndarray:
        kernel = parse_scheme(self.scheme).kernel
        return EquationReading(**self.reading).kernel(embedding, kernel, self.scale)

    def sample(self, embedding: Embedding, seeds: list[int]) -> Chains:
        return run_chains(self.kernel(embedding), seeds, self.alpha, self.sweeps)

    def outcomes(
        self, embedding: Embedding, repeats: int, chains: int, purpose: str = "result"
    ) -> list[Outcome]:
        """Run the whole experiment once for each of `repeats` master seeds."""
        drawn = self.sample(embedding, self.seeds(np.ndindex(repeats, chains), purpose))
        by_repeat = zip(*(np.split(array, repeats) for array in drawn), strict=True)
        return [summarise(rows, traces, embedding.log_probability) for rows, traces in by_repeat]

    def scan(
        self, embedding: Embedding, scales: Sequence[float], repeats: int, chains: int
    ) -> dict[float, list[Outcome]]:
        """Run it at each λ, on seeds that no verdict uses.

        Where every similarity is near 0 or 1, λ hardly matters, and only powers of ten are run.
        """
        found = {}
        for scale in scales:
            trial = replace(self, scale=scale)
            kernel = trial.kernel(embedding)
            is_sensitive = np.any((kernel > 1e-4) & (kernel < 0.75))
            if is_sensitive or is_power_of_ten(scale) or scale in (scales[0], scales[-1]):
                found[scale] = trial.outcomes(embedding, repeats, chains, "scan")
        return found
