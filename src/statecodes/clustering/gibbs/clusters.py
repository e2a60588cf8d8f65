"""One level of clusters from the paper's Gibbs sampler."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from statecodes.clustering.gibbs.chains import chain_seeds, run_chains
from statecodes.clustering.gibbs.consensus import certainty, consensus_partition
from statecodes.clustering.gibbs.scaled_kernels import (
    PAPER_ALPHA,
    SamplerInput,
    level_sampler_input,
    structure_sampler_input,
)
from statecodes.clustering.kernels import embedded_kernel
from statecodes.clustering.models import MODELS, Embedding
from statecodes.clustering.summaries import UNREACHABLE, best_partition
from statecodes.numbering import numbered
from statecodes.paths.weights import PathWeights
from statecodes.spaces.space import Space

if TYPE_CHECKING:
    from statecodes.base import Progress
    from statecodes.clustering.clusterer import Clusterer


class Sampled(NamedTuple):
    """What the chains found, under the names that a `Hierarchy` has for it."""

    levels: np.ndarray
    stability: np.ndarray
    certainties: np.ndarray
    has_structure: bool
    n_links: int
    chains: np.ndarray  # chains x customers, with a last column for the states that take no part
    customer: np.ndarray
    chosen: int = 0
    near_ties: tuple[int, ...] = ()

    def restarts(self, level: int, seeds: list[int]) -> np.ndarray:
        """Return chains x states. The chains have already run, from these seeds."""
        return self.chains[:, self.customer]


def sample_clusters(
    settings: Clusterer,
    space: Space,
    model: str,
    weights: PathWeights,
    embedding: Embedding,
    seed: int,
    report: Progress,
) -> Sampled:
    """Return the chains' consensus or, with one of the paper's kernels, the best chain (Eq. 26)."""
    if settings.kernel != "auto":
        kernel = embedded_kernel(embedding, settings.kernel, settings.scale)
        problem = SamplerInput(kernel, PAPER_ALPHA, np.arange(len(space)), space.moves())
    elif MODELS[model].compares_pairs:
        on_rows = partial(report, "Path weights")
        problem = structure_sampler_input(space, weights, settings.resolution, on_rows)
    else:
        problem = level_sampler_input(embedding, settings.resolution)
    seeds, alpha = chain_seeds(seed, settings.n_chains), settings.alpha or problem.alpha
    chains, traces = run_chains(
        problem.kernel, seeds, alpha, settings.n_sweeps, progress=partial(report, "Sampling")
    )
    if settings.kernel == "auto":
        partition = consensus_partition(chains, problem.neighbours)
    else:
        partition = best_partition(chains, traces[:, -1])

    customer = np.where(np.isfinite(embedding.log_probability), problem.customer, len(partition))
    chains = np.pad(chains, ((0, 0), (0, 1)), constant_values=UNREACHABLE)
    partition = np.append(partition, UNREACHABLE)
    labels = partition[customer]
    # That the chains agree on one cluster of everything says nothing for it.
    is_divided = bool(np.ptp(labels))
    present, place = numbered(customer)
    n_states = np.bincount(place)
    sure = is_divided * certainty(chains[:, present], partition[present], n_states)[place]
    n_links = int((problem.kernel != 0).sum() - (problem.kernel.diagonal() != 0).sum())
    return Sampled(
        labels[None], sure.mean(keepdims=True), sure[None], is_divided, n_links, chains, customer
    )
