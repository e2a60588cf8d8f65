"""Getting a UCI file. Nothing reaches the destination until its checksum has been verified."""

import hashlib
import io
import tempfile
import threading
import time
import zipfile
import zlib
from concurrent.futures import Future
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from statecodes.datasets.catalogue import UciSet, uci_set
from statecodes.datasets.uci import values_digest
from statecodes.errors import InputError
from statecodes.storage import atomic_path

MAX_BYTES = 20_000_000  # the largest file has 3.5 MB
RETRY_PAUSE = 1.0  # seconds; it doubles with each round


class FetchError(InputError):
    """No source gave the right file. The message says why, and how to supply the file."""


class _SourceFailed(Exception):
    """One source failed. `lasting` says that asking again would not help."""

    def __init__(self, reason: str, lasting: bool = False) -> None:
        super().__init__(reason)
        self.lasting = lasting


def fetch(
    name: str,
    folder: str | Path,
    mirror: str | Path | None = None,
    timeout: float = 60.0,
    retries: int = 2,
) -> Path:
    """Return the path of the data set's verified file in `folder`, getting it if need be.

    `mirror` is a folder or URL that holds `<name>/<file>`. When given, it is the only source.
    `timeout` bounds the whole of each attempt, in seconds, and each source gets `retries` more.
    """
    entry = uci_set(name)
    destination = Path(folder) / entry.file
    failures = {}
    if destination.exists():
        try:
            _verify(entry, _read(destination))
        except _SourceFailed as failure:
            failures[str(destination)] = failure
        else:
            return destination

    sources = [_in_mirror(entry, str(mirror))] if mirror else list(entry.urls)
    for attempt in range(retries + 1):
        if attempt and sources:
            time.sleep(RETRY_PAUSE * 2 ** (attempt - 1))
        for source in sources:
            try:
                content = _get(entry, source, timeout)
            except _SourceFailed as failure:
                failures[source] = failure
                continue
            with atomic_path(destination) as scratch:
                scratch.write_bytes(content)
            return destination
        sources = [source for source in sources if not failures[source].lasting]

    reasons = "; ".join(f"{_without_login(source)}: {why}" for source, why in failures.items())
    raise FetchError(
        f"Could not get {entry.title} ({reasons}). Save {entry.file} from {entry.urls[0]} as "
        f"{destination}, or set STATECODES_DATA_MIRROR to a folder or URL that holds "
        f"{name}/{entry.file}."
    )


def _is_url(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def _without_login(source: str) -> str:
    """Keep a mirror's password out of logs and reports."""
    if not _is_url(source):
        return source
    scheme, _, rest = source.partition("://")
    host, slash, path = rest.partition("/")
    return f"{scheme}://{host.rpartition('@')[2]}{slash}{path}"


def _in_mirror(entry: UciSet, mirror: str) -> str:
    if _is_url(mirror):
        return f"{mirror.rstrip('/')}/{entry.name}/{entry.file}"
    if mirror.startswith("file://"):
        mirror = url2pathname(urlsplit(mirror).path)
    return str(Path(mirror).expanduser() / entry.name / entry.file)


def _get(entry: UciSet, source: str, timeout: float) -> bytes:
    content = _download(source, timeout) if _is_url(source) else _read(Path(source))
    if content.lstrip()[:15].lower().startswith((b"<!doctype html", b"<html")):
        raise _SourceFailed("a web page, not the data", lasting=not _is_url(source))
    if source.endswith(".zip"):
        content = _unzip(content, entry.file)
    _verify(entry, content, lasting=not _is_url(source))
    return content


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES)
    except OSError as error:
        raise _SourceFailed(str(error.strerror).lower(), lasting=True) from None


class _BoundedBuffer(io.BytesIO):
    def write(self, chunk: Any) -> int:
        if self.tell() + len(chunk) > MAX_BYTES:
            raise _SourceFailed(f"more than {MAX_BYTES:,} bytes", lasting=True)
        return super().write(chunk)


def _download(url: str, timeout: float) -> bytes:
    # These are slow to import, and a mirror on disk does not need them.
    import pooch
    import requests

    # A socket's time-out restarts with every byte, so a trickle would never trip it. The download
    # runs in a thread that can be abandoned, and that stops when it next writes to the buffer.
    result: Future[bytes] = Future()
    buffer = _BoundedBuffer()

    def download() -> None:
        try:
            pooch.HTTPDownloader(timeout=2 * timeout, chunk_size=16384)(url, buffer, None)
            result.set_result(buffer.getvalue())
        except Exception as error:
            result.set_exception(error)

    threading.Thread(target=download, daemon=True).start()
    try:
        return result.result(timeout)
    except (TimeoutError, requests.Timeout):
        raise _SourceFailed(f"not finished within {timeout:g} s") from None
    except requests.HTTPError as error:
        status = error.response.status_code if error.response is not None else 0
        raise _SourceFailed(f"HTTP {status}", lasting=status in (401, 403, 404, 410)) from None
    except requests.exceptions.SSLError:
        raise _SourceFailed("no secure connection; its certificate may have expired") from None
    except requests.ConnectionError:
        raise _SourceFailed("no connection") from None
    except ValueError:
        raise _SourceFailed("not a valid URL or response", lasting=True) from None
    except requests.RequestException:
        raise _SourceFailed("the download broke off") from None
    finally:
        buffer.close()


def _unzip(content: bytes, member: str) -> bytes:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive, archive.open(member) as file:
            return file.read(MAX_BYTES)
    except KeyError:
        raise _SourceFailed(f"the zip holds no {member}", lasting=True) from None
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError):
        raise _SourceFailed("a damaged zip") from None


def _verify(entry: UciSet, content: bytes, lasting: bool = True) -> None:
    found = hashlib.sha256(content).hexdigest()
    if found != entry.sha256 and not _has_known_values(entry, content):
        raise _SourceFailed(
            f"wrong checksum, SHA-256 {found[:12]} where {entry.sha256[:12]} is expected", lasting
        )


def _has_known_values(entry: UciSet, content: bytes) -> bool:
    if entry.values_sha256 is None:
        return False
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / entry.file
        path.write_bytes(content)
        try:
            return values_digest(entry.name, path) == entry.values_sha256
        except InputError:
            return False
