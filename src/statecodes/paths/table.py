"""The path table of a state space (Eq. 6-8), and the choice of a method for it."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from statecodes.checks import check_choice
from statecodes.errors import InputError
from statecodes.paths.steps import Steps, path_steps
from statecodes.paths.weights import PathTable, PathWeights, check_table_size
from statecodes.spaces.space import Space, as_space

if TYPE_CHECKING:
    import networkx as nx

METHODS = ("auto", "exact", "approximate")

# Transitions allowed to build the exact method's diagrams, and to read all rows from them.
_BUDGETS = {"auto": (6e6, 4e8), "exact": (4e7, 1e10)}
_MOST_STATES = {"auto": 20_000, "exact": 200_000, "approximate": 0}  # for the exact method


def path_table(graph: nx.Graph | Space, method: str = "auto") -> PathTable:
    """Return the weight of all simple paths between each pair of states.

    Parameters
    ----------
    graph
        A networkx graph or a `Space`, of at most 10,000 states.
    method
        "exact", "approximate" (non-backtracking walks, an upper bound), or "auto" for the exact
        method wherever it is quick. The result's `method` says which ran.

    References
    ----------
    Maisto, Donnarumma and Pezzulo, "Nonparametric Problem-Space Clustering", Entropy 18(2):61,
    2016, Eq. 6-8.

    Examples
    --------
    >>> import networkx as nx
    >>> table = path_table(nx.path_graph("abc"))
    >>> table.states, table.method
    (['a', 'b', 'c'], 'exact')
    >>> table.log_weight[0].round(3).tolist()  # ln of 1, 1/2 and 1/2 × 1/4
    [0.0, -0.693, -2.079]
    """
    space = as_space(graph)
    check_table_size(len(space))
    return path_weights(space, method).table()


def path_weights(graph: nx.Graph | Space, method: str = "auto") -> PathWeights:
    """Return path weights that are computed only when they are asked for, in a space of any size.

    The result has the methods of a `PathTable`, and takes states by their index. Two are simplified
    in large spaces, which keeps them linear. Past 1,000 states, the approximate column sums include
    the walks of over four steps that return to their own state. Past 2,500, neighbourhoods follow
    only the walks that keep near their origin.

    Parameters
    ----------
    graph, method
        As for `path_table`.

    References
    ----------
    Maisto, Donnarumma and Pezzulo, "Nonparametric Problem-Space Clustering", Entropy 18(2):61,
    2016, Eq. 6-8.

    Examples
    --------
    >>> import networkx as nx
    >>> path_weights(nx.path_graph("abc")).reaching([2]).round(3).tolist()
    [[-2.079, -1.386, 0.0]]
    """
    space = as_space(graph)
    return weigh_steps(space, path_steps(space), method)


def weigh_steps(space: Space, steps: Steps, method: str) -> PathWeights:
    """As `path_weights`, for the paths that take these steps."""
    check_choice("The path method", method, METHODS)
    if len(space) <= _MOST_STATES[method]:
        from statecodes.paths.exact import Budget, ExactWeights
        from statecodes.paths.frontier import TooMuchWork

        with suppress(TooMuchWork):
            return ExactWeights(space.states, steps, Budget(*_BUDGETS[method]))
    if method == "exact":
        raise InputError(
            f"{space.name}: too large or too wide for exact path weights, whose cost grows "
            "fourfold with each cell of width. Use the path method 'approximate' or 'auto'."
        )
    from statecodes.paths.approximate import WalkWeights

    return WalkWeights(space.states, steps)
