"""Files as people save them: compressed or not, with any line ends, in any usual encoding."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from pathlib import Path

from charset_normalizer import from_bytes

from statecodes.errors import InputError
from statecodes.tables.unread import refuse_unread

MAX_BYTES = 200 * 10**6
ZIP_MARK = b"PK\x03\x04"

_ENCODINGS = ["utf_8", "cp1252", "utf_16", "utf_32"]
_UNPACKERS = {rb"\x1f\x8b": gzip.open, rb"BZh\d1AY": bz2.open, rb"\xfd7zXZ": lzma.open}
_DAMAGE = (EOFError, OSError, RuntimeError, lzma.LZMAError, zipfile.BadZipFile, zlib.error)


def read_text(path: str | Path) -> tuple[str, str]:
    """Return a file's text, with "\\n" line ends, and the name of its encoding."""
    return decode(read_bytes(path), str(path))


def decode(content: bytes, name: str) -> tuple[str, str]:
    # Maps and tables are not prose, so the library's tests for plausible language are turned off.
    found = from_bytes(
        content,
        steps=1,
        chunk_size=1,
        threshold=float("inf"),
        cp_isolation=_ENCODINGS,
        preemptive_behaviour=False,
    ).best()
    if found is None or "\0" in (text := str(found)):
        raise InputError(f"{name}: not text in a known encoding. Save it as UTF-8 text.")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"), found.encoding


def read_bytes(path: str | Path, limit: int = MAX_BYTES) -> bytes:
    """Return a file's content, unpacked if it is gzip, bzip2, xz, or a zip of one file."""
    try:
        with Path(path).open("rb") as file:
            content = None if Path(path).stat().st_size > limit else file.read(limit + 1)
    except FileNotFoundError:
        raise InputError(f"{path}: no such file.") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}).") from None
    try:
        content = content and _unpacked(content, limit + 1, path)
    except _DAMAGE as error:
        raise InputError(f"{path}: is damaged, or protected by a password ({error}).") from None
    if content is None or len(content) > limit:
        raise InputError(
            f"{path}: is larger than the limit of {limit // 10**6} MB, unpacked. Use a part of it."
        )
    refuse_unread(content, path)
    return content


def _unpacked(content: bytes, size: int, path: str | Path) -> bytes:
    for mark, unpack in _UNPACKERS.items():
        if re.match(mark, content):
            return unpack(io.BytesIO(content)).read(size)  # type: ignore[operator]
    if not content.startswith(ZIP_MARK):
        return content
    archive = zipfile.ZipFile(io.BytesIO(content))
    names = [name for name in archive.namelist() if not re.search(r"/$|(^|/)(\.|__MACOSX)", name)]
    if any(name.endswith((".xml", ".npy", "/data.pkl")) for name in names) and (
        names[1:] or names[0].endswith(".npy")
    ):
        return content  # a workbook, or NumPy's arrays
    if len(names) != 1:
        raise InputError(f"{path}: is an archive of {len(names)} files. Unpack it, and name one.")
    return archive.open(names[0]).read(size)
