import csv

from workflow_project import rules_of


def rows_of(project, table):
    with (project / f"figures/tables/sensitivity_{table}.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_the_report_shows_the_readings_while_they_are_current(project):
    project.configure(
        clustering={"readings": {"mine": {"bits_per_move": 8}}},
        sensitivity={"readings": ["mine"], "undone": {"any_radius": None}},
    )
    project.run("sensitivity")
    verdicts = {row["reading"]: row for row in rows_of(project, "claims") if row["claim"] == "ToH5"}
    assert (verdicts["ours"]["verdict"], verdicts["ours"]["detail"]) == ("reproduced", "as printed")
    assert verdicts["mine"]["detail"] != "as printed"
    assert {row["alpha"] for row in rows_of(project, "clustering")} == {"0.01", "0.1", "1.0"}
    if cells := rows_of(project, "density"):  # There are none without the UCI files.
        means = {v: [c["mean"] for c in cells if c["variant"] == v] for v in ("seed 0", "seed 1")}
        assert means["seed 0"] != means["seed 1"]
    report = project / "figures/report.html"
    assert "The experiments against the readings" in report.read_text()
    project.run()
    assert "The experiments against the readings" in report.read_text()

    project.append("src/statecodes/papers/sensitivity/trials.py", "EDITED = True\n")
    project.configure(note="Another report.")
    assert rules_of(project.pending()) == {"write_report"}
    project.run()
    assert "The experiments against the readings" not in report.read_text()
    assert "out of date" in report.read_text()
