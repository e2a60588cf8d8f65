"""Tell the format of a text from its signature, its extension or its symbols."""

import re

from statecodes.errors import InputError
from statecodes.logs.roles import named_pairs
from statecodes.spaces.files.line_formats import NUMBER_PAIR, filled_lines
from statecodes.spaces.files.maps import LEGENDS, MDP_SIZE, unspaced
from statecodes.spaces.files.unread import refuse_unread
from statecodes.spaces.request import Request
from statecodes.tables.delimited import COMMENT_MARKS, is_marked
from statecodes.tables.grid import as_lines, text_grid
from statecodes.tables.records import JSON_OPENING

_HEAD = 2_000_000  # characters
_COMMENTS = r"(?:[#%].*\n\s*)*"
_SIGNATURES = {
    "gexf": r"(?s)<.{0,2000}?<gexf\b|<gexf\b",
    "graphml": r"<(\?xml|!--|!DOCTYPE|graphml)",
    "json": JSON_OPENING,
    "movingai": r"(?i)(type +\w+|height +\d+|width +\d+)\s+(height|width) ",
    "minigrid": r"WGWG",
    "matrix_market": r"(?i)%%?MatrixMarket",
    "gml": _COMMENTS + r"(?:(?:Creator|Version|creator)\b.*\n\s*)*graph\s*\[",
    "pajek": "(?i)" + _COMMENTS + r"\*(vertices|network)\b",
    "dimacs": r"(?:c\b.*\n\s*)*p[ \t]+\w+[ \t]+\d+[ \t]+\d+\s*(\n|$)",
    "ros": r"(?s)(?=(.{0,2000}\n)?image *:)(?=(.{0,2000}\n)?(resolution|free_thresh) *:)",
}
_EXTENSIONS = {".adjlist": "adjlist", ".sif": "sif"}


def signature(text: str, request: Request) -> str | None:
    """Return the format that the opening of a text declares, if it declares one."""
    opening = text[:_HEAD].lstrip()
    refuse_unread(opening, request)
    return next((format for format, start in _SIGNATURES.items() if re.match(start, opening)), None)


def likely_format(text: str, suffixes: list[str], request: Request) -> str | None:
    """Return the format of a text without a signature, or None for rows of fields."""
    if stated := _EXTENSIONS.keys() & suffixes:
        return _EXTENSIONS[stated.pop()]
    if request.columns:
        return None
    text = text[:_HEAD]
    numbered = filled_lines(text)
    lines = [line for _, line in numbered]
    if lines[1:] and MDP_SIZE.fullmatch(lines[0]) and re.fullmatch(r"[^,\d]+", lines[1]):
        return "mdp"
    if _is_counted(lines, request):
        return "counted"

    tight = unspaced(numbered[:500])
    symbols = "".join("".join(line for _, line in tight or numbered[:500]).split())
    share = {
        format: sum(map(symbols.count, {*legend, *request.terrain})) / max(len(symbols), 1)
        for format, legend in LEGENDS.items()
    }
    likeliest = max(share, key=share.__getitem__)
    if request.terrain or (tight and share[likeliest] == 1 and len(tight[0][1]) > 2):
        return likeliest
    rows = as_lines(
        text_grid(text[: text.rfind("\n")] if text[_HEAD - 1 :] else text, request.name).rows[:500]
    )
    data = [row for _, row in rows if not is_marked(row[0])]
    labelled = [row for row in data if sum(map(_is_label, row)) > 1]
    if labelled and 2 * len(labelled) >= len(data):
        if share["ascii"] == 1:
            raise ambiguous(request, "ascii", "edges")
        return None
    return likeliest if share[likeliest] >= (0.5 if likeliest == "ascii" else 0.75) else None


def _is_label(field: str) -> bool:
    """Whether this is more than a stretch of a plain map, between two spaces."""
    return bool(field.strip("#.")) and ("#" not in field or not set(field) <= set("#.SG"))


def _is_counted(lines: list[str], request: Request) -> bool:
    """A counted list begins with a title and "N M". So may an edge list, with its header."""
    sizes = len(lines) > 1 and NUMBER_PAIR.fullmatch(lines[1])
    if not sizes or NUMBER_PAIR.match(lines[0]) or named_pairs(lines[0].split()):
        return False
    count, edges = map(int, sizes.groups())
    pairs = [NUMBER_PAIR.fullmatch(line) for line in lines[2 : 2 + edges]]
    fits = len(pairs) == edges > 0 and all(
        pair and 1 <= int(pair[1]) <= count and 1 <= int(pair[2]) <= count for pair in pairs
    )
    rest = lines[2 + edges :]
    if fits and rest and rest[0].strip().isdigit():
        return True
    if len(lines[0].split()) != 2 and not lines[0].startswith(COMMENT_MARKS):
        return True
    if fits and not rest:
        raise ambiguous(request, "counted", "edges")
    return False


def ambiguous(request: Request, one: str, other: str) -> InputError:
    return request.fault(f"can be read in two ways. Give --format {one} or --format {other}.")
