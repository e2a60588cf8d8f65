"""Files of named arrays as columns: NumPy's .npz, MATLAB's .mat and HDF5."""

import io
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import IO, Any

import numpy as np

from statecodes.errors import InputError
from statecodes.notes import Note

NUMPY, MATLAB, HDF5 = "NumPy arrays", "a MATLAB file", "HDF5"
Arrays = dict[str, np.ndarray]

_MOST_BYTES = 2 * 10**9
_NPY_MARK, _HDF5_MARK = b"\x93NUMPY", b"\x89HDF\r\n"
_EPISODE = re.compile(r"(?:.*/)?(?:episode|demo|traj|trajectory)_?(\d+)/(.+)")


def array_format(content: bytes) -> str | None:
    if content.startswith(_NPY_MARK) or re.match(rb"(?s)PK\x03\x04.{0,300}\.npy", content):
        return NUMPY
    if re.match(rb"MATLAB \d\.\d MAT-file", content):
        return MATLAB
    return HDF5 if content.startswith(_HDF5_MARK) else None


def read_arrays(content: bytes, name: str, notes: list[str]) -> Arrays:
    """Return a file's arrays. One in a group or a structure is called "group/name"."""
    format, file = array_format(content), io.BytesIO(content)
    try:
        if format == NUMPY:
            return _numpy_arrays(content, name, notes)
        if content.startswith(_HDF5_MARK, 512 * (format == MATLAB)):
            arrays = _hdf5_arrays(file, name)
            # MATLAB's version 7.3 is HDF5 with the axes reversed.
            return {k: v.T.squeeze() for k, v in arrays.items()} if format == MATLAB else arrays
        from scipy.io import loadmat

        return {
            key: value if hasattr(value, "toarray") else np.asarray(value)
            for key, value in flattened(loadmat(file, simplify_cells=True))
            if not key.startswith("__")
        }
    except InputError:
        raise
    except Exception as error:  # none of the libraries has one kind for a damaged file
        raise InputError(f"{name}: cannot be read as {format} ({error}).") from None


def flattened(tree: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in tree.items():
        if isinstance(value, Mapping):
            yield from flattened(value, f"{prefix}{key}/")
        else:
            yield f"{prefix}{key}", value


def _check_size(n_bytes: int, name: str) -> None:
    if n_bytes > _MOST_BYTES:
        raise InputError(f"{name}: unpacks to more than the limit of {_MOST_BYTES // 10**9} GB.")


def _numpy_arrays(content: bytes, name: str, notes: list[str]) -> Arrays:
    refusal = InputError(f"{name}: cannot be read as {NUMPY} (it holds pickled Python objects).")
    if content.startswith(_NPY_MARK) and _is_pickled(io.BytesIO(content)):
        raise refusal
    stored = np.load(io.BytesIO(content))
    if isinstance(stored, np.ndarray):
        return {key: stored[key] for key in stored.dtype.names or ()} or {"": stored}
    _check_size(sum(member.file_size for member in stored.zip.infolist()), name)
    members = dict(zip(stored, stored.zip.namelist(), strict=True))
    pickled = [key for key, member in members.items() if _is_pickled(stored.zip.open(member))]
    if len(pickled) == len(members):
        raise refusal
    for key in pickled:
        notes.append(Note("unused", f"Left out {key!r}, which holds pickled Python objects."))
    return {key: stored[key] for key in members if key not in pickled}


def _is_pickled(npy: IO[bytes]) -> bool:
    """The first line of a .npy file states its type, and O stands for objects."""
    return b"'|O'" in npy.readline(10_000)


def _hdf5_arrays(file: io.BytesIO, name: str) -> Arrays:
    try:
        import h5py
    except ImportError:
        raise InputError(f"{name}: is an HDF5 file, which needs: pip install h5py") from None
    with h5py.File(file) as root:
        found = {key: each for key, each in flattened(root) if isinstance(each, h5py.Dataset)}
        if any(key.endswith(("/axis0", "/_i_table")) or "/_i_table/" in key for key in found):
            raise InputError(f"{name}: is pandas' own HDF5, which is not read. Use to_parquet.")
        _check_size(sum(each.nbytes for each in found.values()), name)
        if any(each.external or each.is_virtual for each in found.values()):
            raise InputError(f"{name}: keeps its data in other files. Save it as one HDF5 file.")
        arrays = {key: np.asarray(each[()]) for key, each in found.items()}
    for key, array in list(arrays.items()):
        if array.dtype.names:  # a table
            arrays |= {f"{key}/{field}": array[field] for field in array.dtype.names}
            del arrays[key]
        elif array.dtype.hasobject and array.size and isinstance(array.flat[0], bytes):
            arrays[key] = np.char.decode(array.astype(bytes), "utf-8", "replace")
    return arrays


def array_columns(arrays: Arrays, name: str, notes: list[str]) -> tuple[list[str], list[Any]]:
    """Return the names and the columns of the table that the arrays make up.

    Episodes may be groups, as in Minari, or be cut by `indices`, as in the library imitation. Where
    the observations have one more row than the steps, the other columns are empty in it.
    """
    arrays = {key: each for key, each in arrays.items() if isinstance(each, np.ndarray)}
    episodes: dict[int, Arrays] = {}
    for key, array in arrays.items():
        if found := _EPISODE.fullmatch(key):
            episodes.setdefault(int(found[1]), {})[found[2]] = array
    if {"obs", "acts", "indices"} <= arrays.keys():
        episodes = _cut_by_indices(arrays)
    parts = {number: _aligned(each) for number, each in sorted((episodes or {0: arrays}).items())}
    names = [key for key in next(iter(parts.values())) if all(key in p for p in parts.values())]
    if not names:
        raise InputError(f"{name}: holds no arrays that have a row for each step.")
    every = dict.fromkeys(key for each in (episodes or {0: arrays}).values() for key in each)
    if others := [key for key in every if key not in names]:
        shown = ", ".join(map(repr, others[:8])) + ", ..." * (len(others) > 8)
        notes.append(Note("unused", f"Left out {shown}, for not having a row for each step."))
    try:
        columns = [np.concatenate([part[key] for part in parts.values()]) for key in names]
    except ValueError:
        raise InputError(f"{name}: an array has another shape in each episode.") from None
    if len(columns) == 1 and columns[0].ndim == 2:
        return [""] * columns[0].shape[1], list(columns[0].T)
    if len(groups := {key.rpartition("/")[0] for key in names}) == 1:
        names = [key.removeprefix(f"{min(groups)}/") for key in names]
    if episodes and "episode" not in names:
        lengths = [len(part[next(iter(part))]) for part in parts.values()]
        return ["episode", *names], [np.repeat(list(parts), lengths), *columns]
    return names, columns


def _cut_by_indices(arrays: Arrays) -> dict[int, Arrays]:
    cuts = arrays["indices"].astype(int)
    pieces = {"obs": np.split(arrays["obs"], cuts + 1 + np.arange(len(cuts)))}
    pieces |= {key: np.split(arrays[key], cuts) for key in ("acts", "rews") if key in arrays}
    if len(ends := arrays.get("terminal", np.empty(0))) == len(cuts) + 1:
        lengths = zip(ends, map(len, pieces["acts"]), strict=True)
        pieces["done"] = [(np.arange(n) == n - 1) & bool(end) for end, n in lengths]
    return {k: {key: each[k] for key, each in pieces.items()} for k in range(len(cuts) + 1)}


def _aligned(arrays: Arrays) -> Arrays:
    """Return the arrays that have the usual length or one more, all at the greater length."""
    lengths = Counter(len(each) for each in arrays.values() if each.ndim and len(each))
    steps = max(lengths, key=lambda n: (lengths[n] + lengths[n + 1], n), default=0)
    kept = {k: v for k, v in arrays.items() if v.ndim and len(v) - steps in (0, 1) and steps}
    for key, array in kept.items() if lengths[steps + 1] else ():
        if len(array) == steps:
            blank = np.full((1, *array.shape[1:]), np.nan if array.dtype.kind in "biuf" else "")
            kept[key] = np.concatenate([array, blank])
    return {key: each[:, 0] if each.shape[1:] == (1,) else each for key, each in kept.items()}
