"""The public interface. Run this file to add what is new to released_interface.json."""

import inspect
import json
import pkgutil
import re
from functools import cached_property
from pathlib import Path

import typer

from statecodes.cli.main import app
from statecodes.pipeline.config.root import Config

ROOT = Path(__file__).parents[1]
FROZEN = Path(__file__).with_name("released_interface.json")
PUBLIC = re.findall(r"^   ([\w.]+)$", (ROOT / "docs/reference/api.md").read_text("utf-8"), re.M)
NEVER_MADE_BY_USERS = ("Policy", "control.controller.Run")


def members(thing):
    """The public methods and properties that a class has from this package, by name."""
    found = {}
    for name, member in inspect.getmembers(thing) if inspect.isclass(thing) else []:
        function = member.func if isinstance(member, cached_property) else member
        home = getattr(getattr(function, "fget", function), "__module__", None) or ""
        if home.startswith("statecodes") and (name == "__call__" or not name.startswith("_")):
            found[name] = member
    return found


def arguments(thing):
    """Each argument's name, kind and default. None for a property or an exception."""
    if not callable(thing) or (inspect.isclass(thing) and issubclass(thing, Exception)):
        return None
    return [
        [one.name, one.kind.name, "required" if one.default is one.empty else repr(one.default)]
        for one in inspect.signature(thing).parameters.values()
        if one.name != "self"
    ]


def calls():
    found = {}
    for name in PUBLIC:
        key = ":".join(f"statecodes.{name}".rsplit(".", 1))
        thing = pkgutil.resolve_name(key)
        found[key] = None if name in NEVER_MADE_BY_USERS else arguments(thing)
        for title, member in members(thing).items():
            if title not in ("to_arrays", "from_arrays"):
                found[f"{key}.{title}"] = arguments(member)
    return found


def flags():
    return {
        name: [flag for one in command.params for flag in one.opts + one.secondary_opts]
        for name, command in typer.main.get_command(app).commands.items()
    }


def config_keys():
    schema = Config.model_json_schema()

    def keys(part, prefix):
        if "$ref" in part:
            yield from keys(schema["$defs"][part["$ref"].rpartition("/")[2]], prefix)
        for option in part.get("anyOf", []):
            yield from keys(option, prefix)
        if isinstance(part.get("additionalProperties"), dict):
            yield from keys(part["additionalProperties"], f"{prefix}*.")
        for key, value in part.get("properties", {}).items():
            yield prefix + key
            yield from keys(value, f"{prefix}{key}.")

    return set(keys(schema, ""))


def extended(frozen):
    """`frozen`, with all that the package now offers."""
    options = {name: {flag for flag in all_ if flag[0] == "-"} for name, all_ in flags().items()}
    return frozen | {
        "calls": frozen["calls"] | calls(),
        "flags": {
            name: sorted(now.union(frozen["flags"].get(name, []))) for name, now in options.items()
        },
        "config_keys": sorted(config_keys().union(frozen["config_keys"])),
    }


if __name__ == "__main__":
    parts = []
    for title, part in extended(json.loads(FROZEN.read_bytes())).items():
        if isinstance(part, dict):
            lines = ",\n".join(f'  "{key}": {json.dumps(value)}' for key, value in part.items())
            parts.append(f' "{title}": {{\n{lines}\n }}')
        else:
            parts.append(f' "{title}": {json.dumps(part)}')
    FROZEN.write_text("{\n" + ",\n".join(parts) + "\n}\n", "utf-8")
