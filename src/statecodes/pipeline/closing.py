"""What the workflow says when it has finished."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, get_args

from statecodes.papers.chapter import load_chapter
from statecodes.papers.verdict import Claim, Verdict, load_claims
from statecodes.pipeline.downloads import load_download
from statecodes.pipeline.expected import (
    RECORD,
    changed_settings,
    compare_with_record,
    result_settings,
)
from statecodes.pipeline.processor import pins

_REPORT = Path("figures/report.html")
_MOST_FILES_NAMED = 9
_MOST_CELLS_NAMED, _MOST_SETTINGS_NAMED = 12, 4


def closing_message(asked: Iterable[str], outputs: Iterable[str], config: Mapping[str, Any]) -> str:
    """Sum up `outputs`, which are the files that were `asked` for and all those behind them."""
    paths = [path for path in sorted(map(Path, outputs)) if path.is_file()]
    downloads = [load_download(path) for path in paths if path.match("derived/downloads/*")]
    missing = [download.missing for download in downloads if download.missing]
    chapters = [load_chapter(path) for path in paths if path.match("derived/chapters/*")]
    claims = [c for path in paths if path.match("derived/claims/*") for c in load_claims(path)]
    warnings = [text for chapter in chapters for text in chapter.warnings if text not in missing]
    lines = ["", *(f"Warning: {text}" for text in warnings)]
    if claims:
        lines += [count_verdicts(claims), count_earned(claims)]
    if missing:
        lines.append("These rows of the tables are missing. The next run tries them again.")
        lines += [f"  {text}" for text in missing]
    elif downloads:
        lines.append("No data set is missing.")
    lines += against_record(paths, config)
    results = [Path(file) for file in asked]
    if _REPORT in paths:
        lines.append(f"Open {_REPORT.resolve()}")
    elif len(results) > _MOST_FILES_NAMED:
        lines.append(f"The results are in {_REPORT.parent.resolve()}")
    else:
        lines += [f"Up to date: {path.resolve()}" for path in sorted(results)]
    return "\n".join([*lines, ""])


def count_verdicts(claims: Sequence[Claim]) -> str:
    """Say how many claims have each verdict, and how many of the reproduced ones needed help."""
    counts = Counter(claim.verdict for claim in claims)
    listed = ", ".join(f"{counts[name]} {name}" for name in get_args(Verdict) if counts[name])
    departures = Counter(claim.departure for claim in claims if claim.verdict == "reproduced")
    helped = [f"{count} with a {name}" for name, count in departures.items() if name != "none"]
    text = f"Of {len(claims)} published claim{'s' * (len(claims) > 1)}: {listed}."
    return text + (f" Of the reproduced: {', '.join(helped)}." if helped else "")


def count_earned(claims: Sequence[Claim]) -> str:
    """Say how many of the reproduced claims a null model does not reproduce as well."""
    earned = sum(claim.is_earned for claim in claims)
    shared = sum(claim.verdict == "reproduced" and claim.control == "passes" for claim in claims)
    return f"The methods earn {earned} that a null model does not, and a null passes {shared} too."


def against_record(outputs: Sequence[Path], config: Mapping[str, Any]) -> list[str]:
    """Say whether the tables among `outputs` are the recorded ones, and if not, where and why."""
    count, cells, not_run, new = compare_with_record(outputs)
    if not count:
        return []
    if cells:
        lines = [f"The tables differ from the record in {len(cells)} cell{'s' * (len(cells) > 1)}:"]
        lines += [f"  {cell}" for cell in cells[:_MOST_CELLS_NAMED]]
        if len(cells) > _MOST_CELLS_NAMED:
            lines.append(f"  For the rest, compare {RECORD} with figures/tables.")
    elif not_run or new:
        lines = [f"The tables match the record, but for {not_run} rows not run and {new} new ones."]
    else:
        lines = [f"The tables match the record, in every cell of {count}."]
    changed = list(filter(result_settings(config).__contains__, changed_settings(config)))
    if changed and (cells or not_run or new):
        more = ", and others" * (len(changed) > _MOST_SETTINGS_NAMED)
        named = ", ".join(changed[:_MOST_SETTINGS_NAMED])
        lines.append(f"These settings are not those of the record: {named}{more}.")
    if not pins():
        lines.append(
            "This processor is no x86-64 with AVX2, so it ran unpinned and may round differently."
        )
    return lines
