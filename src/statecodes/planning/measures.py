"""Yardsticks for routes and hierarchies."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache
from itertools import pairwise, permutations
from math import inf, log2

import networkx as nx
import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra


def shortest_tour_length(graph: nx.Graph, start: Hashable, goals: Sequence[Hashable]) -> float:
    """Return the fewest moves that visit every goal, by trying every order. Infinite if none do.

    Parameters
    ----------
    graph
        A networkx graph, in which every move counts as 1.
    start, goals
        States of the graph.

    Examples
    --------
    >>> shortest_tour_length(nx.path_graph("abcd"), "b", ["d", "a"])
    4
    """
    moves = {goal: dict(nx.single_target_shortest_path_length(graph, goal)) for goal in goals}
    return min(
        sum(moves[goal].get(state, inf) for state, goal in pairwise((start, *order)))
        for order in permutations(moves)
    )


def consistent_shortest_paths(
    graph: nx.Graph, pairs: Iterable[Sequence[int]], seed: int
) -> list[list[int]]:
    """Return a shortest path for each pair. Two that share two states share the stretch between.

    Parameters
    ----------
    graph
        An undirected and connected graph, with the states 0, 1, ...
    pairs
        A start and a goal for each path.
    seed
        Draws a small toll for each edge, which breaks ties once for all.

    Examples
    --------
    >>> consistent_shortest_paths(nx.path_graph(4), [(0, 2), (3, 1)], seed=0)
    [[0, 1, 2], [3, 2, 1]]
    """
    n_states, ends = len(graph), np.array(graph.edges, dtype=np.int32).T
    tolls = np.random.default_rng(seed).random(ends.shape[1]) / n_states
    lengths = csr_array((1 + tolls, tuple(ends)), shape=(n_states, n_states))
    lengths += lengths.T

    @lru_cache(maxsize=1000)
    def towards(goal: int) -> np.ndarray:
        return dijkstra(lengths, indices=goal, return_predecessors=True)[1]

    paths = []
    for start, goal in pairs:
        following = towards(goal)
        paths.append([start])
        while (state := paths[-1][-1]) != goal:
            paths[-1].append(int(following[state]))
    return paths


def description_lengths(
    graph: nx.Graph, region: Sequence[int], paths: Sequence[Sequence[int]]
) -> np.ndarray:
    """Return the bits that each path takes to specify under a hierarchy, after Solway et al. 2014.

    Their sum is -log2 of the chance that random policies produce all the paths. A region has one
    option for each state outside it that one move reaches. At its start and on entering a region,
    a path chooses among the moves and the region's options; in its last region it then spells out
    its moves. An option's moves are spelled out once, and the paths that use them share the cost.

    Parameters
    ----------
    graph
        A graph with the states 0, 1, ...
    region
        Each state's region.
    paths
        The paths to describe, as lists of states.

    References
    ----------
    Solway et al., "Optimal Behavioral Hierarchy", 2014. This follows their idea, and has not been
    checked against their figures.

    Examples
    --------
    >>> description_lengths(nx.cycle_graph(6), [0] * 6, [[0, 1, 2]]).tolist()
    [2.0]
    """
    exits = {(region[s], t) for s in graph for t in graph.adj[s] if region[s] != region[t]}
    n_options = Counter(label for label, _ in exits)
    n_moves = {state: len(graph.adj[state]) for state in graph}
    own_bits, option_steps = [], []
    for path in paths:
        entries = [0, *(i for i in range(1, len(path)) if region[path[i]] != region[path[i - 1]])]
        choices = [
            n_moves[path[i]] + n_options[region[path[i]]] for i in entries if i + 1 < len(path)
        ]
        choices += [n_moves[state] for state in path[entries[-1] + 1 : -1]]
        own_bits.append(sum(map(log2, choices)))
        option_steps.append([(s, path[end]) for i, end in pairwise(entries) for s in path[i:end]])
    users = Counter(step for steps in option_steps for step in steps)
    shares = [sum(log2(n_moves[step[0]]) / users[step] for step in steps) for steps in option_steps]
    return np.add(own_bits, shares)


def mean_and_error(values: ArrayLike) -> tuple[float, float]:
    """Return the mean and its standard error.

    Parameters
    ----------
    values
        Two or more independent measurements.

    Examples
    --------
    >>> mean_and_error([1, 3])
    (2.0, 1.0)
    """
    values = np.asarray(values, dtype=float)
    return float(values.mean()), float(values.std(ddof=1) / np.sqrt(len(values)))


def ratio_and_error(above: np.ndarray, below: np.ndarray) -> tuple[float, float]:
    """Return the ratio of the means of paired samples, and its standard error (delta method).

    Parameters
    ----------
    above, below
        The numerator and the denominator of each pair.

    Examples
    --------
    >>> ratio_and_error(np.array([2, 6]), np.array([1, 3]))
    (2.0, 0.0)
    """
    ratio = float(above.mean() / below.mean())
    return ratio, mean_and_error((above - ratio * below) / below.mean())[1]
