"""Write the report, with a drawing of the workflow."""

from functools import partial
from pathlib import Path
from typing import Any

from statecodes.papers.chapter import Chapter, load_chapter
from statecodes.papers.verdict import load_claims
from statecodes.pipeline.downloads import load_download
from statecodes.pipeline.expected import result_settings
from statecodes.pipeline.provenance import is_current, trace
from statecodes.pipeline.report.page import render_report
from statecodes.pipeline.report.rule_graph import plot_rule_graph
from statecodes.pipeline.script import current_recipe, run
from statecodes.plots.style import styled
from statecodes.storage import write_text


def main(
    config: dict[str, Any],
    style: dict[str, Any],
    sensitivity: list[Path],
    claims: list[Path],
    chapters: list[Path],
    downloads: list[Path],
    report: Path,
    graph: Path,
) -> None:
    provenance = trace(current_recipe())
    with styled(**style | {"width": None}):
        plot_rule_graph(provenance.rule_graph, graph)
    page = render_report(
        chapters=[
            *map(load_chapter, chapters),
            *map(partial(_if_current, config), sensitivity[:1]),
        ],
        claims=[load_claims(path) for path in claims],
        downloads=[load_download(path) for path in downloads],
        config=config,
        provenance=provenance,
        graph=graph,
    )
    write_text(report, page)


def _if_current(config: dict[str, Any], path: Path) -> Chapter:
    """The default run never makes this chapter again, so it may be of other code or settings."""
    chapter = load_chapter(Path(path))
    if is_current(str(path), settings=result_settings(config, "planning")):
        return chapter
    advice = "The code or the settings have changed since. Run `snakemake --cores 8 sensitivity`."
    return Chapter(chapter.title, f"These results are out of date, and are left out. {advice}", [])


if __name__ == "__main__":
    run(main)
