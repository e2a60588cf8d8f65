"""The options for reading a table. The command line and the config are made from such lists."""

from dataclasses import dataclass, field
from typing import Any, Literal


def option(shown_as: str | None, help: str, default: Any = None, flag: str | None = None) -> Any:
    """Return a field. A `default` of `list` or `dict` stands for an empty one."""
    about = {"metavar": shown_as, "help": help, "flag": flag}
    if callable(default):
        return field(default_factory=default, metadata=about)
    return field(default=default, metadata=about)


@dataclass(frozen=True, kw_only=True)
class TableOptions:
    missing: list[str] = option(
        "CODE...", "What stands for a missing value, as -999 or as COLUMN=99.", list
    )
    sheet: str | None = option("NAME", "The sheet, if a workbook holds several tables.")
    decimal: Literal["point", "comma"] | None = option(
        "point|comma", "The decimal mark, if the file leaves it unclear."
    )
