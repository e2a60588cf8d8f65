import os
import re
import shutil
import signal
from functools import partial

import pytest
from workflow_project import ODD, ROOT, TABLES

from statecodes.pipeline.processor import pins


def stop_after_two_jobs(project, signal_number, *arguments):
    # Tests that were started in the background ignore SIGINT, and their children would too.
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with project.start(*arguments, start_new_session=True, preexec_fn=listen) as process:
        lines = (line for line in process.stdout if "%) done: " in line)
        next(lines), next(lines)
        os.killpg(process.pid, signal_number)
        process.communicate()
    assert process.returncode != 0


def test_one_core_other_blocks_an_interrupt_and_a_kill_give_the_same_tables(project):
    expected = project.read(TABLES)
    project.forget_results()
    project.configure(clustering={"chains_per_job": 9}, density={"runs_per_job": 1})
    arguments = ["--cores=1", *reversed(TABLES)]
    stop_after_two_jobs(project, signal.SIGINT, *arguments)
    stop_after_two_jobs(project, signal.SIGKILL, *arguments)
    assert "--unlock" in project.run(*arguments, succeeds=False)
    project.run("--unlock")
    project.run(*arguments)
    assert project.read(TABLES) == expected


def test_a_cluster_gives_the_same_tables(project):
    tables = TABLES[:1]  # Each job starts a Snakemake of its own, which takes seconds.
    expected = {
        table: re.sub(rb"(?m)^" + re.escape(ODD.encode()) + rb".*\n", b"", content)
        for table, content in project.read(tables).items()
    }
    project.forget_results()
    cluster = ["--profile=profiles/slurm", "--executor=cluster-generic", "--jobs=2"]
    cluster += ["--cluster-generic-submit-cmd=bash", "--seconds-between-status-checks=1"]
    assert "cannot be sent to a cluster" in project.run(*cluster, *tables, succeeds=False)
    assert not (project / "x").exists()

    project.configure(clustering={"only": ["ToH5"]})
    assert "Group job experiment" in project.run(*cluster, *tables)
    assert project.read(tables) == expected


@pytest.mark.skipif(not pins(), reason="needs an x86-64 processor with AVX2")
def test_the_full_protocol_gives_the_recorded_row(project, uci_mirror):
    """Auto MPG's search is the one that rounding sends furthest astray."""
    shutil.copy(ROOT / "config.yaml", project / "config.yaml")
    project.configure(density={"only": ["auto_mpg"]}, data={"mirror": str(uci_mirror)})
    assert "The tables match the record" in project.run("table_11_1")
