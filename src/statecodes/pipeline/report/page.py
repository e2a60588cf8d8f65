"""The report: one HTML file, with its images inside, that needs no network."""

import platform
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, get_args

import jinja2
import yaml

from statecodes.datasets.catalogue import UCI_SETS
from statecodes.papers.chapter import Chapter
from statecodes.papers.verdict import Claim, Verdict
from statecodes.pipeline.digest import installed_version
from statecodes.pipeline.downloads import Download
from statecodes.pipeline.expected import changed_settings
from statecodes.pipeline.processor import describe_processor
from statecodes.pipeline.provenance import Provenance, commit
from statecodes.pipeline.report import images


def render_report(
    chapters: Sequence[Chapter],
    claims: Sequence[Sequence[Claim]],
    downloads: Sequence[Download],
    config: Mapping[str, Any],
    provenance: Provenance,
    graph: Path,
) -> str:
    """`claims` holds the verdicts of each of the first chapters, in the same order."""
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"embedded": images.whole, "thumbnail": images.thumbnail}
    template = Path(__file__).with_name("report.html.jinja").read_text(encoding="utf-8")
    every_claim = {claim.claim: claim for group in claims for claim in group}
    counts = Counter(claim.verdict for claim in every_claim.values())
    versions = {name: installed_version(name) for name in ("statecodes", "snakemake", "llvmlite")}
    return environment.from_string(template).render(
        chapters=chapters,
        verdicts=list(zip(chapters, claims, strict=False)),
        claims=every_claim,
        counts=[(verdict, counts[verdict]) for verdict in get_args(Verdict) if counts[verdict]],
        departures=Counter(c.departure for c in every_claim.values() if c.verdict == "reproduced"),
        earned=[name for name, claim in every_claim.items() if claim.is_earned],
        null_passes=[name for name, claim in every_claim.items() if claim.control == "passes"],
        commit=commit(),
        processor=describe_processor(),
        changed=changed_settings(config),
        pictures={
            name: exhibit.images[0]
            for chapter in chapters
            for exhibit in chapter.exhibits
            for name in exhibit.claims
        },
        anchors={name: f"claim-{number}" for number, name in enumerate(every_claim, 1)},
        downloads=[(download, UCI_SETS[download.dataset]) for download in downloads],
        config=config,
        config_text=yaml.safe_dump(
            dict(config), sort_keys=False, allow_unicode=True, default_flow_style=None
        ),
        versions={"Python": platform.python_version(), **versions, **provenance.versions},
        checksums=provenance.checksums,
        graph=graph,
    )
