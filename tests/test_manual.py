"""The manual is true: its examples run, its links lead somewhere and its reference is whole."""

import inspect
import pkgutil
import re
import shutil

import pytest
import typer
import yaml
from interface import PUBLIC, members
from snakemake.utils import update_config
from tutorials import DOCS, code_blocks, run_tutorial
from typer.cli import get_docs_for_click

import statecodes
from statecodes.cli.main import app
from statecodes.pipeline.config.load import validate
from statecodes.pipeline.config.root import Config

ROOT = DOCS.parent
MANUAL = sorted(page for page in DOCS.rglob("*.md") if "_build" not in page.parts)
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "figures/README.md", *MANUAL]


def named(page):
    return page.relative_to(ROOT).as_posix()


def test_the_readme_runs(tmp_path, cli):
    shutil.copytree(ROOT / "data/scenarios", tmp_path / "data/scenarios")
    _, names = run_tutorial("../README.md", tmp_path, cli)
    assert len(set(names["rooms"].labels_)) == 4
    low, high = names["intervals"].T
    assert 0.8 < names["y"][300:].between(low, high).mean() < 0.98


def test_the_examples_of_files_and_path_tables_run(tmp_path, cli):
    assert run_tutorial("guides/files.md", tmp_path, cli)[1]["space"].costs.tolist() == [5, 3]
    run_tutorial("methods/path-tables.md", tmp_path, cli)
    assert statecodes.load(tmp_path / "rooms.npz").method == "exact"


def test_every_example_is_run_by_a_test():
    tests = "".join(file.read_text("utf-8") for file in (ROOT / "tests").rglob("test_*.py"))
    for page in MANUAL:
        assert "<!-- not run -->" not in page.read_text("utf-8"), page
        # tests/workflow runs the blocks that call Snakemake, wherever they are.
        if any(not code.startswith("snakemake ") for _, code in code_blocks(page)):
            assert f'{page.relative_to(DOCS).as_posix()}"' in tests, page


def test_every_example_of_a_config_is_valid():
    text = "".join(page.read_text("utf-8") for page in MANUAL)
    examples = re.findall(r"^```yaml\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    assert examples
    for example in examples:
        config = yaml.safe_load((ROOT / "config.yaml").read_bytes())
        update_config(config, yaml.safe_load(example))
        validate(Config, config)


@pytest.mark.parametrize("page", PAGES, ids=named)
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


def test_the_reference_lists_all_that_the_package_offers():
    assert set(statecodes.__all__) - set(PUBLIC) == {"__version__"}


def test_the_command_reference_is_what_the_help_says():
    command = typer.main.get_command(app)
    page = get_docs_for_click(
        obj=command, ctx=typer.Context(command), name="statecodes", title="Commands"
    )
    written = (DOCS / "reference/commands.md").read_text("utf-8")
    assert written.strip() == page.strip(), "Run `make manual`."


@pytest.mark.parametrize("name", PUBLIC)
def test_a_public_name_is_described_with_an_example(name):
    if name == "OptionWrapper":
        pytest.importorskip("gymnasium")
    thing = pkgutil.resolve_name(f"statecodes.{name}")
    text = inspect.getdoc(thing)
    assert text
    if inspect.isclass(thing) and issubclass(thing, Exception):
        return
    assert "Examples\n---" in text
    assert (
        re.search("(Parameters|Attributes)\n---", text) or not inspect.signature(thing).parameters
    )
    assert not [title for title, member in members(thing).items() if not inspect.getdoc(member)]


def test_the_release_has_one_version():
    cited = yaml.safe_load((ROOT / "CITATION.cff").read_bytes())["version"]
    newest = re.search(r"^## (\d\S*)", (ROOT / "CHANGELOG.md").read_text("utf-8"), re.MULTILINE)[1]
    assert statecodes.__version__ == cited == newest
