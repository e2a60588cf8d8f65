import csv
import json
import subprocess
import sys
from itertools import pairwise

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from PIL import Image
from tutorials import run_tutorial

from statecodes import read_space
from statecodes.spaces.generators import room_map

ROOMS = "S..#...\n...#...\n.......\n...#..G\n#######\n..#####\n"


@pytest.fixture
def plan(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rooms.txt").write_text(ROOMS)
    return lambda *arguments: cli("plan", "rooms.txt", "--out", "out", *arguments)


def cells_walked(folder):
    with (folder / "route.csv").open() as file:
        cells = [(int(row["row"]), int(row["col"])) for row in csv.DictReader(file)]
    assert all(abs(r - s) + abs(c - d) == 1 for (r, c), (s, d) in pairwise(cells))
    assert (folder / "route.png").read_bytes().startswith(b"\x89PNG")
    return cells


@pytest.mark.parametrize("planner", ["two-level", "corridor"])
def test_a_route_joins_the_marked_start_and_goal(plan, tmp_path, planner):
    status, output = plan("--planner", planner)
    cells = cells_walked(tmp_path / "out")
    assert (status, cells[0], cells[-1], len(cells)) == (0, (0, 0), (3, 6), 10)
    assert "without clusters: length 9" in output
    assert "has no excess cost" in output


def test_the_default_is_the_cheapest_order_and_the_papers_tour_shows_its_excess(cli, tmp_path):
    (tmp_path / "line.csv").write_text("from,to,cost\na,b,2\nb,c,3\nc,d,1\nd,e,1\ne,f,20\n")
    task = tmp_path / "line.csv", "--start", "c", "--goal", "d", "a", "f", "--out", tmp_path
    output = cli("plan", *task)[1]
    assert "start 'c'; goal 'd'; goal 'a'; goal 'f'." in output
    assert "shortest: length 7, cost 32, which is the least." in output
    assert "".join(pd.read_csv(tmp_path / "route.csv").state) == "cbabcdef"
    (tmp_path / "p.csv").write_text("state,cluster\n" + "".join(f"{s},{s}\n" for s in "abcdef"))
    assert "cost 32," in cli("plan", *task, "--partition", tmp_path / "p.csv")[1]
    output = cli("plan", *task, "--partition", tmp_path / "p.csv", "--planner", "tour")[1]
    assert "The route of tour has an excess cost of 17 (53.1%)." in output


def test_many_goals_are_said_to_have_a_heuristics_order(plan, tmp_path):
    goals = [f"{row},{col}" for row in range(4) for col in (1, 2, 4, 5)]
    output = plan("--goal", *goals)[1]
    assert "Warning: The order of the 16 goals comes from a heuristic" in output
    assert "is the least" not in output
    assert json.loads((tmp_path / "out/summary.json").read_text())["least_cost"] is None


def test_the_default_loads_neither_the_clustering_nor_the_compiler(tmp_path):
    (tmp_path / "ring.csv").write_text(
        "from,to\n" + "".join(f"{n},{(n + 1) % 500}\n" for n in range(500))
    )
    program = (
        "import sys; from statecodes.cli.main import app;"
        "app('plan ring.csv --start 0 --goal 498 7 --out out'.split(), standalone_mode=False);"
        "assert not {'numba', 'statecodes.clustering.clusterer'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
    assert len(pd.read_csv(tmp_path / "out/route.csv")) == 12


def test_a_robot_gets_metres_its_clearance_and_the_rooms(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pixels = np.full((20, 41), 254, np.uint8)
    pixels[:, 20] = 0
    pixels[2:7, 20] = pixels[17:19, 20] = 254  # doors 0.5 m and 0.2 m wide
    Image.fromarray(pixels).save("lab.pgm")
    (tmp_path / "lab.yaml").write_text("image: lab.pgm\nresolution: 0.1\norigin: [-2, -1, 0]\n")
    task = "lab.yaml", "--start-at", "-1.04,-0.74", "--goal-at", "1.04,-0.74", "--out", "trip"
    output = cli("plan", *task)[1]
    assert "start in row 17, column 9 (x -1.05 m, y -0.75 m)" in output
    assert "cost 2.1 m" in output
    assert "cost 4.7 m" in cli("plan", *task, "--radius", "0.25")[1]
    route = pd.read_csv("trip/route.csv")
    assert route[["x", "y", "cost"]].iloc[-1].tolist() == [1.05, -0.75, 4.7]
    assert route.y[route.col == 20].tolist() == [0.55]
    assert (
        "with a radius of 0.251"
        in cli("plan", *task[:2], "-1,0", "--goal-at", "1,0", *task[5:], "--radius", "0.251")[1]
    )

    assert cli("cluster", "lab.yaml", "--out", "rooms")[0] == 0
    cells, labels = pd.read_csv("rooms/partition.csv"), np.array(Image.open("rooms/rooms.png"))
    assert ((labels == 0) == (pixels == 0)).all()
    assert (labels[cells.row, cells.col] == cells.cluster + 1).all()
    doors = pd.read_csv("rooms/doors.csv")
    doors = doors[abs(doors.x - 0.05) < 0.1]
    assert doors[["width", "y"]].to_numpy().tolist() == [[0.2, -0.8], [0.5, 0.55]]


def test_exploring_covers_both_rooms(plan, tmp_path):
    assert plan("--planner", "explore")[0] == 0
    assert len(set(cells_walked(tmp_path / "out"))) == 25


def test_a_route_may_be_empty(plan, tmp_path):
    assert plan("--planner", "corridor", "--goal", "0,0")[0] == 0
    assert cells_walked(tmp_path / "out") == [(0, 0)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--goal", "5,0"], "No route leads from '0,0' to '5,0'."),
        (["--goal", "0,3"], "is a wall"),
        (["--planner", "clim"], "Did you mean 'climb'?"),
        (["--planner", "climb", "--goal", "0,1", "--goal", "0,2"], "takes one goal, not 2"),
        (["--partition", "p.csv", "--model", "goal"], "leave out --model"),
        (["--goal-at", "1;2"], "takes two numbers X,Y"),
        (["--goal-at", "nan,2"], "two finite numbers"),
        (["--goal-at", "3,0"], "not on free ground"),
        (["--start", "0,0", "--start-at", "0,0"], "not both"),
        (["--radius", "1"], "The start '0,0' is nearer to a wall"),
        (["--partition", "p.csv"], "p.csv: no such file"),
        (["--out", "rooms.txt"], "is a file"),
    ],
)
def test_a_request_that_cannot_be_met_gets_one_line(plan, tmp_path, arguments, message):
    status, output = plan(*arguments)
    assert status == 1
    assert message in output
    assert "\n" not in output.strip()
    assert not (tmp_path / "out").exists()


def test_the_tutorial_runs_as_printed(tmp_path, cli):
    output, names = run_tutorial("guides/routes.md", tmp_path, cli)
    assert output.count("Wrote") == 6
    assert names["route"].states[-1] == "4,12"
    assert cells_walked(tmp_path / "trip")[-1] == (4, 12)


def test_a_file_of_queries_is_run_against_its_lengths(cli, tmp_path):
    (tmp_path / "a.map").write_text("type octile\nheight 2\nwidth 3\nmap\n...\n..@\n")
    queries = (
        "version 1\n0\tmaps/a.map\t3\t2\t0\t1\t2\t0\t2.41421\n0\tmaps/a.map\t3\t2\t0\t0\t1\t0\t7\n"
    )
    (tmp_path / "a.scen").write_text(queries)
    status, output = cli("plan", tmp_path / "a.scen", "--out", tmp_path / "out")
    assert status == 0
    assert "A* found the file's length in 1," in output
    assert "Warning: The least cost differs from the file's in 1 of the queries" in output
    (tmp_path / "a.scen").write_text(queries.replace("2\t0\t2.4", "2\t1\t2.4"))
    assert (
        "line 2: a.map: cell 1,2 is a wall"
        in cli("plan", tmp_path / "a.scen", "--out", tmp_path)[1]
    )


def test_flat_search_has_the_published_optimal_lengths(cli, published_maps, tmp_path):
    output = cli("plan", published_maps / "arena.map.scen", "--out", tmp_path)[1]
    assert "Ran 160 queries with eight neighbours. A* found the file's length in 160," in output


@pytest.mark.parametrize(("pays", "planner"), [(True, "shortest"), (False, "two_level")])
def test_queries_use_clusters_that_pay_or_are_asked_for(cli, tmp_path, monkeypatch, pays, planner):
    graph = room_map(4, 4, seed=0, sides=(7, 7), extra_doors=0)
    cells = {(node["row"], node["col"]) for node in graph.nodes.values()}
    rows = ["".join(".@"[(row, col) not in cells] for col in range(33)) for row in range(33)]
    (tmp_path / "a.map").write_text("type octile\nheight 33\nwidth 33\nmap\n" + "\n".join(rows))
    roads = read_space(tmp_path / "a.map", neighbours=8)
    least = nx.single_source_dijkstra_path_length(roads, "1,1", weight="cost")
    lines = [f"0 a.map 33 33 1 1 {x} 31 {least[f'31,{x}']:.5f}\n" for x in range(1, 32, 2)]
    (tmp_path / "a.scen").write_text("".join(lines))
    for limit in ("_STARTING", "_CLUSTERING") * pays:
        monkeypatch.setattr(f"statecodes.commands.routes.queries.{limit}", 0)
    assert cli("plan", tmp_path / "a.scen", "--planner", planner, "--out", tmp_path)[0] == 0
    assert json.loads((tmp_path / "summary.json").read_text())["clustered"]
    table = pd.read_csv(tmp_path / "queries.csv")
    assert table.cost.tolist() == pytest.approx(table.stated_cost.tolist())
