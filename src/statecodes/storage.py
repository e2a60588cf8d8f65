"""Atomic writes, and the versioned .npz and JSON files that hold tables, chains and models."""

import bz2
import csv
import gzip
import hashlib
import io
import json
import lzma
import os
import re
import shutil
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.npyio import NpzFile
from numpy.typing import ArrayLike

from statecodes.errors import InputError

_HEADER = "__header__"
_NUMBER = r"[-+]?((\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?|inf|nan)"
_ONLY_NUMBERS = re.compile(rf"{_NUMBER}((, ?|[; ]){_NUMBER})*", re.IGNORECASE)
# Text that begins with apostrophes of its own gets one more, so that the guard can be undone.
_LIKE_FORMULA = re.compile(r"'*[-=+@\t\r]")
_COMPUTES = re.compile(r"\s*=|.*[(|!]", re.DOTALL)  # a formula, a call or a link

COMPRESSORS: dict[str, Callable[[Any], Any]] = {
    # With no name and no date inside, the same table gives the same bytes.
    ".gz": lambda file: gzip.GzipFile("", "wb", fileobj=file, mtime=0),
    ".bz2": lambda file: bz2.open(file, "wb"),  # noqa: SIM115
    ".xz": lambda file: lzma.open(file, "wb"),  # noqa: SIM115
}


@dataclass
class Batch:
    """The finished scratch file for each path, and the texts that `write_csv` guarded."""

    scratches: dict[Path, Path] = field(default_factory=dict)
    targets: dict[Path, Path] = field(default_factory=dict)  # by scratch file
    guarded: dict[str, None] = field(default_factory=dict)


_batch: ContextVar[Batch] = ContextVar("batch")


@contextmanager
def written_together() -> Iterator[Batch]:
    """Let no file of this block take its place until all are written, since a disk may fill."""
    if outer := _batch.get(None):
        yield outer
        return
    token = _batch.set(batch := Batch())
    try:
        yield batch
        for scratch in batch.scratches.values():
            scratch.replace(batch.targets[scratch])
    finally:
        _batch.reset(token)
        for scratch in batch.targets:
            scratch.unlink(missing_ok=True)


@contextmanager
def atomic_path(path: str | Path, follow_link: bool = True) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` only if the block succeeds.

    A file keeps its mode, and a symbolic link is written through.
    """
    path = Path(path)
    target = real_path(path) if follow_link else path
    if follow_link and os.path.lexists(target) and not target.is_file():
        raise InputError(f"{path}: is not a file, and cannot be replaced.")
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = target.with_name(f".{path.stem}.{os.getpid()}.partial{path.suffix}")
    with written_together() as batch:
        batch.targets[scratch] = target
        try:
            if existed := target.is_file():
                scratch.touch(0o600)  # what was private is not readable meanwhile
            yield scratch
            if existed:
                shutil.copymode(target, scratch)
        except OSError as error:
            # A full disk names no file, and the scratch name would mean nothing to the user.
            if error.errno and error.filename in (None, str(scratch)):
                raise OSError(error.errno, error.strerror, str(path)) from error
            raise
        batch.scratches[path] = scratch


def real_path(path: Path) -> Path:
    """Return where a write to `path` lands, even through folders that do not exist yet."""
    return Path(os.path.realpath(path))


def check_destination(folder: Path, names: Iterable[str], sources: Iterable[Path]) -> None:
    """Refuse, before any long computation, a folder in which `names` cannot safely be written."""
    real = real_path(folder)
    existing = next(place for place in (real, *real.parents) if place.exists())
    if not existing.is_dir():
        raise InputError(f"{existing}: is a file, where a folder for the results is needed.")
    if not os.access(existing, os.W_OK):
        raise InputError(f"{existing}: cannot be written to. Choose another folder.")
    for source, name in product(sources, names):
        if is_same_file(source, folder / name):
            raise InputError(
                f"{source}: is an input, and would be overwritten by the results. "
                "Choose another --out."
            )


def is_same_file(first: Path, second: Path) -> bool:
    first, second = real_path(first), real_path(second)
    return first.exists() and second.exists() and first.samefile(second)


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_text(path: str | Path, text: str) -> None:
    with atomic_path(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")


def write_json(path: str | Path, content: Any) -> None:
    write_text(path, json.dumps(content, indent=2, ensure_ascii=False, allow_nan=False) + "\n")


class Copied(str):
    """Text from the user's own table, which `write_csv` guards only if it would compute."""


def write_csv(path: str | Path, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Write a table, compressed if its name ends in one of `COMPRESSORS`.

    None and NaN become empty cells, and a text that would run as a formula gets an apostrophe.
    """
    with _table(path, header) as (write_rows, cell):
        write_rows(map(cell, row) for row in rows)


def write_columns(path: str | Path, columns: Mapping[str, Any]) -> None:
    """As `write_csv`, but quicker, since a column of plain numbers needs no look at each cell."""
    with _table(path, list(columns)) as (write_rows, cell):

        def cells(column: Any) -> Iterable[Any]:
            if not isinstance(column, np.ndarray):
                return column if isinstance(column, range) else map(cell, column)
            is_plain = column.dtype.kind in "biuf" and not np.isnan(column).any()
            return column.tolist() if is_plain else map(cell, column.tolist())

        write_rows(zip(*map(cells, columns.values()), strict=True))


@contextmanager
def _table(path: str | Path, header: Sequence[str]) -> Iterator[tuple[Any, Any]]:
    """Yield the function that writes rows, and the one that makes a value fit for a cell."""

    def cell(value: Any) -> Any:
        if isinstance(value, str) and _needs_guard(value):
            batch.guarded[value] = None
            return f"'{value}"
        return None if isinstance(value, float) and np.isnan(value) else value

    compress = COMPRESSORS.get(Path(path).suffix.lower(), lambda file: file)
    with (
        written_together() as batch,
        atomic_path(path) as scratch,
        scratch.open("wb") as file,
        io.TextIOWrapper(compress(file), encoding="utf-8", newline="") as text,
    ):
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(map(cell, header))
        yield writer.writerows, cell


def _needs_guard(text: str) -> bool:
    if not _LIKE_FORMULA.match(text) or _ONLY_NUMBERS.fullmatch(text):
        return False
    return not isinstance(text, Copied) or text[0] == "'" or bool(_COMPUTES.match(text))


def unguarded(text: str) -> str:
    """Return a cell's text as it was before `write_csv` guarded it.

    >>> [unguarded(text) for text in ("'=a", "''=a", "'t Zandt")]
    ['=a', "'=a", "'t Zandt"]
    """
    return text[1:] if text.startswith("'") and _LIKE_FORMULA.match(text) else text


def save_arrays(
    path: str | Path,
    kind: str,
    version: int,
    arrays: Mapping[str, ArrayLike],
    metadata: Mapping[str, Any] | None = None,
) -> None:
    """Store arrays and JSON metadata, marked with what they are and their format version."""
    metadata = metadata or {}
    contents = [*arrays, *metadata]  # so that the loss of an optional member is noticed too
    header = {"kind": kind, "version": version, "metadata": metadata, "contents": contents}
    members: dict[str, Any] = {_HEADER: json.dumps(header), **arrays}
    if any(np.asarray(array).dtype.hasobject for array in arrays.values()):
        raise ValueError("An array of Python objects would be stored as a pickle.")
    with atomic_path(path) as scratch, scratch.open("wb") as file:
        np.savez_compressed(file, **members)


class _Members(dict[str, np.ndarray]):
    """A file's arrays. Older files do not list theirs, so a lost one shows when it is asked for."""

    path: str | Path

    def __missing__(self, name: str) -> np.ndarray:
        raise _damaged(self.path, f"damaged (it lacks {name!r})")


def load_arrays(
    path: str | Path, kind: str, version: int
) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    """Return the arrays and metadata that `save_arrays` stored, in any format up to `version`."""
    with opening(path, kind), Path(path).open("rb") as file, NpzFile(file) as archive:
        arrays = _Members(archive)
        arrays.path = path
        header = json.loads(str(arrays.pop(_HEADER)))
        _check_format(path, header["kind"], header["version"], kind, version)
        for name in header.get("contents", ()):
            if name not in arrays and name not in header["metadata"]:
                raise KeyError(name)
        return arrays, header["metadata"]


def stored_kind(path: str | Path) -> str | None:
    """Return the kind under which `save_arrays` stored a file, or None for any other file."""
    try:
        with opening(path, "array"), Path(path).open("rb") as file, NpzFile(file) as archive:
            return str(json.loads(str(archive[_HEADER]))["kind"])
    except InputError:
        return None


def save_json(path: str | Path, kind: str, version: int, content: Mapping[str, Any]) -> None:
    write_json(path, {"kind": kind, "format_version": version, **content})


def load_json(path: str | Path, kind: str, version: int) -> dict[str, Any]:
    """Return the content that `save_json` stored, in any format up to `version`."""
    with opening(path, kind):
        content = dict(json.loads(Path(path).read_bytes()))
        # Summaries of format version 1 may not say their kind.
        _check_format(path, content.pop("kind", kind), content.pop("format_version"), kind, version)
        return content


@contextmanager
def opening(path: str | Path, kind: str) -> Iterator[None]:
    """Report whatever goes wrong while a stored file is turned into an object as its damage."""
    damage = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError)
    try:
        yield
    except InputError:
        raise
    except FileNotFoundError:
        raise InputError(f"{path}: no such file.") from None
    except (*damage, AttributeError, LookupError, TypeError, ValueError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise _damaged(path, f"damaged, or not a statecodes {kind} file ({cause})") from None


def _damaged(path: str | Path, cause: str) -> InputError:
    return InputError(f"{path}: {cause}. Delete it and run the command that made it again.")


def _check_format(path: str | Path, kind: str, version: int, wanted: str, newest: int) -> None:
    if kind != wanted:
        raise InputError(f"{path}: holds {kind!r}, where {wanted!r} is needed.")
    if not 1 <= version <= newest:
        raise InputError(
            f"{path}: has format version {version}, and this release reads up to version "
            f"{newest}. Upgrade statecodes, or delete it and run the command that made it again."
        )
