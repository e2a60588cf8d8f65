"""Positions for the states of a graph that comes without any."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, shortest_path
from scipy.spatial import KDTree

from statecodes.spaces.space import Space

MOST_SINGLE_STATES = 150

_BETWEEN_CLUSTERS = 2.5  # times the length of a link within one
_MOST_FOR_SPRINGS = 400
_MOST_LINKED_DISCS = 1_500
_PIVOTS = 50
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


def layout(space: Space, labels: np.ndarray, by_cluster: bool = False) -> np.ndarray:
    """Return (x, y) for each state, with near states about 1 apart.

    A small graph is laid out state by state, and `by_cluster` draws its clusters apart. In a large
    one that would be a tangle, so each cluster becomes a disc of states, and the discs are laid out
    by the moves between them.
    """
    moves = space.moves()
    if len(space) <= MOST_SINGLE_STATES:
        return place_discs(moves, np.full(len(space), 0.5), labels if by_cluster else None)
    _, disc, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    radius = 0.75 * np.sqrt(sizes) + 1
    if len(sizes) <= _MOST_LINKED_DISCS:
        positions = place_discs(disc[moves], radius)[disc]
    else:
        positions = (_shelve(np.outer(2 * radius, (1, 1))) + radius[:, None])[disc]
    rank = np.arange(len(disc)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    positions[np.argsort(disc, kind="stable")] += 0.6 * sunflower(sizes.max())[rank]
    return positions


def layout_by_hops(adjacency: sparse.csr_array) -> np.ndarray:
    """Return (x, y) for the states of a connected graph, about as far apart as their hops."""
    return _match_distances(adjacency.maximum(adjacency.T))


def place_discs(
    links: np.ndarray, radius: np.ndarray, groups: np.ndarray | None = None
) -> np.ndarray:
    """Return the centres of discs, with linked ones side by side and separate parts in rows."""
    keys = np.unique(links[links[:, 0] != links[:, 1]] @ (len(radius), 1))
    links = np.column_stack(np.divmod(keys, len(radius))).astype(np.int32)  # as csgraph needs
    stretch = (
        1 if groups is None else np.where(np.not_equal(*groups[links.T]), _BETWEEN_CLUSTERS, 1)
    )
    lengths = sparse.csr_array(
        (radius[links].sum(axis=1) * stretch, links.T), shape=(len(radius),) * 2
    )
    lengths = 1.3 * lengths.maximum(lengths.T)
    n_parts, part = connected_components(lengths)
    centres = np.zeros((len(radius), 2))
    parts, extents = [np.flatnonzero(part == index) for index in range(n_parts)], []
    for members in parts:
        own = np.zeros((1, 2))
        if len(members) > 1:
            own = _push_apart(_match_distances(lengths[members][:, members]), radius[members])
        centres[members] = own - (own - radius[members, None]).min(axis=0)
        extents.append((centres[members] + radius[members, None]).max(axis=0) + 1)
    return centres + _shelve(np.array(extents))[part]


def _shelve(extents: np.ndarray) -> np.ndarray:
    """Return the lower left corners of boxes that stand in rows, the tallest first."""
    corners = np.empty(extents.shape)
    row_width = 1.4 * np.sqrt(np.prod(extents, axis=1).sum())
    left = top = row_height = 0.0
    for index in np.argsort(-extents[:, 1], kind="stable"):
        width, height = extents[index]
        if left and left + width > row_width:
            left, top, row_height = 0.0, top - row_height, 0.0
        corners[index] = left, top - height
        left, row_height = left + width, max(row_height, height)
    return corners


def _match_distances(lengths: sparse.csr_array) -> np.ndarray:
    """Embed a connected graph by pivot scaling, refined by Kamada and Kawai's springs if small."""
    count = lengths.shape[0]
    pivots = np.linspace(0, count - 1, min(count, _PIVOTS)).astype(int)
    squared = shortest_path(lengths, indices=pivots).T ** 2
    squared -= squared.mean(axis=0)
    squared -= squared.mean(axis=1, keepdims=True)
    axes, scales, _ = np.linalg.svd(squared, full_matrices=False)
    points = axes[:, :2] * np.sqrt(scales[:2] / scales[0])
    # Twins, such as two leaves of one state, would otherwise coincide and never part.
    points += 1e-3 * sunflower(count) / count
    if count <= _MOST_FOR_SPRINGS:
        import networkx as nx  # slow to import, and large graphs have no need of it

        graph = nx.from_scipy_sparse_array(lengths)
        points = np.array(list(nx.kamada_kawai_layout(graph, pos=dict(enumerate(points))).values()))
    links = lengths.tocoo()
    drawn = np.linalg.norm(points[links.row] - points[links.col], axis=1)
    return points * links.data.sum() / drawn.sum()


def _push_apart(centres: np.ndarray, radius: np.ndarray) -> np.ndarray:
    """Move overlapping discs away from each other, after spreading them if they cannot fit."""
    room = np.ptp(centres, axis=0).max() ** 2
    centres = centres * max(1, np.sqrt(6 * np.sum(radius**2) / (room + 24 * radius.max() ** 2)))
    for _ in range(200):
        pairs = KDTree(centres).query_pairs(2 * radius.max(), output_type="ndarray")
        offset = centres[pairs[:, 0]] - centres[pairs[:, 1]]
        distance = np.maximum(np.linalg.norm(offset, axis=1), 1e-9)
        overlap = np.maximum(radius[pairs].sum(axis=1) - distance, 0)
        if not np.any(overlap > 0.05):
            break
        push = offset * (0.5 * overlap / distance)[:, None]
        np.add.at(centres, pairs[:, 0], push)
        np.subtract.at(centres, pairs[:, 1], push)
    return centres


def sunflower(count: int) -> np.ndarray:
    """Return points that fill a disc of radius √count evenly."""
    turns = np.arange(count) * _GOLDEN_ANGLE
    return np.sqrt(np.arange(count) + 0.5)[:, None] * np.column_stack(
        [np.cos(turns), np.sin(turns)]
    )
