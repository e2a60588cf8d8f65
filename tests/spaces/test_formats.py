"""Each kind of file that was once misread, and random graphs through every format."""

import bz2
import gzip
import itertools
import json
import lzma
import zipfile

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from scipy import io, sparse

from statecodes import InputError, read_space
from statecodes.spaces.readers import load_space


def moves(space):
    return {(space.names[i], space.names[j]) for i, j in space.moves()}


def chain(*states):
    return set(itertools.pairwise(states))


def both_ways(pairs):
    return pairs | {(j, i) for i, j in pairs}


@pytest.fixture
def read(tmp_path):
    def read(text, name="space.txt", **options):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return load_space(tmp_path / name, **options)

    return read


def frame(graph):
    return pd.DataFrame(graph.to_directed().edges, columns=["state", "next_state"])


def packed(module):
    return lambda g, path: path.write_bytes(module.compress(frame(g).to_csv().encode()))


def zipped(graph, path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("folder/moves.csv", frame(graph).to_csv(sep=";"))


def dimacs(graph, path):
    arcs = [f"a {i} {j} 3\n" for i, j in graph.to_directed().edges]
    path.write_text(f"c roads\np sp {len(graph)} {len(arcs)}\n{''.join(arcs)}")


def visits(graph, path):
    """Each move is an episode of its own, and all of them are interleaved."""
    edges = list(enumerate(graph.to_directed().edges))
    rows = [(step, number, edge[step]) for step in (1, 0) for number, edge in edges]
    pd.DataFrame(rows, columns=["t", "run", "location"]).to_csv(path, sep="\t", index=False)


# The name of a file, its writer, and the number of its first state.
WRITERS = {
    "a.graphml": (nx.write_graphml, 1),
    "a.gexf": (nx.write_gexf, 1),
    "a.gml": (nx.write_gml, 1),
    "a.net": (nx.write_pajek, 1),
    "a.json": (lambda g, path: path.write_text(json.dumps(nx.node_link_data(g, edges="links"))), 1),
    "a.gr": (dimacs, 1),
    "a.mtx": (lambda g, path: io.mmwrite(path, nx.to_scipy_sparse_array(g)), 1),
    "a.npy": (lambda g, path: np.save(path, nx.to_numpy_array(g)), 0),
    "a.npz": (lambda g, path: sparse.save_npz(path, nx.to_scipy_sparse_array(g)), 0),
    "matrix.csv": (lambda g, path: nx.to_pandas_adjacency(g).to_csv(path), 1),
    "matrix.xlsx": (lambda g, path: nx.to_pandas_adjacency(g).to_excel(path), 1),
    "a.xlsx": (lambda g, path: frame(g).to_excel(path), 1),
    "a.parquet": (lambda g, path: frame(g).to_parquet(path), 1),
    "records.json": (lambda g, path: frame(g).to_json(path, orient="records"), 1),
    "a.csv.gz": (packed(gzip), 1),
    "a.csv.bz2": (packed(bz2), 1),
    "a.csv.xz": (packed(lzma), 1),
    "a.zip": (zipped, 1),
    "visits.tsv": (visits, 1),
    "a.edges": (lambda g, path: nx.write_edgelist(g.to_directed(), path), 1),
    "a.adjlist": (lambda g, path: nx.write_adjlist(g.to_directed(), path), 1),
    "space.npz": (lambda g, path: load_space(g).save(path), 1),
}


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=8)
@given(size=st.integers(3, 12), seed=st.integers(0, 999), directed=st.booleans())
def test_a_random_graph_is_read_back(tmp_path_factory, name, size, seed, directed):
    graph = nx.gnp_random_graph(size, 0.3, seed, directed)
    nx.add_path(graph, range(size))
    write, first = WRITERS[name]
    graph = nx.convert_node_labels_to_integers(graph, first)
    write(graph, path := tmp_path_factory.mktemp("graph") / name)
    space = load_space(path, directed=True if name in ("a.edges", "a.adjlist") else None)
    assert moves(space) == {(str(i), str(j)) for i, j in graph.to_directed().edges}
    assert len(space) == size


@settings(max_examples=10)
@given(st.integers(0, 999))
def test_a_random_map_is_read_back_from_text_and_pictures(tmp_path_factory, seed):
    folder = tmp_path_factory.mktemp("map")
    free = np.random.default_rng(seed).random((6, 7)) < 0.7
    grid = nx.grid_2d_graph(6, 7).subgraph(map(tuple, np.argwhere(free).tolist()))
    expected = both_ways({("{},{}".format(*i), "{},{}".format(*j)) for i, j in grid.edges})
    for name, gap in (("tight.txt", ""), ("spaced.txt", " "), ("cells.csv", ",")):
        (folder / name).write_text("\n".join(map(gap.join, np.where(free, ".", "#"))))
    for name in ("a.png", "a.pgm", "a.bmp"):
        Image.fromarray(np.where(free, 254, 205).astype(np.uint8)).save(folder / name)
    (folder / "ros.yaml").write_text("image: a.pgm\nresolution: 0.05\nfree_thresh: 0.25\n")
    for file in folder.iterdir():
        assert moves(load_space(file)) == expected, file.name


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("episode,step,state\n0,0,a\n0,1,b\n1,0,c\n1,1,a", {("a", "b"), ("c", "a")}),
        ("step,state\n0,a\n1,b\n0,c\n1,a", {("a", "b"), ("c", "a")}),
        ("time,room\n9:59,b\n10:01,c\n9:30,a", chain("a", "b", "c")),
        ("date,room\n13/2/2024,c\n1/2/2024,b\n2/1/2024,a", chain("a", "b", "c")),
        ('```\n// runs\n{"state": "a"}\n{"state": "b"}\n```', {("a", "b")}),
        ("run,state\n1,a\n1.0,b", {("a", "b")}),
        ("state,next_state\na,b\nEnd of log", {("a", "b")}),
        (
            "".join(f"0,{k}\t0,{k + 1}\n" for k in range(6)),
            both_ways(chain(*(f"0,{k}" for k in range(7)))),
        ),
        ("s,a,r,s2\n0,1,0,1", {("0", "1")}),
        ("a,b,weight\n1,2,1\n2,3,2", both_ways(chain("1", "2", "3"))),
        ("source,target,length\na,b,short", both_ways({("a", "b")})),
        ("state\na\nb\nb\nc", chain("a", "b", "c")),
        ("run,state\n1,a\n1,b\n1,\n1,c\n1,d", {("a", "b"), ("c", "d")}),
        (
            "t,state\n" + "".join(f"{t},s{t}\n" for t in (*range(8), 9)),
            chain(*(f"s{t}" for t in range(8))),
        ),
        ("t,state,done\n0,a,0\n1,b,1\n2,c,0\n3,a,0", {("a", "b"), ("c", "a")}),
        ("run,x,y\n1,0,0\n1,0,1.0", {("0,0", "0,1")}),
        ("x,y,action,next_x,next_y,next_action\n0,0,1,0,1,2", {("0,0", "0,1")}),
        ("obs,state,action,next_state\ndark,a,go,b", {("a", "b")}),
        ("from,to,probability\na,b,1\na,c,0\nb,c,1", chain("a", "b", "c")),
        ("from,to,count\na,b,4\na,c,0\nb,c,2", both_ways(chain("a", "b", "c"))),
        ("start,end,from,to\n08:00,08:05,a,b", both_ways({("a", "b")})),
        ("start_time,end_time,start_station,end_station\n1,2,a,b", both_ways({("a", "b")})),
        ('"from" "to"\n"1" "a" "b"\n"2" "b" "c"', both_ways(chain("a", "b", "c"))),
        ('"","V1","V2"\n"1",7,8\n"2",8,9', both_ways(chain("7", "8", "9"))),
        ("V1,V2\nV2,V3", both_ways(chain("V1", "V2", "V3"))),
        ("a,#b\n#b,c", both_ways(chain("a", "#b", "c"))),
        ("1 2\n#2 9\n2 3\n#drawn today", both_ways(chain("1", "2", "3"))),
        ("a -> b\nb -- c", {("a", "b"), ("b", "c"), ("c", "b")}),
        ("source,target\na,b\nTotal,1", both_ways({("a", "b")})),
        ("0.5,0.5,0\n0,0.5,0.5\n0,0,1", chain("0", "1", "2")),
        ("a;b\n0;1\n0,5;0,5", both_ways({("a", "b")})),
        ("state,b,c\na,3,\nb,0,5", chain("a", "b", "c")),
    ],
)
def test_tables_are_recognised_by_their_names_or_their_form(read, text, expected):
    assert moves(read(text)) == expected


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("state,cluster\na,0\nb,1", {}, "no column says where a move leads.*--from and --to"),
        ("Name,Alter\nAda,31\nBen,45\nCy,31", {}, "no column says|numbers and the other text"),
        ("wind air\n" + "".join(f"{k}.5 {k}.25\n" for k in range(6)), {}, "measurements"),
        ("".join(f"{t},{t * 7 % 5}\n" for t in range(30)), {}, "the first counts the rows"),
        ("4 3\n0 1\n1 2\n2 3", {}, "line 1: may give the numbers of states and edges"),
        ("a b c d\nb e\nc f\nd g", {}, "--format adjlist"),
        ("x,next_x\n0.11,0.12\n0.12,0.17\n0.17,0.19", {}, "statecodes learn"),
        ("t,mouse,room\n1,m,a\n2,n,b\n3,m,b\n4,n,c", {}, "--episode mouse"),
        ("run,t,state\n1,0,a\n1,1,b\n1,1,c\n1,0,d", {}, "line 5, column 't': the time is the same"),
        (
            "from_id,to_id,from_name,to_name\n1,2,a,b",
            {"columns": {"from": "x", "to": "y"}},
            "no column 'x'",
        ),
        ("start_bay,end_bay,start_zone,end_zone\n1,2,a,b", {}, "several pairs of columns"),
        ("0.5,0.5,0\n0,0.5,0.5\n0,0,1", {"format": "edges"}, "format matrix, not edges"),
        ("episode,state\n0,a\n0,b", {"format": "edges"}, "one state a row"),
        ("*Vertices 2\n*Edges\n1 2", {"format": "edges"}, "format pajek, not edges"),
        ("date,room\n1/2/2024,b\n2/1/2024,a\n1/1/2024,c", {}, "the day or the month"),
        ("t,state\n1,a\nsoon,b", {}, "line 3, column 't': 'soon' is not a number"),
        ("x,y\n0,0\n0,1\n1,1", {}, "no column says where a move leads"),
        ("0.5,0.2\n0.5,0.8", {}, "Transpose it"),
        (",a,b,c\na,0,1,0\nb,0.5,0,0.5\nc,0.5,0.2,0", {}, "row 'c'.*sum to 0.7"),
        ("1,2,3,4\n4,3,2,1\n1,1,1,1\n2,2,2,2", {}, "--format matrix"),
        ("from,to,count\na,b,-2", {}, "line 2: the count -2 is negative"),
        ("from,to,cost\na,b,1\nb,c,free", {}, "line 3, column 'cost': 'free' is not a number"),
        ("from,to,cost\na,b,1\nb,c,", {}, "line 3: the cost is missing"),
        ("state,action,next_state,probability\na,x,b,0.5", {}, "line 2: .*sum to 0.5"),
        (
            "state,action,next_state\na,x,b\nb,,a",
            {},
            "line 3, column 'action': .* is missing",
        ),
        ("version 1\n0\ta.map\t9\t9\t1\t2\t7\t3\t6.5", {}, "a MovingAI .scen file"),
        ("digraph g {\n a -> b;\n}", {}, "Graphviz"),
        ("p sp 3 2\na 1 2 5", {}, "announces 2 edges, but 1 follow"),
        ("image: gone.pgm\nresolution: 1", {}, "gone.pgm, which does not exist"),
        ("#.#", {"cost": "length"}, "--terrain"),
    ],
)
def test_what_could_be_misread_is_refused(read, text, options, message):
    with pytest.raises(InputError, match=message):
        read(text, **options)


def test_columns_can_be_named_or_numbered(read):
    text = "who,when,where\nm,2,b\nn,1,c\nm,1,a\nn,2,a"
    for names in (("where", "who", "when"), (3, 1, 2)):
        columns = dict(zip(("state", "episode", "time"), names, strict=True))
        assert moves(read(text, columns=columns)) == {("a", "b"), ("c", "a")}


def test_plain_names_are_used_and_a_bare_weight_is_not(read):
    text = "source,target,weight,length\na,b,3,2.5\nb,c,1,4"
    space = read(text)
    assert (space.weights, space.costs.tolist()) == (None, [2.5, 2.5, 4, 4])
    assert space.facts["columns"]["cost"] == ["length"]
    assert "--weight weight or --cost weight" in space.notes[0]
    assert read(text, weight="weight").step_probabilities.tolist() == [1, 0.75, 0.25, 1]
    assert read(text, cost="weight").costs.tolist() == [3, 3, 1, 1]
    assert read(text, unweighted=True).costs is None
    assert read("a b {'cost': 2}\nb c {'cost': np.float64(5.0)}").costs.tolist() == [2, 2, 5, 5]
    with pytest.warns(UserWarning, match="Left out the edge attribute 'weight'"):
        read_space(nx.karate_club_graph())


def test_numbers_in_either_notation_and_labels_that_look_alike(read):
    space = read("from;to;count;cost\nHall;den;1.200;2,5\nden;hall;4;1.500")
    assert (sorted(set(space.weights)), sorted(set(space.costs))) == ([4, 1200], [2.5, 1500])
    assert "'Hall' and 'hall' as different states" in " ".join(space.notes)


def test_a_matrix_has_one_notation(read):
    space = read(";a;b\na;0;1,500\nb;2,5;0", cost="entries")
    assert space.costs.tolist() == [1.5, 2.5] and "decimal marks" in space.notes[0]
    unclear = ";a;b\na;0;1.500\nb;2;0"
    assert read(unclear, cost="entries", decimal="comma").costs.tolist() == [1500, 2]
    with pytest.raises(InputError, match=r"line 2: '1\.500' could have a decimal mark"):
        read(unclear, cost="entries")


def test_a_reward_on_an_episodes_last_row_is_kept(read):
    log = "episode,state,action,reward,terminated\n0,a,1,0,False\n0,b,1,5,True\n1,a,0,0,False"
    table = read(log).outcomes
    assert (table.reward.tolist(), table.terminated.tolist()) == ([0, 5], [False, True])


def test_maps_have_costs(read):
    space = read("S~\n..", terrain={"~": 9}, neighbours=8)
    assert space.costs[space.indptr[0] : space.indptr[1]] == pytest.approx([9, 1, 2**0.5])
    assert read("..\n..", neighbours=8, unweighted=True).costs is None


def test_minigrid_doors_and_margins(read):
    space = read("\n".join([" " * 16, "  WGWGWGWGWG", "  WG>>LYGGWG", "  WGWGWGWGWG"]))
    assert (space.names, moves(space)) == (["2,2", "2,4"], set())
    assert "locked door at 2,3" in space.notes[1]


def test_nested_and_mixed_graphml(read):
    space = read(
        '<graphml><key id="p" for="node" attr.name="p" attr.type="vector_float"/>'
        '<graph edgedefault="undirected"><node id="a"/><node id="room"><graph>'
        '<node id="b"/><node id="c"/><edge source="b" target="c"/></graph></node>'
        '<edge source="a" target="b" directed="true"/></graph></graphml>'
    )
    assert (len(space), moves(space)) == (3, {("a", "b"), ("b", "c"), ("c", "b")})


def test_arrays_of_actions_and_rewards():
    T = np.random.default_rng(0).dirichlet(np.ones(3), (3, 2))
    R = np.arange(6.0).reshape(3, 2)
    for source in ((T, R), (T.swapaxes(0, 1), R), ([sparse.csr_array(T[:, a]) for a in (0, 1)], R)):
        table = load_space(source).outcomes
        assert table.probability == pytest.approx(T.ravel())
        assert table.reward.tolist() == np.repeat(R, 3).tolist()


@pytest.mark.parametrize(
    ("file", "states", "n_moves"),
    [
        ("graphs/football.gml", 115, 2 * 613),
        ("graphs/polbooks.gml", 105, 2 * 441),
        ("graphs/ninetriangles.net", 27, 2 * 39),
        ("graphs/soc-dolphins.mtx", 62, 2 * 159),
        ("graphs/schapiro.txt", 15, 2 * 30),
        ("graphs/solway4.txt", 27, 2 * 39),
        ("graphs/monday.csv", 5, 16),
        ("graphs/supermarket_transition_matrix.csv", 5, 16),
        ("maps/den520d.map", 28_178, 108_956),
    ],
)
def test_other_projects_graphs_read_with_no_option(published_data, file, states, n_moves):
    space = load_space(published_data / file)
    assert (len(space), len(space.indices)) == (states, n_moves)
