"""Graphs, arrays and pictures mean here what they mean to the programs that own their formats."""

import itertools
import json
from io import StringIO

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy import io, sparse
from scipy.sparse import csgraph

from statecodes import InputError
from statecodes.spaces.files import files_read
from statecodes.spaces.readers import load_space

AXES = "state", "action", "next_state"


def numbers(space, field="costs"):
    values = getattr(space, field)
    pairs = [space.names[i] + space.names[j] for i, j in space.moves()]
    return dict(zip(pairs, [1] * len(pairs) if values is None else values.tolist(), strict=True))


@pytest.fixture
def read(tmp_path):
    def read(text, name="space.txt", **options):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return load_space(tmp_path / name, **options)

    return read


def problem(seed, states, actions):
    rng = np.random.default_rng(seed)
    T = rng.dirichlet(np.ones(states), (states, actions))
    return T, rng.integers(-1, 3, T.shape).astype(float)


def assert_holds(space, T, R):
    table = space.outcomes
    where = table.state, table.action, table.next_state
    assert len(table) == T.size and table.probability == pytest.approx(T[where])
    assert table.reward == pytest.approx(R[where[: R.ndim]])


@given(st.integers(0, 99), st.integers(2, 4), st.integers(1, 4), st.permutations(range(3)))
def test_stated_axes_are_heeded_in_any_order(seed, states, actions, order):
    T, R = problem(seed, states, actions)
    axes = ",".join(AXES[axis] for axis in order)
    assert_holds(load_space((T.transpose(order), R.transpose(order)), axes=axes), T, R)
    for rewards in (R[:, :, 0], R[:, 0, 0]):
        assert_holds(load_space((T.transpose(order), rewards), axes=axes), T, rewards)


def test_the_toolboxes_orders_are_found_and_a_cube_is_not_guessed(tmp_path, cli):
    T, R = problem(0, 4, 2)
    lists = [[sparse.csr_matrix(each[:, a]) for a in (0, 1)] for each in (T, R)]
    cells = [np.fromiter(each, object) for each in lists]
    assert_holds(load_space(tuple(lists)), T, R)
    assert len(load_space(lists[0]).outcomes) == T.size
    for P, rewards in ((T.swapaxes(1, 2), R.swapaxes(1, 2)), cells):
        io.savemat(tmp_path / "a.mat", {"P": P, "R": rewards, "discount": 0.5})
        assert_holds(space := load_space(tmp_path / "a.mat"), T, R)
        assert "Left out the arrays discount." in space.notes
    T, R = problem(0, 3, 3)
    assert_holds(load_space((T.swapaxes(1, 2), R[:, :, 0])), T, R[:, :, 0])
    np.savez(tmp_path / "a.npz", P=T.swapaxes(0, 1), R=R[:, :, 0])
    solve = "solve", tmp_path / "a.npz", "--out", tmp_path
    assert "or T[action, state, next_state]. Say which" in cli(*solve)[1]
    assert "in some order, not 'a,s'" in cli(*solve, "--axes", "a,s")[1]
    assert cli(*solve, "--axes", "action,state,next_state")[0] == 0


def test_large_sparse_problems_stay_sparse():
    ring = sparse.eye_array(70_000, k=1) + sparse.eye_array(70_000, k=-69_999)
    table = load_space(([ring, ring.T], [ring * 3, ring * 0])).outcomes
    assert (len(table), table.reward.sum()) == (140_000, 210_000)


def test_a_matrix_may_run_from_columns_to_rows():
    space = load_space(np.array([[0, 0, 0], [2, 0, 0], [0, 3, 0]]), axes="next_state,state")
    assert numbers(space, "weights") == {"01": 2, "12": 3}


@given(st.integers(0, 99))
def test_masked_entries_are_no_moves(seed):
    rng = np.random.default_rng(seed)
    costs = np.ma.array(
        rng.integers(0, 4, (4, 4)), mask=(rng.random((4, 4)) < 0.4) | np.eye(4, dtype=bool)
    )
    edges = csgraph.csgraph_from_masked(costs).tocoo()
    expected = {f"{i}{j}": x for i, j, x in zip(*edges.coords, edges.data, strict=True)}
    for source in (costs, list(costs)):
        assert numbers(load_space(source, cost="entries")) == expected
    counts = load_space(costs, weight="entries", min_count=1)
    assert numbers(counts).keys() == {pair for pair in expected if expected[pair]}


def test_masked_outcomes_are_none():
    T = np.ma.masked_equal([[[9, 1]], [[9, 1]]], 9)
    assert numbers(load_space(T)) == {"01": 1}


@pytest.mark.parametrize("namespace", ["http://gexf.net/1.3", "http://www.gexf.net/1.3", ""])
def test_gexf_has_defaults_mixed_edges_and_any_namespace(read, namespace):
    text = (
        f'<gexf xmlns="{namespace}"><graph defaultedgetype="undirected" mode="dynamic" start="a">'
        '<attributes class="edge"><attribute id="c" title="cost" type="float"><default>4</default>'
        '</attribute><attribute id="t" title="tags" type="liststring"/></attributes>'
        '<nodes><node id="a"/><node id="b" label="hall"/><node id="c" label="den"/></nodes><edges>'
        '<edge id="7" source="a" target="b" weight="6"><attvalues><attvalue for="c" value="2"/>'
        '<attvalue for="t" value="[x]"/></attvalues></edge><edge id="7" source="a" target="b"/>'
        '<edge source="b" target="c" type="directed"/></edges></graph></gexf>'
    )
    space = read(text, weight="weight")
    assert numbers(space, "weights") == {"ab": 7, "ba": 7, "bc": 1} and space.start is None
    assert numbers(read(text)) == {"ab": 2, "ba": 2, "bc": 4}
    assert "'tags'" in " ".join(space.notes) and space.facts["unused"] == ["label"]


def test_parallel_edges_that_share_an_id_all_count(read):
    edges = [f'<edge id="e" source="a" target="b"><data key="d">{x}</data></edge>' for x in (3, 8)]
    graphml = (
        '<graphml><key id="d" attr.name="distance" attr.type="int"><default>6</default></key>'
        f'<graph edgedefault="directed"><node id="a"/><node id="b"/>{"".join(edges)}'
        '<edge source="b" target="a"/></graph></graphml>'
    )
    assert numbers(read(graphml)) == {"ab": 3, "ba": 6}
    links = [{"source": "a", "target": "b", "key": 0, "cost": cost} for cost in (3, 8)]
    data = {"directed": True, "nodes": [{"id": "a"}, {"id": "b"}], "links": links}
    assert numbers(read(json.dumps(data))) == {"ab": 3}


@pytest.mark.parametrize("number", ["3e-07", "4E+3", "12e2", "1.5e-3"])
def test_gml_numbers_have_exponents(read, number):
    nodes = 'node [ id 0 label "1e5" ] node [ id 1 label "b" ]'
    space = read(f"graph [ directed 1 {nodes} edge [ source 0 target 1 cost {number} ] ]")
    assert numbers(space) == {"1e5b": float(number)}


def test_pajek_without_a_count_and_with_two_modes(read):
    assert numbers(read('*Vertices\n1 "a"\n2 "b"\n3 "c"\n*Arcs\n3 1')).keys() == {"ca"}
    assert numbers(read("*Vertices 3 1\n*Matrix\n0 1")).keys() == {"13", "31"}


def test_every_attribute_is_used_or_named(cli, tmp_path):
    graph = nx.DiGraph()
    graph.add_edge("a", "b", cost=2, length=9, oneway=False, action="go")
    graph.add_edge("b", "c", cost=3)
    graph.add_node("a", floor=2)
    nx.write_graphml(graph, tmp_path / "a.graphml")
    output = cli("solve", tmp_path / "a.graphml", "--goal", "c", "--out", tmp_path)[1]
    assert "Left out the edge attributes 'action', 'length', 'oneway'." in output
    assert "floor" in output.splitlines()[0]


def street_file(format, streets, directed):
    """Write the edges' ends in the order given, which an undirected graph of networkx forgets."""
    graph = nx.MultiDiGraph()
    graph.add_nodes_from("abcd")
    graph.add_edges_from(streets)
    if format == "json":
        return json.dumps(nx.node_link_data(graph, edges="links") | {"directed": directed})
    text = "\n".join(getattr(nx, f"generate_{format}")(graph))
    if directed:
        return text
    return text.replace('="directed"', '="undirected"').replace("directed 1", "directed 0")


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("format", ["graphml", "gexf", "gml", "json", "networkx", "csv"])
@pytest.mark.parametrize(
    ("key", "values", "costs"),
    [
        ("oneway", ("yes", "no", "-1"), (1, 2, 3)),
        ("reverse_cost", (-1, 2, 3), (1, 2, -1)),
    ],
)
def test_every_source_heeds_an_edges_stated_ways(read, format, directed, key, values, costs):
    rows = list(zip("bcd", "abc", values, costs, strict=True))
    streets = [(i, j, {key: value, "cost": cost}) for i, j, value, cost in rows]

    def space(**options):
        if format == "networkx":
            return load_space(nx.DiGraph(streets), **options)
        if format == "csv":
            lines = [f"source,target,{key},cost", *(",".join(map(str, row)) for row in rows)]
            return read("\n".join(lines), **options)
        return read(street_file(format, streets, directed), **options)

    assert numbers(space()) == {"ba": 1, "cb": 2, "bc": 2, "cd": 3}
    assert numbers(space(unweighted=True)) == {"ba": 1, "cb": 1, "bc": 1, "cd": 1}
    assert numbers(space(directed=False)).keys() == {"ab", "ba", "bc", "cb", "cd", "dc"}


def test_a_street_that_is_listed_both_ways_keeps_each_ways_cost():
    graph = nx.MultiDiGraph()
    graph.add_edge("a", "b", oneway=False, cost=1)
    graph.add_edge("b", "a", oneway=False, cost=5)
    graph.add_edge("b", "c", oneway="reversible", cost=2)
    assert numbers(space := load_space(graph)) == {"ab": 1, "ba": 5, "bc": 2}
    assert "odd_oneway" in [note.kind for note in space.notes]
    assert "attribute 'oneway'" in load_space(nx.Graph(graph)).notes[-1]


def test_another_cost_is_not_mixed_with_the_reverse_cost(read):
    text = "source,target,km,cost,reverse_cost\na,b,7,-1,60\nb,c,8,50,70"
    graph = nx.from_pandas_edgelist(
        pd.read_csv(StringIO(text)), create_using=nx.DiGraph, edge_attr=True
    )
    for space in (read(text, cost="km"), load_space(graph, cost="km")):
        assert numbers(space) == {"ba": 7, "bc": 8, "cb": 8}


@pytest.mark.parametrize(
    ("text", "file", "name"),
    [
        ("# a model\nvalues: cost\nstates: a b\nT: * identity", "m.txt", "Cassandra"),
        ("2 2\n0 1 1\n1 0 1", "m.tra", "PRISM"),
        ("mdp\n\nmodule robot\n x : [0..2];", "m.nm", "PRISM"),
        ("\n".join(nx.generate_multiline_adjlist(nx.grid_2d_graph(2, 2))), "g.txt", "multi-line"),
        ("DL n=2\ndata:\n0 1\n1 0", "g.txt", "UCINET"),
        ("2 1\n2\n1", "g.metis", "METIS"),
        ('<?xml version="1.0"?><osm><node id="1"/></osm>', "g.xml", "OpenStreetMap"),
        (json.dumps(nx.cytoscape_data(nx.path_graph(2))), "g.json", "Cytoscape"),
    ],
)
def test_other_formats_are_refused_by_name(read, text, file, name):
    with pytest.raises(InputError, match=f"{name}.*which is not read"):
        read(text, file)


def test_ros_modes_and_the_files_of_a_map(read, tmp_path):
    Image.fromarray(np.array([[0, 0, 254, 254]], np.uint8)).save(tmp_path / "floor.png")
    settings = "image: floor.png\nresolution: 1\nmode: "
    for case, (mode, free) in itertools.product(
        (str.lower, str.upper), {"raw": ["0,0", "0,1"], "scale": ["0,2", "0,3"]}.items()
    ):
        assert read(settings + case(mode)).names == free
    with pytest.raises(InputError, match="the mode 'binary'"):
        read(settings + "binary")
    assert files_read(tmp_path / "space.txt") == [tmp_path / "space.txt", tmp_path / "floor.png"]
    for alone in (tmp_path / "floor.png", tmp_path / "absent", tmp_path):
        assert files_read(alone) == [alone]


def test_a_command_says_which_number_it_took_for_the_row(cli, tmp_path):
    (tmp_path / "a.txt").write_text("S..\n...\n")
    output = cli("plan", tmp_path / "a.txt", "--goal", "1,2", "--out", tmp_path)[1]
    assert "goal in row 1, column 2" in output
