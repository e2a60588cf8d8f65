"""One random log, written in many dialects, gives every command the same steps."""

import gzip
import os

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

from statecodes.logs import sensors
from statecodes.spaces.files import tables

LIMIT = 16
SEEDS = range(int(os.environ.get("STATECODES_TEST_SEEDS", 1)))


def random_log(seed):
    """A walker on a line. It ends at or just past a multiple of 25, or at the time limit."""
    rng, rows = np.random.default_rng(seed), []
    for episode in range(12):
        state = 25 * (episode * 7 % 12) + int(rng.integers(8, 18))
        for step in range(LIMIT):
            action = int(rng.integers(3))
            following = state + (-2, 1, 3)[action] + int(rng.integers(2))
            ended = following % 25 in (0, 1)
            cut = not ended and step == LIMIT - 1
            reward = round(-1 - rng.random(), 3)
            rows.append((episode, step, state, action, reward, following, ended, cut))
            state = following
            if ended:
                break
    names = "episode step state action reward next_state terminated truncated"
    return pd.DataFrame(rows, columns=names.split())


# Layouts. Each holds every step of the log.


def paired(log):
    return log


def with_final_rows(log):
    final = log[log.terminated | log.truncated]
    final = final[["episode"]].assign(step=final.step + 1, state=final.next_state)
    both = pd.concat([log.drop(columns="next_state"), final])
    return both.sort_values(["episode", "step"], ignore_index=True)


def as_arrivals(log):
    rows = with_final_rows(log)
    moved = ["action", "reward", "terminated", "truncated"]
    return rows.assign(**{name: rows[name].shift() for name in moved})


def with_reset_steps(log):
    ends = log[log.terminated | log.truncated].iloc[:-1]
    starts = log.state[ends.index + 1].to_numpy()
    resets = ends.assign(state=ends.next_state, next_state=starts, reward=0.0, step=ends.step + 1)
    resets = resets.assign(terminated=False, truncated=False)
    return pd.concat([log, resets]).sort_values(["episode", "step"], ignore_index=True)


# Ways to mark the order and the episodes.


def timed(rows, rng, start="2024-03-01 08:00", jitter=0.0):
    seconds = 10 * (np.arange(len(rows)) + rng.uniform(-jitter, jitter, len(rows)))
    return pd.Timestamp(start) + pd.to_timedelta((seconds + 600 * rows.episode).round(), "s")


def only_pauses(rows, rng):
    return rows.assign(step=timed(rows, rng, jitter=0.1)).drop(columns="episode")


def in_turns(rows, rng):
    rows = rows.assign(env=rows.episode % 3, episode=rows.episode // 3).drop(columns="step")
    return rows.iloc[rows.groupby("env").cumcount().argsort(kind="stable")]


MARKINGS = {
    "plain": lambda rows, rng: rows,
    "no clock": lambda rows, rng: rows.drop(columns="step"),
    "only a counter": lambda rows, rng: rows.drop(columns="episode"),
    "only flags": lambda rows, rng: rows.drop(columns=["episode", "step"]),
    "only pauses": lambda rows, rng: only_pauses(rows, rng).rename(columns={"step": "when"}),
    "shuffled": lambda rows, rng: rows.iloc[rng.permutation(len(rows))],
    "newest first": lambda rows, rng: rows[::-1],
    "newest first, no clock": lambda rows, rng: rows.drop(columns="step")[::-1],
    "newest first, no episodes": lambda rows, rng: rows.drop(columns="episode")[::-1],
    "seconds": lambda rows, rng: rows.assign(elapsed_s=rows.step / 4).drop(columns="step")[::-1],
    "days first": lambda rows, rng: rows.assign(
        step=timed(rows, rng, "2024-03-01 23:40").dt.strftime("%d/%m/%Y %H:%M:%S")
    ).rename(columns={"step": "logged"})[::-1],
    "midnight": lambda rows, rng: rows.assign(
        step=timed(rows, rng, "2024-03-01 23:59:30").dt.strftime("%H:%M:%S")
    ).rename(columns={"step": "time"}),
    "parallel": in_turns,
    "other names": lambda rows, rng: rows.rename(
        columns={"episode": "Trial_ID", "step": "frame", "terminated": "terminations"}
    ).rename(columns={"truncated": "timeouts", "reward": "rewards"}),
}


# Files.


def arrays(rows):
    plain = {name: rows[name].infer_objects().to_numpy() for name in rows}
    is_text = {name: pd.api.types.infer_dtype(rows[name]) == "string" for name in rows}
    return {
        name: each.astype(str if is_text[name] or each.dtype.kind == "M" else float)
        for name, each in plain.items()
    }


def hdf5(rows, path):
    with pytest.importorskip("h5py").File(path, "w") as file:
        for name, each in arrays(rows).items():
            file[name] = each.astype(bytes) if each.dtype.kind == "U" else each


FILES = {
    "csv": lambda rows, path: rows.to_csv(path, index=False),
    "tsv": lambda rows, path: rows.to_csv(path, sep="\t", na_rep="NA", encoding="utf-16"),
    "txt": lambda rows, path: path.write_text(
        "Rig 7\n\n" + rows.to_csv(sep=";", decimal=",", index=False, lineterminator="\r\n")
    ),
    "jsonl.gz": lambda rows, path: path.write_bytes(
        gzip.compress(rows.to_json(orient="records", lines=True, date_format="iso").encode())
    ),
    "parquet": lambda rows, path: rows.to_parquet(path, index=False),
    "npz": lambda rows, path: np.savez(path, **arrays(rows)),
    "mat": lambda rows, path: savemat(path, {"log": arrays(rows)}),
    "h5": hdf5,
}


class Read(BaseException):
    """Carries the steps out of a command, before its long part."""


@pytest.fixture
def stopping(monkeypatch):
    moves_space, sensor_steps = tables.moves_space, sensors.sensor_steps

    def stop_with_space(*given):
        space = moves_space(*given)
        states, steps = np.array(space.states, dtype=int), space.steps
        parts = states[steps.before], states[steps.after], np.array(space.actions)[steps.actions]
        raise Read(steps, *parts)

    def stop_with_steps(*given):
        steps, _ = sensor_steps(*given)
        assert steps.names == ("state",)
        raise Read(steps, steps.before[:, 0], steps.after[:, 0], steps.actions[:, 0])

    monkeypatch.setattr(tables, "moves_space", stop_with_space)
    monkeypatch.setattr(sensors, "sensor_steps", stop_with_steps)


COMMANDS = ["learn --action action", "cluster", "solve", "plan --start 1 --goal 2"]


def episodes_of(steps, before, after, actions):
    rows = np.column_stack([before, actions, steps.rewards, after, steps.terminated])
    assert steps.known.all() and np.array_equal(steps.follows[1:], np.diff(steps.episodes) == 0)
    return sorted(each.tolist() for each in np.split(rows, np.flatnonzero(~steps.follows)[1:]))


@pytest.mark.parametrize("marking", MARKINGS)
@pytest.mark.parametrize("layout", [paired, with_final_rows, as_arrivals, with_reset_steps])
def test_every_command_reads_the_same_steps(cli, stopping, tmp_path, layout, marking):
    names = ["state", "action", "reward", "next_state", "terminated"]
    for seed in SEEDS:
        rng = np.random.default_rng([seed, list(MARKINGS).index(marking), len(layout.__name__)])
        log = random_log(rng)
        true = sorted(each[names].to_numpy(float).tolist() for _, each in log.groupby("episode"))
        suffix = rng.choice(list(FILES))
        FILES[suffix](MARKINGS[marking](layout(log), rng), path := tmp_path / f"log.{suffix}")
        for name, *options in map(str.split, [COMMANDS[0], rng.choice(COMMANDS[1:])]):
            with pytest.raises(Read) as read:
                pytest.fail(cli(name, path, *options, "--out", tmp_path / "out")[1])
            assert episodes_of(*read.value.args) == true, (seed, suffix, name)
