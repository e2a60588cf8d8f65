"""What the geCRP clusterings are compared with. States are 0, 1, ... in an undirected graph."""

from collections.abc import Iterable, Sequence
from typing import TypeAlias

import networkx as nx
import numpy as np
from scipy.sparse import csr_array

from statecodes.clustering.summaries import rank_descending
from statecodes.planning.routes import Route, cheapest_route

Neighbours: TypeAlias = nx.Graph | Sequence[Sequence[int]]

# Exact betweenness would take longer than everything else on a map of a thousand states.
BETWEENNESS_SOURCES = 128


def breadth_first(graph: Neighbours, start: int, goals: Iterable[int]) -> Route:
    """Visit the goals, the nearest first. Each search stops as soon as it sees a goal."""
    route, remaining = Route([start], 0), set(goals) - {start}
    while remaining:
        route = route.then(_nearest(graph, route.states[-1], remaining))
        remaining.remove(route.states[-1])
    return route


def _nearest(graph: Neighbours, start: int, goals: set[int]) -> Route:
    queue, parent = [start], {start: start}
    for n_expanded, state in enumerate(queue, 1):
        for successor in graph[state]:
            if successor in parent:
                continue
            parent[successor] = state
            queue.append(successor)
            if successor in goals:
                states = [successor]
                while states[-1] != start:
                    states.append(parent[states[-1]])
                return Route(states[::-1], n_expanded)
    raise nx.NetworkXNoPath(f"No goal can be reached from {start}.")


def a_star(
    graph: nx.Graph, cells: Sequence[tuple[int, int]], start: int, goals: Iterable[int]
) -> Route:
    """Visit the goals by A* with the Manhattan distance, the one that looks nearest first."""

    def estimate(state: int, goal: int) -> float:
        (row, col), (goal_row, goal_col) = cells[state], cells[goal]
        # The factor breaks ties towards the goal, and is too small to lengthen a route.
        return (abs(row - goal_row) + abs(col - goal_col)) * (1 + 1 / len(cells))

    route = Route([start], 0)
    while remaining := sorted(set(goals).difference(route.states)):
        here = route.states[-1]
        _, goal = min((estimate(here, goal), goal) for goal in remaining)
        route = route.then(cheapest_route(graph, here, goal, heuristic=estimate))
    return route


def louvain(graph: nx.Graph, seed: int) -> np.ndarray:
    labels = np.empty(len(graph), dtype=int)
    for label, members in enumerate(nx.community.louvain_communities(graph, None, seed=seed)):
        labels[list(members)] = label
    return labels


def spectral(graph: nx.Graph, n_clusters: int, seed: int) -> np.ndarray:
    from sklearn.cluster import spectral_clustering

    return spectral_clustering(
        _affinity(graph),
        n_clusters=min(n_clusters, len(graph) - 1),
        assign_labels="cluster_qr",
        random_state=seed,
    )


def betweenness_subgoals(graph: nx.Graph, count: int, seed: int) -> list[int]:
    """Return the highest local maxima of betweenness, after Şimşek and Barto 2008."""
    sources = BETWEENNESS_SOURCES if len(graph) > BETWEENNESS_SOURCES else None
    centrality = nx.betweenness_centrality(graph, sources, seed=seed)
    score = np.round([centrality[state] for state in range(len(graph))], 9)
    ranked = rank_descending(score).tolist()
    return [s for s in ranked if all(score[s] >= score[t] for t in graph.adj[s])][:count]


def eigenoption_subgoals(graph: nx.Graph, count: int, seed: int) -> list[int]:
    """Return the states that eigenoptions head for (Machado, Bellemare and Bowling 2017): the two
    extremes of each Laplacian eigenvector, the smoothest first."""
    from sklearn.manifold import spectral_embedding

    vectors = spectral_embedding(
        _affinity(graph), n_components=min(count, len(graph) - 2), random_state=seed
    )
    extremes = (int(rank_descending(sign * vector)[0]) for vector in vectors.T for sign in (1, -1))
    return list(dict.fromkeys(extremes))[:count]


def nearest_subgoal(graph: nx.Graph, subgoals: Sequence[int]) -> np.ndarray:
    """Turn sub-goals into a partition: each state joins the nearest."""
    paths = nx.multi_source_dijkstra_path(graph, subgoals, weight=lambda *_: 1)
    return np.array([paths[state][0] for state in range(len(graph))])


def random_connected(graph: nx.Graph, n_clusters: int, seed: int) -> np.ndarray:
    """Return connected clusters grown from states drawn at random."""
    roots = np.random.default_rng(seed).choice(len(graph), n_clusters, replace=False)
    return nearest_subgoal(graph, roots.tolist())


def _affinity(graph: nx.Graph) -> csr_array:
    # scikit-learn takes only 32-bit indices, which the round trip through a dense array gives.
    return csr_array(nx.to_numpy_array(graph, range(len(graph)), weight=None))
