"""The compiled loops that grow and walk trees. Import this where it is used, as with `loops`.

A tree is a run of nodes in shared arrays. `links` holds a node's input (-1 in a leaf), its left
child (the right one follows it), and the start and stop of its rows.
"""

import numpy as np

from statecodes.compiling import compiled


@compiled(error_model="numpy", fastmath={"reassoc"})
def grow(
    columns: np.ndarray,
    targets: np.ndarray,
    rows: np.ndarray,
    pool: np.ndarray,
    min_leaf: int,
    n_tries: int,
    seed: int,
    links: np.ndarray,
    cuts: np.ndarray,
) -> int:
    """Grow one tree on `rows`, sorting them by leaf, and return its number of nodes.

    Each node takes the best of `n_tries` random cuts, as in Geurts et al.'s (2006) extremely
    randomised trees, by the fall in the targets' squared error. Inputs and targets are rows here.
    """
    state = seed % 2147483646 + 1
    values = np.empty(len(rows), np.float32)
    centred = np.empty((len(targets), len(rows)), np.float32)
    links[0, 2], links[0, 3] = 0, len(rows)
    node, n_nodes = -1, 1
    while node + 1 < n_nodes:
        node += 1
        start, size = links[node, 2], links[node, 3] - links[node, 2]
        links[node, 0], links[node, 1], cuts[node] = -1, 0, 0.0
        if size < 2 * min_leaf:
            continue
        own = rows[start : start + size]
        for target in range(len(targets)):
            total = 0.0
            for i in range(size):
                total += targets[target, own[i]]
            for i in range(size):
                centred[target, i] = targets[target, own[i]] - total / size
        best_gain = 0.0
        for _ in range(n_tries):
            state = state * 48271 % 2147483647
            column = pool[state % len(pool)]
            for i in range(size):
                values[i] = columns[column, own[i]]
            # The cut lies between one row's value and the next different one.
            state = state * 48271 % 2147483647
            first = state % size
            other, steps = first, 0
            while values[other] == values[first] and steps < size:
                other, steps = other + 1 if other + 1 < size else 0, steps + 1
            state = state * 48271 % 2147483647
            share = 0.05 + 0.9 * state / 2147483647
            cut = np.float32(values[first] + share * (values[other] - values[first]))
            n_left = 0
            for i in range(size):
                n_left += values[i] <= cut
            if min(n_left, size - n_left) < min_leaf:
                continue
            gain = 0.0
            for target in range(len(targets)):
                left = np.float32(0)
                for i in range(size):
                    left += centred[target, i] * np.float32(values[i] <= cut)
                gain += left * left / (n_left * (size - n_left))
            if gain > best_gain:
                best_gain, links[node, 0], cuts[node] = gain, column, cut
        if links[node, 0] < 0:
            continue
        n_left = 0
        for i in range(size):
            if columns[links[node, 0], own[i]] <= cuts[node]:
                own[i], own[n_left] = own[n_left], own[i]
                n_left += 1
        links[node, 1] = n_nodes
        links[n_nodes, 2], links[n_nodes, 3] = start, start + n_left
        links[n_nodes + 1, 2], links[n_nodes + 1, 3] = start + n_left, start + size
        n_nodes += 2
    return n_nodes


@compiled
def find_leaves(
    X: np.ndarray, roots: np.ndarray, links: np.ndarray, cuts: np.ndarray, leaves: np.ndarray
) -> None:
    """Set leaves[tree, row]. Children are counted from their tree's root."""
    for tree in range(len(roots)):
        root = roots[tree]
        for row in range(len(X)):
            node = root
            while links[node, 0] >= 0:
                node = root + links[node, 1] + (X[row, links[node, 0]] > cuts[node])
            leaves[tree, row] = node


@compiled
def add_leaf_shares(
    leaves: np.ndarray,
    used: np.ndarray,
    links: np.ndarray,
    members: np.ndarray,
    shares: np.ndarray,
) -> None:
    """For each tree that is `used` for a row, share a weight of 1 among its leaf's members."""
    for row in range(leaves.shape[1]):
        for tree in range(len(leaves)):
            if used[tree, row]:
                start, stop = links[leaves[tree, row], 2], links[leaves[tree, row], 3]
                for place in range(start, stop):
                    shares[row, members[place]] += 1 / (stop - start)
