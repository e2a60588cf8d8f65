"""What a source declares, files of arrays, bare sequences, and columns that shape an edge."""

import io
import pickle
import sqlite3

import numpy as np
import pandas as pd
import pytest

from statecodes import InputError, load_space, read_space
from statecodes.logs.sensors import read_sensor_log
from statecodes.tables.table import read_table

IDS = [2**60 + k for k in (1, 2, 3)]
rng = np.random.default_rng(0)
EPISODES = [
    {
        "observations": rng.normal(size=(n + 1, 2)),
        "actions": rng.integers(2, size=n),
        "rewards": rng.normal(size=n),
        "terminations": (np.arange(n) == n - 1) & (n % 2 == 0),
        "truncations": (np.arange(n) == n - 1) & (n % 2 == 1),
    }
    for n in range(3, 15)
]


def joined(key, part=slice(None)):
    return np.concatenate([episode[key][part] for episode in EPISODES])


def minari(path):
    with pytest.importorskip("h5py").File(path, "w") as file:
        for number, episode in enumerate(EPISODES):
            for key, values in (episode | {"infos/height": episode["rewards"] * 2}).items():
                file[f"episode_{number}/{key}"] = values


def d4rl(path):
    with pytest.importorskip("h5py").File(path, "w") as file:
        file["observations"] = joined("observations", slice(-1))
        file["next_observations"] = joined("observations", slice(1, None))
        file["actions"], file["rewards"] = joined("actions"), joined("rewards")
        file["terminals"], file["timeouts"] = joined("terminations"), joined("truncations")
        file["infos/qpos"], file["metadata/weights"] = joined("rewards"), np.ones((256, 2))


def imitation(path):
    np.savez(
        path,
        obs=joined("observations"),
        acts=joined("actions"),
        rews=joined("rewards"),
        indices=np.cumsum([len(episode["actions"]) for episode in EPISODES])[:-1],
        terminal=[episode["terminations"][-1] for episode in EPISODES],
        infos=np.array([{}] * 9),
    )


@pytest.mark.parametrize("write", [minari, d4rl, imitation])
def test_the_usual_archives_of_episodes_give_their_steps(tmp_path, write):
    write(path := tmp_path / "log.npz")
    steps = read_sensor_log(path, ["acts" if write is imitation else "actions"])[0]
    np.testing.assert_array_equal(steps.before, joined("observations", slice(-1)))
    np.testing.assert_array_equal(steps.after, joined("observations", slice(1, None)))
    np.testing.assert_array_equal(steps.actions[:, 0], joined("actions"))
    np.testing.assert_array_equal(steps.rewards, joined("rewards"))
    np.testing.assert_array_equal(steps.terminated, joined("terminations"))
    assert np.bincount(steps.episodes).tolist() == list(range(3, 15))


@pytest.mark.parametrize("library", ["pandas", "polars", "parquet"])
def test_long_ids_stay_whole_numbers_beside_a_gap(library, tmp_path):
    columns = {"state": IDS, "next_state": [*IDS[1:], None]}
    source = pd.DataFrame({key: pd.array(each, "Int64") for key, each in columns.items()})
    if library != "pandas":
        source = pytest.importorskip("polars").DataFrame(columns)
    if library == "parquet":
        source.write_parquet(tmp_path / "moves.parquet")
        source = tmp_path / "moves.parquet"
    assert list(read_space(source).edges) == [(IDS[0], IDS[1]), (IDS[1], IDS[2])]


def test_text_that_spells_numbers_stays_text_and_unnamed_columns_are_no_edge():
    assert load_space(pd.DataFrame({"from": ["01", "1"], "to": ["1", "2"]})).states == [
        "01",
        "1",
        "2",
    ]
    assert load_space(pd.DataFrame([[5, 6], [6, 7], [7, 9]])).states == [5, 6, 7, 9]


def test_parquet_keeps_categories_and_durations(tmp_path):
    frame = pd.DataFrame(
        {"site": pd.Categorical([3, 1, 3]), "wait": pd.to_timedelta([1, 2, 90], "m")}
    )
    frame.assign(site=frame.site.cat.rename_categories(str)).to_parquet(tmp_path / "a.parquet")
    table = read_table(tmp_path / "a.parquet")
    assert (table.categories, table.numbers("wait").tolist()) == ({"site"}, [60, 120, 5400])


@pytest.mark.parametrize(
    "source",
    [
        [np.array([0, 1, 1, 2]), np.array([3, 0])],
        [[0, 1, 1, 2], [3, 0]],
        np.array([0, 1, 1, 2, -1, 3, 0]),
        pd.Series([0, 1, 1, 2, None, 3, 0]),
        "0 1 1 2\n3 0\n",
        "0\n1\n1\n2\n?\n3\n0\n",
    ],
)
def test_bare_sequences_give_their_trajectories(source, tmp_path):
    if isinstance(source, str):
        (tmp_path / "runs.txt").write_text(source)
        source = tmp_path / "runs.txt"
    space = load_space(source, format="visits")
    assert space.names == ["0", "1", "2", "3"]
    assert [each.tolist() for each in space.steps.trajectories()] == [[0, 1, 1, 2], [3, 0]]


def walked():
    rows = []
    for episode in range(12):
        path = np.random.default_rng(episode).integers(5, size=9)
        rows += [(episode, f"s{state}", "go", float(state)) for state in path]
    return pd.DataFrame(rows, columns=["episode", "state", "action", "reward"])


def visits(space):
    return [[space.states[state] for state in run] for run in space.steps.trajectories()]


@pytest.mark.filterwarnings("ignore:the data frame", "ignore:space.npz")
def test_a_saved_space_and_a_graph_keep_the_steps_of_their_log(tmp_path):
    log = walked()
    space, graph = load_space(log), read_space(log)
    space.save(tmp_path / "space.npz")
    backwards = type(graph)(**graph.graph)
    backwards.add_nodes_from(reversed(list(graph.nodes(data=True))))
    backwards.add_edges_from(graph.edges(data=True))
    for source in (tmp_path / "space.npz", graph, read_space(graph), backwards):
        again = load_space(source)
        assert visits(again) == log.groupby("episode").state.apply(list).tolist()
        np.testing.assert_array_equal(again.steps.rewards, space.steps.rewards)
    graph.remove_edge(*next(iter(graph.edges)))
    assert load_space(graph).steps is None


def test_minus_one_is_a_state_when_the_user_says_so():
    assert load_space([0, -1, 1, 2, 3], missing=["NA"]).states == [-1, 0, 1, 2, 3]


@pytest.mark.parametrize(
    "text",
    [
        "u,v,oneway,length / a,b,yes,1 / b,c,no,2 / d,c,-1,3",
        "u,v,oneway,distance / a,b,True,1 / b,c,False,2 / c,b,False,2 / c,d,True,3",
        "source,target,cost,reverse_cost / a,b,1,-1 / b,c,2,2 / d,c,-1,3",
    ],
)
def test_a_row_says_which_ways_its_edge_goes(tmp_path, text):
    (tmp_path / "roads.csv").write_text(text.replace(" / ", "\n"))
    edges = set(read_space(tmp_path / "roads.csv").edges(data="cost"))
    assert edges == {("a", "b", 1), ("b", "c", 2), ("c", "b", 2), ("c", "d", 3)}


def test_unused_columns_are_named_and_guarded_labels_restored(tmp_path):
    (tmp_path / "roads.csv").write_text("from,to,km\n'=a,b,1\n")
    with pytest.warns(UserWarning, match="Did not use the columns km"):
        assert list(read_space(tmp_path / "roads.csv")) == ["=a", "b"]


def test_a_goal_that_every_episode_reaches_in_as_many_steps_is_no_time_out():
    rows = [(run, state, 0, state == 4, state == 4) for run in range(9) for state in range(5)]
    log = pd.DataFrame(rows, columns=["episode", "state", "action", "reward", "done"])
    steps = load_space(log.astype({"reward": float})).steps
    assert (steps.terminated.sum(), steps.rewards.sum()) == (9, 9)


def feather():
    pd.DataFrame({"a": [1]}).to_feather(buffer := io.BytesIO())
    return buffer.getvalue()


def database():
    (connection := sqlite3.connect(":memory:")).execute("create table moves (a, b)")
    return connection.serialize()


@pytest.mark.parametrize(
    ("content", "name"),
    [(lambda: pickle.dumps([1]), "pickle"), (feather, "Feather"), (database, "SQLite")],
)
@pytest.mark.parametrize("read", [read_table, load_space])
def test_a_format_that_is_not_read_is_refused_by_its_name(tmp_path, read, content, name):
    (tmp_path / "data").write_bytes(content())
    with pytest.raises(InputError, match=f"{name}.*which is not read"):
        read(tmp_path / "data")


def test_durations_and_dates_that_belong_to_a_state_do_not_sort_the_visits():
    pages = rng.integers(4, size=60)
    log = pd.DataFrame({"session": np.arange(60) // 20, "page": pages})
    log["published"] = [f"2021-0{9 - page}-20" for page in pages]
    log["dwell_time"] = [f"00:{second:02}" for second in rng.permutation(60)]
    np.testing.assert_array_equal(np.concatenate(load_space(log).steps.trajectories()), pages)
    log["event_time"] = 1_700_000_000 + np.arange(60)
    shuffled = load_space(log.sample(frac=1, random_state=0)).steps.trajectories()
    assert sorted(map(list, shuffled)) == sorted(pages.reshape(3, 20).tolist())
