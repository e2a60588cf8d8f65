"""What has been released, as listed in released_interface.json. Add to it, and never cut it."""

import inspect
import json
import pkgutil
import re

import interface
import pytest
from interface import FROZEN, ROOT

import statecodes

RELEASED = json.loads(FROZEN.read_bytes())


def test_all_that_is_public_is_frozen():
    pytest.importorskip("gymnasium")
    assert interface.extended(RELEASED) == RELEASED, "Run `python tests/interface.py`."


@pytest.mark.parametrize(("name", "released"), RELEASED["calls"].items(), ids=RELEASED["calls"])
def test_a_released_call_still_binds(name, released):
    found = pkgutil.resolve_name(name)
    if released is None:
        return
    now = dict(inspect.signature(found).parameters)
    now.pop("self", None)
    for place, (argument, kind, default) in enumerate(released):
        if kind == "POSITIONAL_OR_KEYWORD":
            assert (list(now)[place], now[argument].kind.name) == (argument, kind)
        if default != "required":
            assert repr(now[argument].default) == default
    added = now.keys() - {argument for argument, *_ in released}
    assert len(now) - len(added) == len(released)
    assert all(now[argument].default is not inspect.Parameter.empty for argument in added)


@pytest.mark.parametrize(("command", "flags"), RELEASED["flags"].items())
def test_released_flags_stay(command, flags):
    assert set(flags) <= set(interface.flags()[command])


def test_released_targets_stay():
    files = [ROOT / "Snakefile", *ROOT.glob("workflow/rules/*.smk")]
    rules = re.findall(r"^rule (\w+):", "".join(f.read_text("utf-8") for f in files), re.MULTILINE)
    assert set(RELEASED["targets"]) <= set(rules)


def test_released_config_keys_stay():
    assert set(RELEASED["config_keys"]) <= interface.config_keys()


def test_type_checkers_see_the_real_names(tmp_path):
    api = pytest.importorskip("mypy.api")
    program = tmp_path / "program.py"
    program.write_text(
        f"from statecodes import {', '.join(statecodes.__all__)}\n"
        "from statecodes import Nonsense\n"
        "GeCRP(resolution='high')\n"
    )
    # Only this package is followed, since its libraries take half a minute to check.
    settings = tmp_path / "mypy.ini"
    settings.write_text(
        f"[mypy]\nmypy_path = {ROOT / 'src'}\nno_site_packages = True\n"
        f"ignore_missing_imports = True\nfollow_imports = silent\ncache_dir = {tmp_path}\n"
    )
    report = api.run([str(program), "--config-file", str(settings)])[0]
    assert re.findall(r"program.py:(\d+): error", report) == ["2", "3"]
