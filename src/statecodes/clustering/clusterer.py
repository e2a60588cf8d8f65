"""From a space to ordered clusters: all of `GeCRP` but scikit-learn, which is slow to load."""

from __future__ import annotations

import inspect
from collections.abc import Iterable, Mapping
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from statecodes.base import Arrays, Estimator, Packed, Progress, silent
from statecodes.checks import check_choice, check_count, check_positive
from statecodes.clustering import stored, summaries
from statecodes.clustering.bottlenecks import Bottlenecks, find_bottlenecks
from statecodes.clustering.gibbs import chain_seeds
from statecodes.clustering.kernels import check_kernel
from statecodes.clustering.kinetics import Kinetics, find_kinetics, slowest_timescales
from statecodes.clustering.models import MODELS, Task
from statecodes.clustering.summaries import UNREACHABLE
from statecodes.clustering.task import resolve_task
from statecodes.clustering.traffic import Traffic, as_logged, at_lag, check_lag, for_clustering
from statecodes.errors import InputError
from statecodes.notes import Note
from statecodes.paths.steps import path_steps
from statecodes.paths.table import METHODS as PATH_METHODS
from statecodes.paths.table import path_weights, weigh_steps
from statecodes.paths.weights import MAX_TABLE_STATES, PathWeights
from statecodes.seeds import RandomState, master_seed
from statecodes.spaces.readers import load_space
from statecodes.spaces.space import Space

if TYPE_CHECKING:
    import networkx as nx

METHODS = ("auto", "ladder", "gibbs")
RESOLUTIONS = (0.1, 10)
MAX_DENSE_STATES = 1_000
MAX_SAMPLED_STATES = 20_000
NO_STRUCTURE = Note(
    "no_structure",
    "No clear structure: no division stands out over a range of scales, as in open ground or a "
    "random graph. Any borders that are shown are largely arbitrary, and none is a bottleneck.",
)


class Clusterer(Estimator):
    """The settings, work and results of `GeCRP`, which describes them."""

    _format = ("GeCRP", 2)

    def __init__(
        self,
        model: str | None = None,
        *,
        goals: Iterable[Any] | None = None,
        start: Any = None,
        resolution: float = 1.0,
        kernel: str = "auto",
        scale: float | None = None,
        alpha: float | None = None,
        paths: str = "auto",
        n_chains: int = 25,
        n_sweeps: int = 50,
        random_state: RandomState = 0,
        method: str = "auto",
        level: int | None = None,
        n_clusters: int | None = None,
        lag: int = 1,
    ) -> None:
        self.model = model
        self.goals = goals
        self.start = start
        self.resolution = resolution
        self.kernel = kernel
        self.scale = scale
        self.alpha = alpha
        self.paths = paths
        self.n_chains = n_chains
        self.n_sweeps = n_sweeps
        self.random_state = random_state
        self.method = method
        self.level = level
        self.n_clusters = n_clusters
        self.lag = lag

    def fit(
        self,
        graph: Any,
        y: None = None,
        *,
        table: PathWeights | None = None,
        progress: Progress | None = None,
    ) -> Self:
        """As `GeCRP.fit`, but only keeps its warnings."""
        space = load_space(graph)
        task, method = self._resolve(space)
        space, seed = at_lag(space, self.lag), master_seed(self.random_state)
        report = progress or silent

        report("Path weights", 0, len(space))
        if table is None:
            table = weigh_steps(space, path_steps(space, task.goals), self.paths)
        elif not isinstance(table, PathWeights) or list(table.states) != space.states:
            raise InputError(f"`table` is not a path table of the states of {space.name}.")
        embedding = task.embed(table, with_pairs=self.kernel != "auto")
        found: Any
        if method == "ladder":
            from statecodes.clustering.ladder import find_hierarchy

            space, climbing = for_clustering(space), partial(report, "Climbing")
            found = find_hierarchy(
                space, self.resolution, seed, climbing, self.n_clusters, self.n_chains
            )
        else:
            from statecodes.clustering.gibbs import sample_clusters

            found = sample_clusters(self, space, task.model, table, embedding, seed, report)
        level = found.chosen if self.level is None else self.level
        if level >= len(found.levels):
            counts = ", ".join(f"{labels.max() + 1:,}" for labels in found.levels)
            raise InputError(
                f"{space.name}: has no level {level}. Levels count from 0, the finest, and their "
                f"numbers of clusters are: {counts}. For others, set the resolution."
            )

        self._adopt(
            space, found, chain_seeds(seed, self.n_chains), level, embedding.log_probability
        )
        self.model_, self.method_, self.table_method_ = task.model, method, table.method
        self.start_ = None if task.start is None else space.states[task.start]
        self.goals_ = [space.states[index] for index in task.goals]
        self.nearest_goal_ = embedding.group if task.model == "multig" else None
        self.warnings_ = self._doubts() if method == "ladder" else []
        return self

    def _doubts(self) -> list[Note]:
        doubts = [] if self.has_structure_ else [NO_STRUCTURE]
        if self.n_clusters is not None and (count := self.labels_.max() + 1) != self.n_clusters:
            said = (
                f"There are {count:,} clusters, not {self.n_clusters:,}, because no move joins "
                "some parts of the space to the rest, and a cluster never spans two such parts."
            )
            doubts.append(Note("separate_parts", said))
        return doubts

    def to_arrays(self) -> Packed:
        """Return what `save` stores, as plain arrays and JSON metadata."""
        return stored.pack(self)

    @classmethod
    def from_arrays(cls, arrays: Arrays, metadata: Mapping[str, Any]) -> Self:
        """Return what `to_arrays` described."""
        return stored.unpack(cls, arrays, metadata)

    def _adopt(
        self, space: Space, found: Any, seeds: list[int], level: int, values: np.ndarray
    ) -> None:
        """Order the clusters that were found by the log-probabilities in `values`."""
        for name, member in inspect.getmembers(type(self)):
            if isinstance(member, cached_property):
                vars(self).pop(name, None)  # of an earlier fit
        self._fitted, self.log_probability_ = (space, found, seeds), values
        reached = np.isfinite(values)
        self.levels_ = np.full((len(found.levels), len(space)), UNREACHABLE)
        for ordered, labels in zip(self.levels_, found.levels, strict=True):
            ordered[reached] = summaries.order_clusters(labels[reached], values[reached])
        self.level_, self.labels_ = int(level), self.levels_[level].copy()
        self.stability_, self.certainty_ = found.stability, found.certainties[level]
        self.near_ties_, self._lag = list(found.near_ties), self.lag
        self.has_structure_, self.n_links_ = found.has_structure, found.n_links
        self.cluster_log_probability_ = summaries.cluster_log_means(
            self.labels_[reached], values[reached]
        )
        self.states_ = list(space.states)

    @cached_property
    def partitions_(self) -> np.ndarray:
        """Chains x states: each Gibbs chain's partition, or the level in each resampled copy."""
        _, found, seeds = self._results()
        return found.restarts(self.level_, seeds)

    @cached_property
    def coclustering_(self) -> np.ndarray:
        """The paper's clustering matrix, built on first use: it takes 0.8 GB at 10,000 states."""
        if (count := len(self._results()[0])) > 2 * MAX_TABLE_STATES:
            raise InputError(
                f"The clustering matrix of {count:,} states needs {8e-9 * count**2:,.1f} GB, and "
                f"the limit is {2 * MAX_TABLE_STATES:,} states. Use partitions_ or certainty_."
            )
        return summaries.clustering_matrix(self.partitions_)

    @cached_property
    def subgoal_log_probability_(self) -> np.ndarray:
        """Each state's ln P(s) of Eq. 7. A model with goals finds it on first use."""
        space = self._results()[0]
        if not self.goals_:
            return self.log_probability_
        method = (
            "auto" if (self.paths, self.table_method_) == ("auto", "exact") else self.table_method_
        )
        return Task("subg").embed(path_weights(space, method)).log_probability

    @property
    def subgoals_(self) -> list[Any]:
        """All states by falling P(s), as the paper ranks them. For doors, see `bottlenecks_`."""
        ranking = summaries.rank_descending(self.subgoal_log_probability_)
        return [self.states_[index] for index in ranking]

    @cached_property
    def _traffic(self) -> Traffic:
        return Traffic.of(as_logged(self._results()[0]))

    @cached_property
    def _kinetics(self) -> Kinetics:
        return find_kinetics(self._traffic, self.labels_, self._lag)

    @property
    def populations_(self) -> np.ndarray:
        """The share of all visits that cluster 0, 1, ... has."""
        return self._kinetics.populations[: len(self.cluster_log_probability_)]

    @property
    def dwell_times_(self) -> np.ndarray:
        """The mean length of a stay in cluster 0, 1, ..., in steps of the log, whatever the lag."""
        return self._kinetics.dwell_times[: len(self.cluster_log_probability_)]

    @property
    def transition_matrix_(self) -> np.ndarray:
        """Clusters x clusters: the chance of being in the second, one lag after the first."""
        transitions, count = self._kinetics.transitions, len(self.cluster_log_probability_)
        if count > 2 * MAX_TABLE_STATES:
            raise InputError(
                f"The matrix of {count:,} clusters needs {8e-9 * count**2:,.1f} GB. The command "
                "lists its entries in transitions.csv."
            )
        return transitions[:count, :count].toarray()

    @cached_property
    def timescales_(self) -> tuple[float, float]:
        """The slowest relaxation time of the states, and that of the clusters, in steps."""
        return slowest_timescales(self._traffic, self.labels_, self._lag)

    @cached_property
    def _borders(self) -> Bottlenecks:
        has_borders = self.has_structure_ and MODELS[self.model_].compares_pairs
        levels = self.levels_ if has_borders else self.levels_[:0]
        return find_bottlenecks(Traffic.of(self._results()[0]), levels)

    @property
    def bottlenecks_(self) -> list[Any]:
        """The states on the borders of `struc`: coarsest level first, then the narrowest."""
        return [self.states_[index] for index in self._borders.state]

    @property
    def bottleneck_levels_(self) -> np.ndarray:
        """For each of `bottlenecks_`, the coarsest level at which it is on a border."""
        return self._borders.level

    @cached_property
    def abstract_graph_(self) -> nx.Graph:
        """The clusters as a networkx graph. Nodes have a `size`, and edges count their `moves`."""
        import networkx as nx

        space = self._results()[0]
        graph = nx.DiGraph() if space.directed else nx.Graph()
        for cluster, size in np.column_stack(np.unique(self.labels_, return_counts=True)).tolist():
            graph.add_node(cluster, size=size)
        graph.add_weighted_edges_from(summaries.crossings(space, self.labels_).tolist(), "moves")
        return graph

    def _results(self) -> tuple[Space, Any, list[int]]:
        self._check_fitted()
        return self._fitted

    def _resolve(self, space: Space) -> tuple[Task, str]:
        """Return the task and the method, or refuse settings that do not suit each other."""
        task = resolve_task(space, self.model, self.start, self.goals)
        self._check_settings(task.model, space)
        has_regions = MODELS[task.model].compares_pairs and self.kernel == "auto"
        can_climb = has_regions and self.alpha is None
        if self.method == "ladder" and not can_climb:
            raise InputError(
                "The ladder is for the struc model, with the auto kernel and no alpha."
            )
        if can_climb and self.method != "gibbs":
            return task, "ladder"
        if self.n_clusters is not None:
            raise InputError(
                "The number of clusters can be set only for struc with its default method, kernel "
                "and alpha. For more or fewer clusters here, set the resolution."
            )
        if has_regions and len(space) > MAX_SAMPLED_STATES:
            raise InputError(
                f"{space.name}: has {len(space):,} states, and the Gibbs sampler takes up to "
                f"{MAX_SAMPLED_STATES:,} for struc. Leave out the method and alpha."
            )
        return task, "gibbs"

    def _check_settings(self, model: str, space: Space) -> None:
        check_choice("The method", self.method, METHODS)
        check_choice("The path method", self.paths, PATH_METHODS)
        check_count("n_chains", self.n_chains)
        check_count("n_sweeps", self.n_sweeps)
        if self.level is not None:
            check_count("level", self.level, smallest=0)
        check_positive("resolution", self.resolution)
        check_lag(space, self.lag)
        if self.n_clusters is not None:
            check_count("The number of clusters", self.n_clusters)
            if self.n_clusters > len(space):
                raise InputError(
                    f"{space.name}: has {len(space):,} states, too few for {self.n_clusters:,} "
                    "clusters."
                )
            if self.level is not None or self.resolution != 1:
                raise InputError(
                    "The number of clusters, the level and the resolution each choose the "
                    "partition. Give the number alone, or leave it out."
                )
        for name in ("alpha", "scale"):
            if getattr(self, name) is not None:
                check_positive(name, getattr(self, name))
        lowest, highest = RESOLUTIONS
        if not lowest <= self.resolution <= highest:
            raise InputError(f"resolution must be {lowest} to {highest}, not {self.resolution}.")
        if self.kernel in ("auto", "P") and self.scale is not None:
            raise InputError(
                f"The {self.kernel} kernel takes no scale. Choose a kernel such as L, or for "
                "coarser or finer clusters set the resolution."
            )
        if self.kernel == "auto":
            return
        check_kernel(model, self.kernel, self.scale)
        if self.resolution != 1:
            raise InputError(f"resolution applies to the auto kernel, not to {self.kernel}.")
        if len(space) > MAX_DENSE_STATES:
            raise InputError(
                f"{space.name}: has {len(space):,} states, and the {self.kernel} kernel takes up "
                f"to {MAX_DENSE_STATES:,}. Use the auto kernel."
            )
