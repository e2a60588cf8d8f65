"""Which nodes lead to which, known before any search starts."""

import networkx as nx
import numpy as np

from statecodes.planning.routes.gates import regions_of
from statecodes.planning.routes.moves import Moves


class Reachability:
    """`component` numbers strongly connected components so that no move leads to a lower one."""

    def __init__(self, moves: Moves) -> None:
        labels = regions_of(moves, np.zeros(moves.size))
        ends = np.column_stack([labels[moves.origins()], labels[moves.indices]])
        condensation = nx.empty_graph(int(labels.max()) + 1, nx.DiGraph)
        condensation.add_edges_from(ends[ends[:, 0] != ends[:, 1]].tolist())
        position = np.argsort(list(nx.topological_sort(condensation)), stable=True)
        self.component: list[int] = position[labels].tolist()
        self._condensation = nx.relabel_nodes(condensation, dict(enumerate(position.tolist())))

    def leads(self, source: int, target: int) -> bool:
        ends = self.component[source], self.component[target]
        return ends[0] == ends[1] or nx.has_path(self._condensation, *ends)
