import os
import shutil

import numpy as np
from workflow_project import ODD, jobs_in, rules_of

from statecodes.papers.gecrp.stored import ChainBlock

CLUSTERING_SUMMARIES = {"tabulate_partitions", "report_clustering"}
REPORT = {"tabulate_claims", "write_report"}


def test_comments_docstrings_touches_and_a_move_rerun_nothing(project):
    for file in [*project.folder.glob("s*/**/*.py"), *project.folder.glob("workflow/*/*.smk")]:
        file.write_text(file.read_text().replace('"""', '"""Reworded. ', 1) + "# A comment\n")
    project.append("config.yaml", "# A comment\n")
    for file in sorted(project.folder.glob("[!.]*/**/*.*"), reverse=True):
        os.utime(file)
    os.utime(project / "hall.txt")
    assert "Nothing to be done" in project.run()


def test_a_new_lambda_reruns_its_chains_and_what_follows(project):
    project.configure(clustering={"experiments": {"ToH5": {"lambda": 1e-9}}})
    steps = ["sample_chains/ToH5/0", "summarise_chains/ToH5", "plot_experiment/ToH5"]
    steps += ["judge_experiment/ToH5", "plot_diagnostics/ToH5", "tabulate_parameters/hanoi"]
    expected = {*steps, *CLUSTERING_SUMMARIES, *REPORT}
    assert project.copy(project.folder.with_name("copy")).pending() == expected
    shutil.rmtree(project / ".snakemake")
    assert project.pending() == expected

    table = ["figures/tables/best_partitions.csv"]
    before = project.read(table)
    project.run(*table)
    assert project.read(table) != before


def test_new_entries_run_alone_with_the_summaries(project):
    experiment = {"scenario": "plaza", "scheme": "geCRP/struc/P", "alpha": 0.08}
    project.configure(
        clustering={
            "only": ["ToH5", ODD, "new"],
            "scenarios": {"plaza": {"kind": "open", "rows": 3}},
            "experiments": {"new": experiment},
        },
        density={"only": ["robot_2", "robot_4"]},
    )
    summaries = {"plot_scenarios", "tabulate_density", "judge_density", "plot_benchmarks"}
    assert project.pending() == {
        *(
            f"{rule}/plaza"
            for rule in ("build_scenario", "compute_path_table", "tabulate_parameters")
        ),
        *("sample_chains/new/0", "summarise_chains/new", "plot_experiment/new"),
        "plot_traces/new",
        *("simulate_robot/robot_4", "run_benchmark/robot_4/0"),
        *summaries,
        *CLUSTERING_SUMMARIES,
        *REPORT,
    }


def test_a_removed_experiment_leaves_the_summaries(project):
    project.configure(clustering={"only": ["ToH5"]})
    shutil.rmtree(project / ".snakemake")
    assert project.pending() == {"tabulate_parameters/hanoi", *CLUSTERING_SUMMARIES, *REPORT}


def test_more_runs_add_or_grow_blocks_and_keep_earlier_chains(project):
    grown = f"data/derived/clustering/chains/{ODD}/0.npz"
    before = ChainBlock.load(project / grown)
    project.configure(clustering={"chains": 12}, density={"runs": 3})
    blocks = {job for job in project.pending() if job.startswith(("sample_", "run_"))}
    assert blocks - {"run_benchmark/yacht/1"} == {
        "sample_chains/ToH5/1",
        f"sample_chains/{ODD}/0",
        "run_benchmark/robot_2/1",
    }
    assert jobs_in(project.run(grown)) == {f"sample_chains/{ODD}/0"}
    after = ChainBlock.load(project / grown)
    assert (len(before.labels), len(after.labels)) == (8, 12)
    np.testing.assert_array_equal(after.labels[:8], before.labels)
    np.testing.assert_array_equal(after.log_likelihood[:8], before.log_likelihood)


def test_the_samplers_code_reruns_chains_onward_and_no_density(project):
    project.append("src/statecodes/clustering/gibbs/sparse.py", "EDITED = True\n")
    assert rules_of(project.pending()) == {
        *("sample_chains", "scan_scale", "summarise_chains", "judge_experiment"),
        *(
            "plot_experiment",
            "plot_diagnostics",
            "plot_traces",
            "measure_planning",
            "plot_planning",
            "judge_planning",
        ),
        *("cluster_own_space", "plot_own_space", "report_own"),
        *CLUSTERING_SUMMARIES,
        *REPORT,
    }


def test_plot_code_reruns_figures_and_the_report_only(project):
    for module in project.folder.glob("src/statecodes/plots/*.py"):
        project.append(module, "EDITED = True\n")
    plots = {script.stem for script in project.folder.glob("scripts/plot_*.py")}
    plots -= {"plot_own_log", "plot_sensitivity"}  # These are not part of this run.
    assert rules_of(project.pending()) == {*plots, "plot_traces", "write_report"}


def test_a_source_file_is_judged_by_its_content_even_if_it_looks_old(project):
    (project / "hall.txt").write_text("..#..\n.....\n")
    os.utime(project / "hall.txt", (0, 0))
    steps = {f"cluster_own_space/{ODD}", f"plot_own_space/{ODD}", "report_own", "write_report"}
    assert project.pending() == steps
