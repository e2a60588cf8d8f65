import csv
from itertools import pairwise

import pytest
from tutorials import run_tutorial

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


def test_several_goals_make_a_tour(plan, tmp_path):
    assert plan("--goal", "0,6", "--goal", "3,0")[1].splitlines()[2].startswith("tour:")
    assert {(0, 6), (3, 0)} <= set(cells_walked(tmp_path / "out"))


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
    output, names = run_tutorial("routes.md", tmp_path, cli)
    assert output.count("Wrote") == 4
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
