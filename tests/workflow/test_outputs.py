import csv
import html
import re

from workflow_project import ODD

from statecodes.pipeline.processor import describe_processor


def rows_of(project, table):
    with (project / f"figures/tables/{table}.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_the_tables_have_their_documented_columns(finished):
    for table, columns in {
        "best_partitions": "experiment,state,cluster",
        "density_error": "dataset,reducer,estimator,mean,stderr,runs",
        "subspace_dimension": "dataset,reducer,estimator,mean,stderr,runs",
        "claims": "claim,published,measured,verdict,calibrated",
        "planning": "space,task,method,measure,mean,stderr",
    }.items():
        assert ",".join(rows_of(finished, table)[0]).startswith(columns)


def test_reduction_helps_on_yacht(finished, uci_mirror):
    errors = {
        row["reducer"]: float(row["mean"])
        for row in rows_of(finished, "density_error")
        if row["dataset"] == "yacht" and row["estimator"] != "ekde"
    }
    assert errors["sce"] < min(errors["none"], errors["ignore_x"]) - 1


def test_a_name_from_the_config_stays_text(finished):
    states = [
        row["state"] for row in rows_of(finished, "best_partitions") if row["experiment"] == ODD
    ]
    assert states == [str(state) for state in range(1, 28)]
    assert not (finished / "x").exists()
    assert (
        r"\& \$(touch x); \textless{}B"
        in (finished / "figures/tables/parameters_hanoi.tex").read_text()
    )
    report = (finished / "figures/report.html").read_text()
    assert "<B>" not in report
    assert f"<h3>{ODD}</h3>" in html.unescape(report)


def test_the_report_needs_no_other_file_and_holds_every_verdict(finished):
    report = (finished / "figures/report.html").read_text()
    links = re.findall(r'(?:src|href)="(.{1,22})', report)
    images = [link for link in links if not link.startswith("#")]
    claims, pictures = rows_of(finished, "claims"), finished.folder.glob("figures/**/*.png")
    figures = [picture for picture in pictures if picture.name != "rooms.png"]  # that one is data
    measured = [claim for claim in claims if claim["verdict"] != "not measured"]
    assert images == ["data:image/png;base64,"] * (len(figures) + len(measured))
    cards = re.findall(r'class="card" href="#(.*?)"', report)
    assert len(cards) == len(claims)
    assert sorted(cards) == sorted(re.findall(r'class="claim" id="(.*?)"', report))
    for claim in claims:
        assert claim["measured"] in html.unescape(report)
    assert "figures/report.html" in (finished / "output.txt").read_text().split("(100%) done")[-1]


def test_figures_carry_no_time_stamp(finished):
    figures = [*finished.folder.glob("figures/**/*.pdf"), *finished.folder.glob("figures/**/*.png")]
    assert len(figures) > 20
    for figure in figures:
        assert not re.search(rb"CreationDate|ModDate|Creation Time", figure.read_bytes())


def test_each_claim_has_a_control_and_the_report_says_how_it_was_made(finished):
    controls = {claim["claim"]: claim["control"] for claim in rows_of(finished, "claims")}
    assert (controls["ToH5"], controls["SCE beats SMI on skewed output"]) == ("passes", "fails")
    report = (finished / "figures/report.html").read_text()
    assert "<td>clustering.chains</td><td>8</td><td>25</td>" in report
    assert describe_processor() in html.unescape(report)
    assert "differ from the record" in (finished / "output.txt").read_text()
