"""Ways in which a result could silently rest on other settings than those of the config."""

import re
import time

import pytest
from tutorials import DOCS, code_blocks
from workflow_project import jobs_in, rules_of

OWN_RULES = """
rule ordinary:
    output: "ordinary.txt"
    params: seed=CONFIG.seed
    shell: "echo {params.seed} > {output}"

for number in (1, 2):
    rule:
        name: f"twin_{number}"
        output: f"twin_{number}/{{name}}.txt"
        params: command=python("scripts/echo.py", value=f"{number} of seed {CONFIG.seed}")
        shell: "{params.command} --out {output}"
"""
# It waits while the file `hold` exists, which lets a test act in the middle of a run.
ECHO = """
import time
from pathlib import Path
import helper
from statecodes.pipeline.script import run

def main(value: str, out: Path):
    Path("started").touch()
    while Path("hold").exists():
        time.sleep(0.05)
    out.write_text(value + helper.ENDING)

run(main)
"""
TWINS = ["twin_1/a.txt", "twin_2/a.txt"]


@pytest.fixture
def extended(project):
    project.append("Snakefile", OWN_RULES)
    project.append("scripts/echo.py", ECHO)
    project.append("scripts/helper.py", "ENDING = ''\n")
    return project


def texts(project, files):
    return [(project / file).read_text().strip() for file in files]


def test_rules_that_a_user_adds_follow_their_own_settings_and_helpers(extended):
    files = ["ordinary.txt", *TWINS]
    extended.run(*files)
    assert texts(extended, files) == ["0", "1 of seed 0", "2 of seed 0"]
    extended.append("scripts/helper.py", "ENDING = '!'\n")
    extended.run(*TWINS)
    assert texts(extended, TWINS) == ["1 of seed 0!", "2 of seed 0!"]
    extended.run(*files, "--config", "seed=5")
    assert texts(extended, files) == ["5", "1 of seed 5!", "2 of seed 5!"]


def test_other_commands_do_not_change_a_live_run(extended):
    (extended / "hold").touch()
    with extended.start(*TWINS, "--cores=1") as live:
        try:
            while not (extended / "started").exists():
                assert live.poll() is None, live.stdout.read()
                time.sleep(0.05)
            before = {file: file.stat().st_mtime_ns for file in extended.folder.glob("data/**/*")}
            extended.run("all", *TWINS, "--dry-run", "--config", "seed=5")
            assert "--unlock" in extended.run(*TWINS, "--config", "seed=6", succeeds=False)
            assert before == {f: f.stat().st_mtime_ns for f in extended.folder.glob("data/**/*")}
        finally:
            (extended / "hold").unlink()
        live.communicate()
    assert texts(extended, TWINS) == ["1 of seed 0", "2 of seed 0"]


def test_code_that_is_reached_by_attribute_or_relative_import_counts(extended):
    extended.append("scripts/helper.py", "import statecodes\nstatecodes.InputError\n")
    extended.append("scripts/helper.py", "def later():\n    return statecodes.Planner\n")
    extended.append(
        "src/statecodes/planning/routes/planner.py", "def _f():\n    from . import extra\n"
    )
    extended.append("src/statecodes/planning/routes/extra.py", "VALUE = 1\n")
    extended.run(TWINS[0])
    extended.append("src/statecodes/planning/routes/extra.py", "VALUE = 2\n")
    assert "code.statecodes.planning.routes.extra" in extended.run("--dry-run", TWINS[0])


def test_a_new_version_of_a_peer_repeats_the_comparison(project, uci_mirror):
    scores = "data/derived/comparisons/yacht/sir.json"
    project.run(scores)
    (project / "src/ngboost-99.dist-info").mkdir()
    project.append("src/ngboost-99.dist-info/METADATA", "Name: ngboost\nVersion: 99\n")
    assert project.pending(scores) == {"score_method/yacht/sir"}


def test_a_profile_a_file_and_the_command_line_all_count(project):
    project.configure(clustering={"only": None}, density={"runs": 10})
    project.append("mine.yaml", "density: {only: [robot_4]}\n")
    options = ["--profile", "profiles/quick", "--configfile", "mine.yaml"]
    pending = project.pending("all", *options, "--config", "planning={only: null}")
    assert {job for job in pending if job.startswith("run_b")} == {"run_benchmark/robot_4/0"}
    assert {job for job in pending if job.startswith("sample_")} == {"sample_chains/OS1/0"}
    assert "measure_planning/maze" in pending


def test_a_target_named_as_in_the_papers_runs_only_what_it_needs(project):
    project.configure(clustering={"experiments": {"ToH5": {"lambda": 1e-9}}})
    steps = {"sample_chains/ToH5/0", "summarise_chains/ToH5", "plot_experiment/ToH5"}
    output = project.run("figure_19", "ToH5", "figure_11_1", "table_11_1")
    assert jobs_in(output) == steps
    assert "figures/clustering/ToH5.png" in output.split("(100%) done")[-1]

    names = [*range(3, 21), "11_1", "11_2"]
    targets = [*(f"figure_{n}" for n in names), *(f"table_{n}" for n in (1, 2, 3, "11_1", "11_2"))]
    pending = project.pending(*targets)
    assert sum(job.startswith("plot_experiment/") for job in pending) == 16
    assert "scan_scale" not in rules_of(pending)


def test_the_manuals_commands_of_snakemake_run(project):
    blocks = (code for page in sorted(DOCS.glob("*/*.md")) for _, code in code_blocks(page))
    commands = [code.split() for code in blocks if code.startswith("snakemake ")]
    assert {tuple(words[:3]) for words in commands} == {("snakemake", "--cores", "8")}
    project.configure(clustering={"only": ["ToH3"]})
    # One plan serves them all, since the tests beside this one carry such plans out.
    targets = {word for words in commands for word in words[3:] or ["all"]} - {"--dry-run"}
    assert {"plot_experiment", "vary_reading"} <= rules_of(project.pending(*targets))


def test_the_manuals_example_of_a_rule_runs(project):
    manual = (DOCS / "guides/workflow.md").read_text("utf-8")
    rule, script = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    project.append("workflow/rules/clustering.smk", rule)
    project.append("scripts/count_clusters.py", script)
    project.run("figures/tables/sizes_ToH5.csv")
    assert len(texts(project, ["figures/tables/sizes_ToH5.csv"])[0].splitlines()) > 2


def test_the_picture_that_a_ros_map_names_is_followed(project):
    ros = "image: plan.pgm\nresolution: 0.05\norigin: [0, 0, 0]\nnegate: 0\n"
    project.append("plan.yaml", ros + "occupied_thresh: 0.65\nfree_thresh: 0.196\n")
    (project / "plan.pgm").write_bytes(b"P5 4 3 255\n" + bytes([254] * 11 + [0]))
    project.configure(own_spaces={"ros": {"file": "plan.yaml"}})
    result = "figures/spaces/ros/summary.json"
    project.run(result)
    (project / "plan.pgm").write_bytes(b"P5 4 3 255\n" + bytes([0] + [254] * 11))
    assert project.pending(result) == {"cluster_own_space/ros"}


def test_an_own_file_may_be_the_output_of_an_own_rule(project):
    rule = 'rule draw:\n    input: "hall.txt"\n    output: "made.txt"\n'
    project.append("Snakefile", f'\n{rule}    shell: "head -n 2 {{input}} > {{output}}"\n')
    project.configure(own_spaces={"made": {"file": "made.txt"}})
    result = "figures/spaces/made/partition.csv"
    project.run(result)
    assert len(texts(project, [result])[0].splitlines()) == 1 + 13
    (project / "hall.txt").write_text("..#..\n.....\n")
    assert project.pending(result) == {"cluster_own_space/made"}
