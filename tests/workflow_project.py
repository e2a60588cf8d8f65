"""A private copy of the whole project, which a test may edit and run."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import yaml
from snakemake.utils import update_config

ROOT = Path(__file__).parents[1]
PARTS = ["config.yaml", "Snakefile", "data/expected", "data/published", "data/scenarios"]
PARTS += ["envs", "profiles", "scripts", "src", "workflow"]

# A name with something for the shell, LaTeX, Markdown and HTML to misread.
ODD = "é & $(touch x); <B>'_%"

TABLES = [f"figures/tables/{name}.csv" for name in ("best_partitions", "density_error", "planning")]


class Project:
    def __init__(self, folder):
        self.folder = Path(folder)

    @classmethod
    def small(cls, folder):
        """The quick profile's sizes, with one of each kind of entry that a user can add."""
        project = cls(folder)
        for part in PARTS:
            (project / part).parent.mkdir(parents=True, exist_ok=True)
            copy = shutil.copytree if (ROOT / part).is_dir() else shutil.copy2
            copy(ROOT / part, project / part)
        (project / "hall.txt").write_text("...#...\n.......\n...#...\n")
        x = np.random.default_rng(0).normal(size=(60, 3))
        table = np.column_stack([x[:, :2], x[:, 0] + 0.3 * x[:, 2]])
        np.savetxt(project / "rows.csv", table, delimiter=",", header="a,b,y", comments="")
        project.configure(**yaml.safe_load((ROOT / "profiles/quick/settings.yaml").read_text()))
        experiment = {"scenario": "hanoi", "scheme": "geCRP/struc/P", "alpha": 0.08}
        project.configure(
            clustering={"only": ["ToH5", ODD], "experiments": {ODD: experiment}},
            density={"only": ["yacht", "robot_2"], "runs_per_job": 2},
            own_spaces={ODD: {"file": "hall.txt"}},
            own_tables={"rows": {"file": "rows.csv", "targets": ["y"]}},
            # Never the UCI host. Without a mirror, the UCI rows are missing and the rest is tested.
            data={
                "mirror": str(Path(os.environ.get("STATECODES_DATA_MIRROR") or "none").resolve())
            },
        )
        return project

    def __truediv__(self, path):
        return self.folder / path

    def copy(self, folder):
        return Project(shutil.copytree(self.folder, folder))

    def configure(self, **changes):
        config = yaml.safe_load((self / "config.yaml").read_bytes())
        update_config(config, changes)
        (self / "config.yaml").write_text(yaml.safe_dump(config, sort_keys=False))

    def append(self, path, text):
        with (self / path).open("a") as file:
            file.write(text)

    def forget_results(self):
        for part in ("figures", "data/derived", ".snakemake"):
            shutil.rmtree(self / part)

    def start(self, *arguments, **options):
        return subprocess.Popen(
            [sys.executable, "-m", "snakemake", "--cores=2", *arguments],
            cwd=self.folder,
            env={**os.environ, "PYTHONPATH": str(self / "src")},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            **options,
        )

    def run(self, *arguments, succeeds=True, **options):
        process = self.start(*arguments, **options)
        output = process.communicate()[0]
        assert (process.returncode == 0) == succeeds, output
        return output

    def pending(self, *targets):
        return jobs_in(self.run("--dry-run", *targets))

    def read(self, paths):
        return {str(path): (self / path).read_bytes() for path in paths}


def jobs_in(output):
    """The jobs that Snakemake's output or its log file lists, as "rule/wildcard/..."."""
    if log := re.search(r"^Complete log\(s\): (.*)$", output, re.MULTILINE):
        output = Path(log[1]).read_text()
    return set(re.findall(r"^ +log: logs/(.*)\.log$", output, re.MULTILINE))


def rules_of(jobs):
    return {job.split("/")[0] for job in jobs}
