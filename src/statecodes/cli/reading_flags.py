"""The flags that say how a file is read, made from the lists of options that the config shares."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import MISSING, fields
from typing import Annotated, Any, get_origin

from typer import Option

from statecodes.errors import InputError
from statecodes.spaces.options import ROLES, SpaceOptions

Command = Callable[..., None]


def reads(options: type) -> Callable[[Command], Command]:
    """Give a command a flag for each option, in place of its keyword-only parameter `reading`.

    The command receives them as a dictionary.
    """
    flags, defaults = {}, {}
    for each in fields(options):
        kind = {"decimal": str | None}.get(each.name, each.type)
        kind = list[str] | None if get_origin(kind) in (list, dict) else kind
        about = dict(each.metadata)
        flag = about.pop("flag") or f"--{each.name.replace('_', '-')}"
        defaults[each.name] = None if each.default is MISSING else each.default
        flags[each.name] = Annotated[kind, Option(flag, **about, show_default=kind is int)]
    for role, about_role in ROLES.items() if flags.pop("columns", None) else ():
        several = Option(f"--{role}", metavar="COLUMN...", help=about_role)
        flags[f"{role}_column"] = Annotated[list[str] | None, several]

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def with_flags(**given: Any) -> None:
            reading = {name: given.pop(name) for name in flags}
            columns = {role: reading.pop(f"{role}_column", None) for role in ROLES}
            if options is SpaceOptions:
                reading["columns"] = {role: each for role, each in columns.items() if each} or None
                reading["terrain"] = dict(map(_terrain_cost, reading["terrain"] or [])) or None
            command(**given, reading=reading | {"missing": reading["missing"] or []})

        signature, keyword = inspect.signature(command), inspect.Parameter.KEYWORD_ONLY
        parameters = [each for each in signature.parameters.values() if each.name != "reading"] + [
            inspect.Parameter(name, keyword, default=defaults.get(name), annotation=kind)
            for name, kind in flags.items()
        ]
        with_flags.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
        with_flags.__annotations__ = {each.name: each.annotation for each in parameters}
        return with_flags

    return decorate


def _terrain_cost(text: str) -> tuple[str, float]:
    symbol, _, cost = text.rpartition("=")
    try:
        return symbol, float(cost)
    except ValueError:
        raise InputError(f"--terrain takes SYMBOL=COST, such as T=5, not {text!r}.") from None
