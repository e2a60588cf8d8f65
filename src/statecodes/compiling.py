"""Numba's compiler, with a cache on disk wherever one can be kept."""

import os
import warnings
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

from numba import NumbaError, njit  # type: ignore[attr-defined]
from numba.core import event  # Numba's documented Event API
from numba.extending import is_jitted, register_jitable


def compiled(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """Use as `@compiled` or `@compiled(nogil=True)`. The options are those of `numba.njit`."""
    if function is None:
        return partial(compiled, **options)
    try:
        dispatcher = njit(cache=True, **options)(function)
    except RuntimeError:
        _warn_of_no_cache()
        return njit(**options)(function)
    if is_jitted(dispatcher):  # NUMBA_DISABLE_JIT leaves it a plain function
        mending = partial(_compile_or_mend, dispatcher, dispatcher.compile)
        dispatcher.compile = mending  # type: ignore[method-assign]
    return dispatcher


def _compile_or_mend(dispatcher: Any, compile_for: Callable[[Any], Any], signature: Any) -> Any:
    """Compile, and if the cache is damaged or cannot be written, drop it and compile again."""
    kept = _KeptCode(dispatcher)
    for _ in range(2):  # reading may fail, and then writing
        try:
            kept.verify()
            entry = compile_for(signature)
        except NumbaError:
            raise
        except Exception as error:  # A damaged file can raise anything.
            if isinstance(error, OSError):
                _warn_of_no_cache()
            kept.drop()
        else:
            kept.seal()
            return entry
    # Code that was compiled but could not be written is still in memory.
    return compile_for(signature)


class _KeptCode:
    """One function's files in the cache. Numba would run damaged code, so each gets a checksum."""

    def __init__(self, dispatcher: Any) -> None:
        folder, name = Path(dispatcher.stats.cache_path), dispatcher.py_func.__name__
        self._files = lambda suffix: sorted(folder.glob(f"*.{name}-*.{suffix}"))

    def verify(self) -> None:
        for code in self._files("nbc"):
            with suppress(FileNotFoundError):  # not sealed yet, or dropped by another process
                if code.with_suffix(".nbs").read_bytes() != _checksum(code):
                    raise ValueError(f"{code} is damaged.")

    def seal(self) -> None:
        for code in self._files("nbc"):
            seal = code.with_suffix(".nbs")
            with suppress(OSError):
                if not seal.exists() or seal.read_bytes() != _checksum(code):
                    scratch = code.with_suffix(f".{os.getpid()}.nbt")
                    scratch.write_bytes(_checksum(code))
                    scratch.replace(seal)

    def drop(self) -> None:
        for file in self._files("nb[icst]"):
            file.unlink(missing_ok=True)


def _checksum(path: Path) -> bytes:
    return b"%08x" % zlib.crc32(path.read_bytes())


@cache
def _warn_of_no_cache() -> None:
    warnings.warn(
        "Compiled code cannot be kept, so each run compiles it again. "
        "Set NUMBA_CACHE_DIR to a folder that you can write to.",
        stacklevel=1,
    )


# Sums may be reordered, which lets loops use vector instructions. NaN and infinity keep their
# meaning, and a division by zero gives them.
vectorised = compiled(fastmath={"reassoc", "contract", "nsz"}, error_model="numpy")

# For the steps of a compiled function, since a call counts references to each array that it passes.
# Keep them in their caller's file: its cache notices no change elsewhere.
inlined: Any = register_jitable(error_model="numpy", forceinline=True)


class _TakeTurns(event.Listener):
    """Lets one process compile at a time, so that the others find its code in the cache.

    The workflow's jobs ask for this, since several start together and need the same functions.
    """

    def __init__(self, path: str) -> None:
        self._file, self._depth = os.open(path, os.O_CREAT | os.O_RDWR, 0o666), 0

    def on_start(self, event: Any) -> None:
        self._depth += 1
        if self._depth == 1:
            self._set(os.F_LOCK)

    def on_end(self, event: Any) -> None:
        self._depth -= 1
        if self._depth == 0:
            self._set(os.F_ULOCK)

    def _set(self, state: int) -> None:
        with suppress(OSError):  # A shared disk may have no locks, which only costs time.
            os.lockf(self._file, state, 0)


if _lock := os.environ.get("STATECODES_COMPILE_LOCK"):
    event.register("numba:compiler_lock", _TakeTurns(_lock))
