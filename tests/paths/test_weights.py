import subprocess
import sys

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from path_references import graphs

from statecodes import InputError, path_table
from statecodes.paths.table import path_weights
from statecodes.paths.weights import PathTable
from statecodes.spaces.generators import hanoi, open_space

each_method = pytest.mark.parametrize("method", ["exact", "approximate"])


def dense(neighbourhoods):
    indptr, indices, log_weight = neighbourhoods
    count = len(indptr) - 1
    matrix = np.zeros((count, count))
    matrix[np.repeat(np.arange(count), np.diff(indptr)), indices] = np.exp(log_weight)
    return matrix


@each_method
@settings(max_examples=25)
@given(graphs(9), st.integers(1, 10))
def test_partial_queries_agree_with_the_table(method, graph, size):
    table = np.exp(path_table(graph, method).log_weight)
    weights = path_weights(graph, method)
    assert weights.method == method
    assert_allclose(np.exp(weights.leaving([-1, 0, 0])), table[[-1, 0, 0]])
    assert_allclose(np.exp(weights.reaching(0)), table[:, [0]].T)
    assert weights.leaving([]).shape == (0, len(graph))
    assert_allclose(np.exp(weights.log_column_sums()), table.sum(axis=0))
    assert np.exp(weights.log_total()) == pytest.approx(table.sum())

    kept = np.zeros(table.shape, dtype=bool)
    for state, strength in enumerate(np.maximum(table, table.T).round(12)):
        partners = [other for other in graph if other != state]
        kept[state, sorted(partners, key=lambda other: -strength[other])[:size]] = True
    assert_allclose(dense(weights.neighbourhoods(size)), (kept | kept.T) * (table + table.T) / 2)


@pytest.mark.parametrize("one_way", [False, True])
def test_local_neighbourhoods_are_nearly_those_of_whole_rows(monkeypatch, one_way):
    graph = nx.DiGraph(open_space(14))
    graph.remove_edges_from(list(graph.edges)[::7] * one_way)
    whole = dense(path_weights(graph, "approximate").neighbourhoods(12))
    monkeypatch.setattr("statecodes.paths.approximate.MOST_FOR_ALL_ROWS", 0)
    local = dense(path_weights(graph, "approximate").neighbourhoods(12))
    assert 0 < np.abs(local - whole).sum() < 0.01 * whole.sum()


@each_method
def test_batches_change_no_digit_and_report_progress(monkeypatch, method):
    whole = path_weights(hanoi(3), method).neighbourhoods(5)
    monkeypatch.setattr("statecodes.paths.weights._BATCH_ENTRIES", 270)
    calls = []
    parts = path_weights(hanoi(3), method).neighbourhoods(5, lambda *call: calls.append(call))
    assert all(map(np.array_equal, whole, parts))
    assert calls == [(10, 27), (20, 27), (27, 27)]


def test_a_table_comes_back_as_saved_without_the_heavy_libraries(tmp_path):
    graph = nx.DiGraph([(1, "é"), ("é", (2, "b"))])
    table = path_table(graph)
    table.save(tmp_path / "table.npz")
    loaded = PathTable.load(tmp_path / "table.npz")
    assert (loaded.states, loaded.method) == ([1, "é", (2, "b")], "exact")
    assert np.array_equal(loaded.log_weight, table.log_weight)
    program = (
        "import sys; from statecodes.paths.table import PathTable; PathTable.load('table.npz'); "
        "print({'numba', 'networkx', 'scipy'} & set(sys.modules))"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path).strip() == b"set()"
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: path_table(open_space(2), "aproximate"), "Did you mean 'approximate'"),
        (lambda: path_table(nx.Graph()), "has no states"),
        (lambda: path_table("rooms.map"), "read_space"),
        (lambda: path_table(nx.empty_graph(10_001)), "limit is 10,000 states.*path_weights"),
        (lambda: path_weights(open_space(2)).neighbourhoods(0), "at least 1"),
    ],
)
def test_bad_requests_say_why(call, message):
    with pytest.raises(InputError, match=message):
        call()
