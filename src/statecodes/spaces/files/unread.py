"""Formats of graphs and decision problems that are not read, so that each is refused by name."""

import re
from pathlib import PurePath

from statecodes.spaces.request import Request

_EDGES = "Save the graph as GraphML, or its edges as source,target."
_OUTCOMES = "Save it as a table of state,action,next_state,probability,reward."
_COMMENTS = r"(?:(?://|#).*\n\s*)*"
_LABEL = r"(?:\S+|\([^()\n]*\))"

# By name: how a file begins, the extensions that no other format has, and what to do instead.
_FORMATS = {
    "a MovingAI .scen file": (
        r"version [\d.]+\s*\n\d+\s.*\.map\s",
        "",
        "It holds queries and no map. Give the .map file. `statecodes plan` runs the queries.",
    ),
    "a Graphviz DOT file": (
        _COMMENTS + r"(strict +)?(di)?graph\b[^\n,]*\s*\{",
        "",
        "Convert it with gv2gml, or save its edges as source,target.",
    ),
    "an MDP or POMDP in Cassandra's format": (
        _COMMENTS + rf"((discount|values|states|actions|observations) *:.*\n\s*{_COMMENTS}){{2}}",
        ".pomdp",
        _OUTCOMES,
    ),
    "a model of PRISM or Storm": (
        _COMMENTS + r"(@type:|(dtmc|ctmc|mdp|pomdp) *\n\s*(//|module|const|formula|global))",
        ".tra .prism .drn .jani",
        _OUTCOMES,
    ),
    "a multi-line adjacency list": (
        _COMMENTS + rf"({_LABEL} 0\n)*{_LABEL} \d+\n{_LABEL} \{{",
        ".multiline_adjlist",
        _EDGES,
    ),
    "a UCINET DL file": (r"(?i)dl[\s,]+(n|nr|nm) *=", "", _EDGES),
    "a GUESS GDF file": (r"nodedef>", "", _EDGES),
    "a Tulip file": (r"\(tlp\b", "", _EDGES),
    "a LEDA graph": (_COMMENTS + r"LEDA\.GRAPH", "", _EDGES),
    "a graph6 or sparse6 file": (r">>(di)?(graph|sparse)6<<", ".g6 .s6 .d6", _EDGES),
    "a TSPLIB file": (r"NAME *:.*\n(COMMENT|TYPE) *:", "", _EDGES),
    "Cytoscape's JSON": (r'(?s)\{.{0,2000}?"elements"\s*:\s*\{\s*"(nodes|edges)"', ".cyjs", _EDGES),
    "a METIS graph": (None, ".metis", _EDGES),
    "an LGL file": (None, ".lgl", _EDGES),
    "a Trivial Graph Format file": (None, ".tgf", _EDGES),
}


def refuse_unread(opening: str, request: Request) -> None:
    """A stated --format overrules the file's extension, but not what its text declares."""
    suffixes = set() if request.format else set(PurePath(request.name.lower()).suffixes[-2:])
    for name, (start, extensions, advice) in _FORMATS.items():
        if (start and re.match(start, opening)) or suffixes & set(extensions.split()):
            raise request.fault(f"is {name}, which is not read. {advice}")
