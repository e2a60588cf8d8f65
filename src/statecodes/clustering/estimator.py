"""geCRP as a scikit-learn estimator: from a state space to ordered clusters."""

from __future__ import annotations

import warnings
from typing import TYPE_CHECKING, Any, Self

from sklearn.base import BaseEstimator, ClusterMixin

from statecodes.base import Progress
from statecodes.checks import check_choice
from statecodes.clustering.clusterer import Clusterer
from statecodes.clustering.models import MODELS
from statecodes.notes import Note, kinds_of, with_kinds
from statecodes.paths.weights import PathWeights
from statecodes.spaces.readers import warn_of_notes

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class GeCRP(Clusterer, ClusterMixin, BaseEstimator):
    """Cluster a state space with the generative embedded Chinese restaurant process.

    Parameters
    ----------
    model
        "struc" (rooms and communities), "subg" (bands of sub-goal value), "goal" (a gradient to
        one goal), "path" (a corridor from `start` to one goal), "multig" (a gradient around each
        goal) or "allg" (all goals at once, Eq. 11). By default it follows from `goals` and
        `start`, and is "struc" without them.
    goals, start
        States, by label or on a map as "row,col". By default, those that the space marks.
    resolution
        From 0.1 to 10. Higher gives more, smaller clusters.
    level
        Which of `levels_` becomes `labels_`, counted from 0, the finest. By default the clearest.
    n_clusters
        For "struc", the number of clusters, in place of `level` and `resolution`. Parts that no
        move joins to the rest stay apart, so there can be more. `fit` then warns.
    lag
        For a log of visits, count each move from a visit to the one this many steps later.
    method
        "ladder" maximises Eq. 26 over a range of scales, and is for "struc". "gibbs" is the paper's
        sampler. "auto" is the ladder for "struc", unless `kernel` or `alpha` is set.
    kernel, scale
        "auto" is sparse and takes its scale from the space. The paper's "L", "U" and "P", and
        "logL" and "logU", take λ as `scale`. They are dense, for up to 1,000 states, and give the
        best chain's partition (Eq. 26) where "auto" gives the chains' consensus.
    alpha
        The sampler's prior weight of a new cluster. By default 0.08, times resolution² for "struc".
    paths
        How path weights are computed: "exact", "approximate", or "auto" for exact where quick.
    n_chains, n_sweeps, random_state
        The sampler's effort, and the seed. The ladder judges its levels on `n_chains` resampled
        copies. The result is the same on any number of threads.

    Attributes
    ----------
    states_
        The graph's states, in the order of all arrays below.
    labels_
        Each state's cluster. 0 has the highest mean probability. States that cannot reach a goal,
        or for "path" lie on no route, are in cluster -1.
    levels_, level_, stability_
        Levels x states, nested and finest first; the row that `labels_` is; and for each level
        the mean `certainty_` of a visit. The sampler gives one level.
    near_ties_
        The levels that are about as good as the clearest.
    populations_, dwell_times_, transition_matrix_
        For cluster 0, 1, ..., its share of all visits, the mean length of a stay in steps, and
        the chance of being in each cluster one `lag` later. Every step of a log counts.
    timescales_
        The slowest relaxation time of the states' chain and of the clusters' chain, in steps.
        Their ratio is the share that the clusters keep.
    has_structure_
        False if no level stands out, as in open ground or a random graph. `fit` then warns.
    bottlenecks_, bottleneck_levels_
        For "struc", the states on the borders, those of the coarsest level first; and that level.
    log_probability_, cluster_log_probability_
        ln of each state's probability under the model, and of the mean in cluster 0, 1, ...
    nearest_goal_
        For "multig", each state's most probable goal (Eq. 12) as an index into `goals_`, or -1.
        None for the other models.
    certainty_
        From 0 to 1, the mean overlap of each state's cluster with its cluster in `partitions_`.
    partitions_, coclustering_
        Chains x states, the partition of each chain or resampled copy; and states x states, the
        share of them in which two states are together.
    subgoals_, subgoal_log_probability_
        All states from the best sub-goal to the worst; and each state's ln P(s) of Eq. 7.
    abstract_graph_
        The clusters as a networkx graph. Nodes have a `size`, and edges count their `moves`.
    model_, start_, goals_, method_, table_method_
        What was used.
    n_links_
        The number of links that the kernel allows, which sets the cost of a sweep.
    warnings_
        What `fit` warned of, in reading the space and in clustering it.

    Examples
    --------
    >>> import networkx as nx
    >>> fit = GeCRP().fit(nx.barbell_graph(6, 0))
    >>> fit.labels_.tolist(), fit.bottlenecks_
    ([0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1], [5, 6])
    >>> fit.populations_.tolist(), fit.dwell_times_.tolist()
    ([0.5, 0.5], [31.0, 31.0])

    References
    ----------
    D. Maisto, F. Donnarumma and G. Pezzulo, "Nonparametric Problem-Space Clustering", Entropy
    18(2):61, 2016.

    V. A. Traag, L. Waltman and N. J. van Eck, "From Louvain to Leiden: guaranteeing well-connected
    communities", Scientific Reports 9:5233, 2019.
    """

    def fit(
        self,
        graph: Any,
        y: None = None,
        *,
        table: PathWeights | None = None,
        progress: Progress | None = None,
    ) -> Self:
        """Cluster the states of a space.

        Parameters
        ----------
        graph
            A file, graph, matrix, log, sequence of states or environment: whatever `read_space`
            reads.
        y
            Not used.
        table
            The graph's `path_table`, to share it between fits.
        progress
            Called with the name of a stage, the steps done and the steps in all.

        Returns
        -------
        GeCRP
            This estimator, fitted.
        """
        super().fit(graph, table=table, progress=progress)
        space = self._results()[0]
        of_reading = warn_of_notes(space, graph)
        for note in self.warnings_:
            warnings.warn(Note(note.kind, f"{space.name}: {note}"), stacklevel=2)
        self.warnings_[:0] = with_kinds(of_reading, kinds_of(of_reading))
        return self

    def plot(self, ax: Axes | None = None, level: int | None = None) -> Axes:
        """Draw the clusters. Those of a tangled network are discs, with the traffic between them.

        Parameters
        ----------
        ax
            The Matplotlib axes to draw on. By default the current ones.
        level
            Which of `levels_` to draw. By default `level_`.

        Returns
        -------
        matplotlib.axes.Axes
            The axes that were drawn on.
        """
        from statecodes.plots.spaces import draw_partition
        from statecodes.plots.style import own_or_current

        space = self._results()[0]
        if level is not None:
            check_choice("The level", level, range(len(self.levels_)))
        ax = own_or_current(ax)
        labels = self.labels_ if level is None else self.levels_[level]
        ordered = not MODELS[self.model_].compares_pairs
        draw_partition(ax, space, labels, start=self.start_, goals=self.goals_, ordered=ordered)
        return ax
