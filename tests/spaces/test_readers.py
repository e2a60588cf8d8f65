import json

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from statecodes import InputError, read_space
from statecodes.spaces.formats import FORMATS


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("spaces") / "space.txt"

    def read(text, encoding="utf-8", **options):
        path.write_bytes(text.encode(encoding))
        return read_space(path, **options)

    return read


def moves(graph):
    """One-way moves as "a>b", and two-way moves as "a-b"."""
    return {
        "-".join(sorted([str(i), str(j)])) if graph.has_edge(j, i) else f"{i}>{j}"
        for i, j in graph.edges
    }


CORRIDOR = {"1,1-1,2", "1,2-2,2"}
CHAIN, ONE_WAY = {"1-2", "2-3"}, {"1>2", "2>3"}
P_TABLE = {1: {0: [(1.0, 2, 0, False)]}, 2: {0: [(1.0, 3, 1, True), (0.0, 1, 0, False)]}, 3: {}}
SAMPLES = {
    "movingai": ("type octile\nheight 3\nwidth 4\nmap\n@@@@\nOSG@\nTT.@\n", CORRIDOR),
    "ascii": ("####\n#S #\n##G#\n", CORRIDOR),
    "mdp": ("3,4\nXXXX\nXS.X\nXXGX\n", CORRIDOR),
    "simple_rl": ("wwww\nwalw\nwwgw\n", CORRIDOR),
    "minigrid": ("WGWGWGWG\nWGVV  WG\nWGWGGGWG\n", CORRIDOR),
    "d4rl": ('[[1, 1, 1, 1],\n [1, "r", 0, 1],\n [1, 1, "g", 1]]\n', CORRIDOR),
    "frozenlake": ("SF\nHG\n", {"0,0-0,1", "0,1-1,1", "0,0>1,0", "1,1>1,0"}),
    "gymnasium": (json.dumps(P_TABLE, indent=1), ONE_WAY),
    "counted": ("A chain\n3 2\n1 2\n2 3\n1\n1 3\n0\n", CHAIN),
    "edges": ("source,target\ncafé,été\nété,Zoë\n", {"café-été", "Zoë-été"}),
    "transitions": ("state,action,next_state\n1,0,2\n2,0,3\n2,1,2\n1,0,2\n", ONE_WAY),
    "visits": ("episode,step,state\n0,0,1\n1,0,2\n0,1,2\n1,1,3\n", ONE_WAY),
    "matrix": (",1,2,3\n1,0.5,0.5,0\n2,0,0,1\n3,0,0,1\n", ONE_WAY),
    "gexf": ("\n".join(nx.generate_gexf(nx.DiGraph([(1, 2), (2, 3)]))), ONE_WAY),
    "gml": ("\n".join(nx.generate_gml(nx.DiGraph([(1, 2), (2, 3)]))), ONE_WAY),
    "node_link": (json.dumps(nx.node_link_data(nx.path_graph([1, 2, 3]), edges="links")), CHAIN),
    "pajek": ("*Vertices 3\n*Arcs\n1 2\n*Edges\n2 3\n", {"1>2", "2-3"}),
    "dimacs": ("c a chain\np sp 3 2\na 1 2 5\na 2 3 7\n", ONE_WAY),
    "graphml": ("\n".join(nx.generate_graphml(nx.DiGraph([(1, 2), (2, 3)]))), ONE_WAY),
}


@pytest.mark.parametrize("format", SAMPLES)
def test_each_format_is_detected_however_it_was_saved(read, format):
    text, expected = SAMPLES[format]
    assert moves(read(text, format=format)) == expected
    assert moves(read(text)) == expected
    assert moves(read("\n" + text.replace("\n", "  \r\n") + "\r\n", "utf-8-sig")) == expected
    assert moves(read(text.rstrip(), "utf-16")) == expected


@pytest.mark.parametrize("format", ["ascii", "mdp", "simple_rl", "minigrid", "d4rl"])
def test_maps_keep_their_marks(read, format):
    graph = read(SAMPLES[format][0])
    assert graph.graph == {"name": "space.txt", "shape": (3, 4), "start": "1,1", "goals": ["2,2"]}
    assert graph.nodes["1,2"] == {"row": 1, "col": 2, "pos": (2, -1)}


def test_movingai_has_no_goals_and_its_water_joins_only_water(read):
    graph = read("type octile\nheight 1\nwidth 4\nmap\nSGWW")
    assert moves(graph) == {"0,0-0,1", "0,2-0,3"}
    assert (graph.graph["start"], graph.graph["goals"]) == (None, [])


def test_diagonal_moves_cut_no_corner(read):
    text = "...\n..#\n"
    assert moves(read(text, neighbours=8)) - moves(read(text)) == {"0,0-1,1", "0,1-1,0"}


@pytest.mark.parametrize("text", [" # \n   \n # \n", ".#   \n..  \n.#.\n", "S# \n  G\n # "])
def test_spaces_at_the_edge_of_a_plain_map_are_cells(read, text):
    assert len(read(text)) == 7


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1,2\n2,3", CHAIN),
        ("1\t2\n2\t3", CHAIN),
        ("1;2\n2;3\n;\n", CHAIN),
        (" 1   2 # first\n 2   3", CHAIN),
        ("# A chain\n# FromNodeId\tToNodeId\n1\t2\n2\t3", CHAIN),
        ("1 2 {'weight': 1, 'x': 2}\n2 3 {}", CHAIN),
        ("1,2,0.5\n2,3,7", CHAIN),
        ("source target\n1 2\n2 3", CHAIN),
        ("départ,arrivée\n1,2\n2,3", CHAIN),
        ("My graph\n\nWeight,To,From\n1,2,1\n1,3,2", CHAIN),
        (",source,target\n0,1,2\n1,2,3", CHAIN),
        ("1,2\n2,1\n2,3\n3,3\n1,2", CHAIN),
        ("Source,Target,Type\n1,2,Directed\n2,3,Undirected", {"1>2", "2-3"}),
        ("source,target\nsource,sink", {"sink-source"}),
        ("a u\nu v", {"a-u", "u-v"}),
        ("u v\nv w", {"u-v", "v-w"}),
        ("a,b\nc,d\nd,e", {"a-b", "c-d", "d-e"}),
        ("town_a,town_b\nOslo,Bergen", {"Bergen-Oslo"}),
        ("room1,room2\nroom3,room4", {"room1-room2", "room3-room4"}),
        ('"Paris, TX",New York\nNew York,"6"" pipe"', {"New York-Paris, TX", '6" pipe-New York'}),
        ("cafe\u0301,a\ncafé,b", {"a-café", "b-café"}),
        ("0,0 0,1\n0,1 1,1", {"0,0-0,1", "0,1-1,1"}),
        ("(0, 0) (0, 1) {}", {"(0, 0)-(0, 1)"}),
        ("sep=;\n1;2\n2;3", CHAIN),
        ("1.0e+00 2.0e+00\n2.0e+00 3.0e+00", CHAIN),
        ("NA,EU\nEU,AS", {"EU-NA", "AS-EU"}),
        ("where,action,result\n1,1,2\n2,1,3\n3,1,nan", ONE_WAY),
        ("1,go up,2\n2,left,3", ONE_WAY),
        ("# s a s'\n1 0 2\n2 0 3", ONE_WAY),
        ("t,obs,action,reward,next_obs\n0,1,0,0,2.0\n1,2,0,1,3.0\n2,3,0,0,", ONE_WAY),
        ("state,action,next_state\n1,0,2\nstate,action,next_state\n2,0,3", ONE_WAY),
    ],
)
def test_lists_as_people_write_them(read, text, expected):
    assert moves(read(text)) == expected


def test_direction_can_be_stated(read):
    assert moves(read("1,2\n2,3", directed=True)) == ONE_WAY
    assert moves(read(SAMPLES["transitions"][0], directed=False)) == CHAIN
    assert moves(read("1,1,2\n2,1,3", format="transitions")) == ONE_WAY
    assert not read("state,action,next_state\na,0,b\nb,0,a").is_directed()


def test_numbered_states_come_in_their_order(read):
    assert list(read("10,9\n9,2")) == ["2", "9", "10"]
    assert list(read('{"10": {}, "9": {}}')) == [9, 10]


def test_graphml_keeps_labels_and_positions(read):
    graph = nx.Graph([("n0", "n1")])
    graph.add_nodes_from([("n0", {"label": "a", "x": 0, "y": 1}), ("n1", {"label": "b"})])
    found = read("\n".join(nx.generate_graphml(graph)))
    assert (moves(found), found.nodes["a"]["pos"]) == ({"a-b"}, (0, 1))


def test_objects_in_memory_are_read_and_left_alone():
    assert moves(read_space(P_TABLE)) == ONE_WAY
    assert moves(read_space([[[(np.float32(1), np.int64(1), 0, False)]], [[]]])) == {"0>1"}
    multigraph = nx.MultiGraph([(1, 2), (1, 2), (2, 2), (2, 3)])
    assert list(read_space(multigraph).edges) == [(1, 2), (2, 3)]
    assert (multigraph.size(), multigraph.graph) == (4, {})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" \n", "the file is empty"),
        ("####\n#..\n####", "line 2: the row has 3 cells, where the map is 4 wide"),
        ("#####\n#..#\n####", "line 1: the row has 5 cells"),
        ("\n####\n#.?#\n####", "line 3, column 3: unknown symbol '.'"),
        ("#####\n# x #\n#####", "line 2, column 3: unknown symbol 'x'"),
        ("###\n###", "has no states"),
        ("WGWG\nWGzz", "line 2, column 3: unknown symbol 'zz'"),
        ("type octile\nheight 2\nwidth 2\nmap\n..", "line 5: the map has 1 rows, .* says 2"),
        ("type octile\nheight 1\nwidth 3\nmap\n..", "line 5: the row has 2 cells"),
        ("type octile\nheight 1\nmap\n..", "line 3: 'height' and 'width' must precede"),
        ("type octile\nheight x\nwidth 2", "line 2: expected"),
        ("type octile\nheight 1\nwidth 2", "line 3: the file ends before"),
        ("3,2\nX.\n..", "the map has 2 rows"),
        ("[[1, 0], [1]]", "row 1 .* has 1 cells"),
        ("[[1, 0], [1, 7]]", "cell 1,1: unknown symbol '7'"),
        ("[[1, 0],\n[1, 0]", "line 2, column 7: not valid JSON"),
        ('{"0": {"0": [[1.0, 5, 0, false]]}}', r"P\[0\]\[0\]: next state 5 is not in P"),
        ('{"0": {"0": [[2, 0, 0, false]]}}', "2.0 is not a probability"),
        ('{"0": {"0": [1.0]}}', r"P\[0\]\[0\]: expected \(probability"),
        ('{"name": "taxi"}', r"P\[name\]: expected a dictionary or list"),
        ("chain\n3 3\n1 2\n2 3", "line 2: announces 3 edges, but 2 follow.*--format"),
        ("chain\n3 1\n1 2\n2 3", "announces 1 edges, but more follow"),
        ("chain\n3 2\n1 2\n2 4", "line 4: states are numbered from 1 to 3"),
        ("<graphml><graph>", "not valid GraphML .* line 1"),
        ("a,b\nb,c\nc\nc,d", "line 3, .* needs two states"),
        ("a,b\nb,c,d\nc,d", "line 2: has 3 fields"),
        ('a,b\nb,"c\nc,d', "line 2: a quotation mark is never closed"),
        ("1,2\n2,NaN", "line 2, .* 'NaN' stands where a state's number should"),
        ("1,2\n#REF!,3", "line 2, .* '#REF!' stands where"),
        ("state,action\n1,0\n2,1", "line 1: no column says where a move leads"),
        ("state,action,next_state\n1,0,\n2,1,", "no row has a next state"),
        ("source,target\n", "has a header but no rows"),
        ("0,1,0,1\n1,0,1,0\n0,1,0,1", "a matrix of 0 and 1"),
        ("1,1,2\n2,1,3", "--format edges or --format transitions"),
        ("a chain\n3 2\n1 2\n2 3", "--format counted or --format edges"),
        ("S G\nG S", "--format ascii or --format edges"),
        ("Von,Nach\nUlm,Bonn\nBonn,Kiel\nKiel,Ulm", "line 1: .* may be a header or a lone edge"),
        ("hello", "not a map or a list of edges.* The forms that are read"),
        pytest.param(("." * 2000 + "\n") * 1001, "more than 2,000,000 states", id="large map"),
        ("p sp 3000000 1\na 1 2 1", "more than 2,000,000 states"),
    ],
)
def test_bad_files_get_one_line_that_names_the_place(read, text, message):
    with pytest.raises(InputError, match=message) as error:
        read(text)
    assert "space.txt" in str(error.value)
    assert "\n" not in str(error.value)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("..", {"format": "moving-ai"}, "Did you mean 'movingai'"),
        ("..", {"neighbours": 6}, "must be one of 4, 8"),
        ("a,b", {"neighbours": 8}, "applies only to maps"),
    ],
)
def test_bad_options_are_refused(read, text, options, message):
    with pytest.raises(InputError, match=message):
        read(text, **options)


@settings(max_examples=400)
@given(st.sampled_from(list(SAMPLES)), st.none() | st.sampled_from(FORMATS), st.data())
def test_a_damaged_file_is_read_or_refused_but_never_crashes(read, written, stated, data):
    text = SAMPLES[written][0]
    first = data.draw(st.integers(0, len(text)))
    last = data.draw(st.integers(first, len(text)))
    damaged = text[:first] + data.draw(st.text('#.,; \n\t"01[]{}<a-', max_size=3)) + text[last:]
    try:
        assert len(read(damaged, format=stated)) > 0
    except InputError as error:
        assert "space.txt" in str(error)
        assert "\n" not in str(error)


@pytest.mark.parametrize(
    ("file", "states", "absorbing", "parts"),
    [
        ("room-32-32-4.map", 682, 0, 1),
        ("den312d.map", 2445, 0, 1),
        ("simplerl_hierarch_rooms.txt", 242, 0, 1),
        ("frozenlake_8x8.txt", 64, 10, 1),
        ("taxi_v4_P.json", 500, 0, 4),
        ("d4rl_large_maze.json", 46, 0, 1),
        ("minigrid_fourrooms_seed0.txt", 260, 0, 1),
    ],
)
def test_other_projects_files_read_with_no_option(published_maps, file, states, absorbing, parts):
    graph = read_space(published_maps / file)
    assert len(graph) == states
    assert sum(not graph.adj[state] for state in graph) == absorbing
    assert nx.number_connected_components(nx.Graph(graph)) == parts
