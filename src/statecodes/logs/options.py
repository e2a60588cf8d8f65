"""The options for reading a log of sensors."""

from dataclasses import dataclass

from statecodes.tables.options import TableOptions, option

_ONE, _SEVERAL = "COLUMN", "COLUMN..."


@dataclass(frozen=True, kw_only=True)
class LogOptions(TableOptions):
    reward: str | None = option(_ONE, "What the step earned.")
    terminated: str | None = option(_ONE, "Flags a true end. Without a reward, this is the goal.")
    truncated: str | None = option(_ONE, "Flags a time-out.")
    episode: list[str] = option(_SEVERAL, "What tells one run from another.", list)
    time: list[str] = option(_SEVERAL, "What puts the rows in order: a clock or a counter.", list)
    observation: list[str] = option(_SEVERAL, "Use just these sensors, not every column.", list)
    next: list[str] = option(
        _SEVERAL, "The next values of --observation, if not named like next_x.", list
    )
    ignore: list[str] = option(_SEVERAL, "Leave these out.", list)
