import os
import runpy
import subprocess
import sys

import numba
import pytest

PROGRAM = """
from statecodes.compiling import compiled

@compiled
def inner(x):
    return 2 * x

@compiled(nogil=True)
def outer(x):
    return inner(x) + 1
"""


@pytest.fixture
def fresh(tmp_path, monkeypatch):
    """Return a function that defines `outer` anew, as another run of a program would."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    (tmp_path / "program.py").write_text(PROGRAM)
    return lambda: runpy.run_path(str(tmp_path / "program.py"), run_name="__main__")["outer"]


DAMAGES = {
    "emptied": lambda old: b"",
    "cut": lambda old: old[: len(old) // 2],
    "a block of zeros": lambda old: old[:400] + bytes(len(old[400:3000])) + old[3000:],
}


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("damage", DAMAGES.values(), ids=DAMAGES)
def test_a_damaged_cache_is_compiled_again_and_then_kept(tmp_path, fresh, suffix, damage):
    assert fresh()(1) == 3
    files = list(tmp_path.rglob(f"*.{suffix}"))
    assert len(files) == 2
    for file in files:
        file.write_bytes(damage(file.read_bytes()))
    mended, kept = fresh(), fresh()
    assert (mended(20), kept(20)) == (41, 41)
    assert (len(mended.stats.cache_hits), len(kept.stats.cache_hits)) == (0, 1)


def test_a_fault_in_the_code_is_still_reported(fresh):
    with pytest.raises(numba.TypingError):
        fresh()(None)


FULL_DISK = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))\n"


@pytest.mark.parametrize("obstacle", ["a full disk", "no folder"])
def test_code_runs_with_one_warning_where_no_cache_can_be_written(tmp_path, obstacle):
    program, blocked = tmp_path / "program.py", tmp_path / "__pycache__"
    program.write_text(FULL_DISK * (obstacle == "a full disk") + PROGRAM + "print(outer(20))")
    if obstacle == "no folder":
        blocked.touch()
    places = dict.fromkeys(["NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "HOME"], str(blocked))
    run = subprocess.run(
        [sys.executable, "-B", program], env=os.environ | places, capture_output=True, text=True
    )
    assert run.stdout == "41\n"
    assert run.stderr.count("Set NUMBA_CACHE_DIR") == 1
