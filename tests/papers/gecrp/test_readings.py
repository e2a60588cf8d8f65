import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from statecodes.clustering.models import embed
from statecodes.errors import InputError
from statecodes.papers.gecrp import returning
from statecodes.papers.gecrp.path_tables import table_under
from statecodes.papers.gecrp.readings import HOPS, EquationReading
from statecodes.paths.table import path_table
from statecodes.spaces.space import as_space


def by_listing(graph, reading):
    """Each route weighs 2^-bits a move, over the degrees of the states whose move it fixes."""
    weights = np.eye(len(graph))
    for start in graph:
        for path in nx.all_simple_paths(graph, start, set(graph) - {start}):
            degrees = [graph.degree[state] for state in path]
            per_move = 2.0 ** -(reading.bits_per_move * (len(path) - 1))
            fixed = degrees if reading.last_degree else degrees[:-1]
            weights[start, path[-1]] += per_move / np.prod(fixed)
            for back in set(graph[path[-1]]) & set(path) if reading.returning_routes else ():
                weights[start, back] += per_move * 2.0**-reading.bits_per_move / np.prod(degrees)
    return weights


@given(st.integers(0, 1000), st.sampled_from([1, 1.5, 3]), st.booleans(), st.booleans())
def test_each_reading_is_the_sum_over_its_routes(seed, bits, last_degree, returning_routes):
    graph = nx.connected_watts_strogatz_graph(6, 4, 0.5, seed=seed)
    graph.add_edge(0, 6)
    reading = EquationReading(bits, last_degree, returning_routes)
    found = np.exp(table_under(reading, as_space(graph)).log_weight)
    np.testing.assert_allclose(found, by_listing(graph, reading), rtol=1e-10)


def test_our_reading_is_the_packages_table_and_the_null_counts_hops():
    space = as_space(nx.cycle_graph(5))
    assert np.array_equal(
        table_under(EquationReading(), space).log_weight, path_table(space).log_weight
    )
    np.testing.assert_allclose(
        np.exp(table_under(HOPS, space).log_weight[0]), 6.0 ** -np.array([0, 1, 2, 2, 1])
    )


@pytest.mark.parametrize("z", ["row", "largest", "lowest"])
def test_each_z_only_scales_the_printed_kernel(z):
    embedding = embed("struc", path_table(nx.lollipop_graph(4, 3)).log_weight)
    printed = np.exp(-(1 - np.exp(embedding.log_joint)) / 0.05) * (1 - np.eye(7))
    constant = {
        "row": printed.max(axis=1)[:, None],
        "largest": printed.max(),
        "lowest": np.exp(-20),
    }
    kernel = EquationReading(z=z).kernel(embedding, "L", 0.05)
    np.testing.assert_allclose(kernel, printed / constant[z] + np.eye(7))


def test_too_many_routes_to_list_are_refused(monkeypatch):
    monkeypatch.setattr(returning, "MOST_MOVES_TRIED", 100)
    with pytest.raises(InputError, match="too many routes"):
        table_under(EquationReading(returning_routes=True), as_space(nx.complete_graph(5)))
