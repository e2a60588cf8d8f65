"""JSON, and JSON Lines, with errors that name their place."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from statecodes.errors import InputError
from statecodes.notes import Note
from statecodes.tables.arrays import flattened

_COMMENT = r"(?:#|//|```).*"  # or a Markdown fence. No line of JSON can begin so.
JSON_OPENING = rf"\s*(?:{_COMMENT}\n\s*)*+" + r"(\{\s*[\"}]|\[\s*[\[\]{])"


def parse_json(text: str, name: str, notes: list[str]) -> Any:
    """Return a document's value, or a list of the values of its lines."""
    text, count = re.subn(rf"\n[ \t]*{_COMMENT}", "\n", f"\n{text}")
    if count:
        notes.append(Note("json_comments", f"Skipped {count:,} line(s) of comments or fences."))
    text = text[1:]
    lines = list(enumerate(text.split("\n"))) if re.match(r"\s*\{.*\}\s*\n\s*\{", text) else []
    values, above = [], 0
    try:
        for above, line in lines:  # noqa: B007 (an error names the line)
            values += [json.loads(line)] if line.strip() else []
        return values or json.loads(text)
    except json.JSONDecodeError as error:
        place = f"{name}, line {above + error.lineno}, column {error.colno}"
        raise InputError(f"{place}: not valid JSON ({error.msg}).") from None
    except (RecursionError, ValueError):
        raise InputError(f"{name}: JSON that is nested too deeply, or has a huge number.") from None


def are_records(value: Any) -> bool:
    """Tell a list of rows from a P table, whose dictionaries hold only lists of lists."""
    is_list = isinstance(value, list) and value and all(isinstance(x, Mapping) for x in value)
    return bool(is_list) and not all(isinstance(x, list | tuple) for x in value[0].values())


def record_columns(records: Sequence[Mapping[str, Any]]) -> tuple[list[str], list[Any]]:
    """Return every key that a record has, and its values. A nested key is called "outer/inner"."""
    rows = [dict(flattened(record)) for record in records]
    names = list(dict.fromkeys(name for row in rows for name in row))
    return names, [[row.get(name) for row in rows] for name in names]
