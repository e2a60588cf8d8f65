"""The paper's names for a model with a kernel (Eq. 18), such as geCRP/goal/L."""

import math
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from statecodes.errors import InputError
from statecodes.papers.verdict import Departure


class Scheme(NamedTuple):
    model: str
    kernel: str

    def __str__(self) -> str:
        return f"geCRP/{self.model}/{self.kernel}"


def parse_scheme(name: str) -> Scheme:
    """Split "geCRP/goal/L", or just "goal/L". `check_task` and `check_kernel` judge the parts."""
    parts = [part.strip() for part in name.split("/")]
    if parts[0].casefold() == "gecrp":
        del parts[0]
    if len(parts) != 2:
        raise InputError(f"{name!r} is not a scheme. Write geCRP/MODEL/KERNEL, as in geCRP/goal/L.")
    return Scheme(*parts)


def departure(
    scheme: str, alpha: float, scale: float | None, printed: Mapping[str, Any]
) -> Departure:
    """Say how an experiment differs from its `printed` set-up. Another kernel is an equation."""
    if parse_scheme(scheme) != parse_scheme(printed["scheme"]):
        return "changed equation"
    same = (alpha, scale) == (printed["alpha"], printed["lambda"])
    return "none" if same else "calibrated setting"


def is_power_of_ten(scale: float) -> bool:
    return math.isclose(scale, 10.0 ** round(math.log10(scale)))


def format_scale(scale: float) -> str:
    """Write λ shortly: 0.1, 4e-5."""
    return f"{scale:g}" if 0.01 <= scale < 1e4 else re.sub(r"\.?0*e\+?(-?)0*", r"e\1", f"{scale:e}")


def describe(scheme: str, alpha: float, scale: float | None) -> str:
    """Return, say, "geCRP/goal/L, α = 0.008, λ = 1e-7"."""
    parts = [scheme, f"α = {alpha:g}"]
    return ", ".join(parts if scale is None else [*parts, f"λ = {format_scale(scale)}"])
