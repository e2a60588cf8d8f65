"""Results that every start of the workflow would otherwise work out again.

They are kept in `.snakemake/`, each under a digest of all that it depends on, and can be deleted.
"""

import hashlib
import json
import shutil
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from statecodes.commands.bundle import PACKAGE
from statecodes.spaces.files.companions import files_read
from statecodes.storage import write_text

_FOLDER = Path(".snakemake/statecodes")


def remembered(compute: Callable[[], Any], *key: object) -> Any:
    """Return `compute()`, which is JSON data and follows from `key` and this package's code."""
    path = cache_path(".json", *key)
    with suppress(OSError, ValueError):
        return json.loads(path.read_bytes())
    result = compute()
    if is_kept():
        write_text(path, json.dumps(result))
    return result


def cache_path(suffix: str, *key: object) -> Path:
    """Return the file for a result that follows from `key` and this package's code."""
    return _installation() / (_digest(key) + suffix)


def is_kept() -> bool:
    """Results are kept only in a folder where the workflow has run."""
    return _FOLDER.parent.is_dir()


def file_state(path: Path) -> tuple[object, ...]:
    """Return what tells a file from its earlier versions. Nobody can set back the last part."""
    status = path.stat()
    return str(path), status.st_size, status.st_mtime_ns, status.st_ctime_ns


def source_state(path: Path) -> list[tuple[object, ...]]:
    """Return the state of a user's file, and of each other file that its reader opens."""
    return list(map(file_state, filter(Path.is_file, files_read(path))))


@cache
def _installation() -> Path:
    folder = _FOLDER / _digest((sys.version, sorted(map(file_state, PACKAGE.rglob("*.py")))))
    if not folder.is_dir():
        shutil.rmtree(_FOLDER, ignore_errors=True)
    return folder


def _digest(key: object) -> str:
    return hashlib.sha256(repr(key).encode()).hexdigest()[:24]
