"""Numba's compiler, with a cache on disk wherever one can be kept."""

import os
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from numba import njit
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys


class _QuickCache(FunctionCache):
    """Loads code without first importing all of the compiler, which takes a quarter of a second.

    Where there is no code to load, the compiler still imports itself.
    """

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        target_context.refresh = partial(rtsys.initialize, target_context)
        try:
            return super().load_overload(sig, target_context)
        finally:
            del target_context.refresh


def compiled(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """Use as `@compiled` or `@compiled(nogil=True)`. The options are those of `numba.njit`."""
    if function is None:
        return partial(compiled, **options)
    try:
        dispatcher = njit(cache=True, **options)(function)
    except RuntimeError:
        warnings.warn(
            "Compiled code cannot be kept, so each run compiles it again. "
            "Set NUMBA_CACHE_DIR to a folder that you can write to.",
            stacklevel=1,
        )
        return njit(**options)(function)
    dispatcher._cache = _QuickCache(function)
    return dispatcher


# Sums may be reordered, which lets loops use vector instructions. NaN and infinity keep their
# meaning, and a division by zero gives them.
vectorised = compiled(
    fastmath={"reassoc", "contract", "nsz"}, error_model="numpy", no_cfunc_wrapper=True
)

# For the steps of a compiled function, since a call counts references to each array that it passes.
# Python never calls them, and leaving out its wrappers halves the time to compile. Keep them in
# their caller's file: its cache notices no change elsewhere.
_NO_WRAPPERS: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
inlined = njit(error_model="numpy", forceinline=True, **_NO_WRAPPERS)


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
