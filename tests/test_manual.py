"""The manual is true: its reference is current, its links lead somewhere and its README runs."""

import contextlib
import re
import shutil

import pytest
from tutorials import DOCS, code_blocks, run_tutorial

PAGES = [DOCS.parent / "README.md", *sorted(DOCS.rglob("*.md"))]


def test_the_readme_runs(tmp_path, cli):
    pytest.importorskip("gymnasium")
    shutil.copytree(DOCS.parent / "data/scenarios", tmp_path / "data/scenarios")
    with contextlib.chdir(tmp_path):
        exec(code_blocks("tutorials/control.md")[0][1], {})  # writes log.csv
    _, names = run_tutorial("../README.md", tmp_path, cli)
    assert len(set(names["rooms"].labels_)) == 4
    low, high = names["intervals"].T
    assert 0.8 < names["y"][300:].between(low, high).mean() < 0.98
    assert names["controller"].report_["verdict"] == "better"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    prose = re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)
    broken = []
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose):
        target = page.parent / file if file else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{file}#{anchor}")
    assert not broken


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}
