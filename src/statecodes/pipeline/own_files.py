"""The files of the user's own entries, each either a source or the output of one of their rules."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from statecodes.errors import InputError
from statecodes.pipeline.config.root import Config

SECTIONS = ("own_spaces", "own_tables", "own_logs")


@dataclass(frozen=True)
class OwnFiles:
    """`is_made` says whether a rule makes a file. Ask only once all the rules have been read."""

    config: Config
    is_made: Callable[[str], bool]

    def inputs(self, section: str, name: str) -> list[str]:
        """Return the entry's file if a rule makes it, and otherwise nothing."""
        return list(filter(self.is_made, [str(getattr(self.config, section)[name].file)]))

    def entry(self, section: str, name: str) -> dict[str, Any]:
        """Return the entry for its job's recipe, where a source's path stands for its content."""
        if self._faults:
            raise InputError("\n  ".join(["The config cannot be used.", *self._faults]))
        entry, made = getattr(self.config, section)[name].model_dump(), self.inputs(section, name)
        return entry | {"file": made[0]} if made else entry

    @cached_property
    def _faults(self) -> list[str]:
        # Sought before any job starts, since Snakemake deletes old results before a job can fail.
        faults = []
        for section in SECTIONS:
            for name, entry in getattr(self.config, section).items():
                try:
                    if not self.inputs(section, name):
                        entry.check()
                except InputError as error:
                    faults.append(f"{section}.{name}: {error}")
        return faults
