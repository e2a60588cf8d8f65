"""The guard behind --force: a command replaces only what it wrote itself, and nobody has changed.

Each folder of results has a hidden record of who wrote its files, with their checksums. A command
makes its `Outputs` before the long computation, and writes inside `with outputs.writing()`.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from statecodes.errors import InputError
from statecodes.notes import Note
from statecodes.spaces.files import files_read
from statecodes.storage import (
    COMPRESSORS,
    Batch,
    check_destination,
    checksum,
    is_same_file,
    load_json,
    real_path,
    save_json,
    write_text,
    written_together,
)

RECORD = ".statecodes.json"
SUMMARY = "summary.json"
PLAN_SUMMARY = "plan_summary.json"  # in a folder that `plan` shares with another command

_RECORD_FORMAT = "written files", 1
_NOT_CSV = (
    *(".xlsx", ".xls", ".ods", ".tsv", ".json", ".jsonl", ".parquet", ".feather", ".arff"),
    *(".npy", ".npz", ".mat", ".h5", ".hdf5", ".pkl", ".zip", ".zst", ".7z", ".tar", ".tgz"),
)


class Outputs:
    """The files `names` that `command` may write in `folder`. Making it checks that they are free.

    Not even `force` replaces one of the `sources`, which are the files that the command reads.
    """

    def __init__(
        self,
        folder: Path,
        command: str,
        names: Iterable[str],
        *,
        sources: Iterable[Path | None] = (),
        force: bool = False,
        say: Callable[[str], object] | None = None,
    ) -> None:
        self.folder, self.command, self.names, self.force = folder, command, list(names), force
        self.sources = [file for path in sources if path for file in files_read(path)]
        self.say = say or (lambda line: None)
        self._check()

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Put all the files that this block writes in place, or none of them."""
        with recorded(self.folder, self.command) as batch:
            if self._moves_plan_summary():
                text = (self.folder / SUMMARY).read_text(encoding="utf-8")
                write_text(self.folder / PLAN_SUMMARY, text)
            yield
            self._check()  # again, since the computation may have taken hours
        if batch.guarded:
            self.say(f"Note: {_guard_note(list(batch.guarded))}")

    def remove_earlier(self, keep: Collection[str]) -> None:
        """Remove what only an earlier run of the command wrote, unless it was changed since."""
        for name, (command, digest) in _read_record(self.folder).items():
            path = self.folder / name
            if command != self.command or name in keep:
                continue
            in_use = path.is_symlink() or any(is_same_file(path, each) for each in self.sources)
            if in_use or checksum(path) != digest:
                self.say(f"Note: Left {path} as it is. It comes from an earlier run.")
            else:
                path.unlink()

    def _moves_plan_summary(self) -> bool:
        return (
            self.command != "plan"
            and SUMMARY in self.names
            and _read_record(self.folder).get(SUMMARY, [None])[0] == "plan"
            and not (self.folder / PLAN_SUMMARY).exists()
        )

    def _check(self) -> None:
        check_destination(self.folder, [*self.names, RECORD], self.sources)
        record, causes = _read_record(self.folder), dict[str, list[str]]()
        for name in self.names:
            path = self.folder / name
            if not real_path(path).exists() or (name == SUMMARY and self._moves_plan_summary()):
                continue
            if not real_path(path).is_file():
                raise InputError(
                    f"{path}: is not a file, and cannot be replaced. Choose another --out."
                )
            command, digest = record.get(name, (None, None))
            if command != self.command:
                causes.setdefault("not on record as written by this command", []).append(str(path))
            elif checksum(real_path(path)) != digest:
                causes.setdefault("changed since this command wrote it", []).append(str(path))
        if causes and not self.force:
            found = " ".join(f"{', '.join(paths)}: {cause}." for cause, paths in causes.items())
            raise InputError(f"{found} Choose another --out, or give --force to replace it all.")


def table_output(
    path: Path,
    command: str,
    *,
    sources: Iterable[Path | None],
    force: bool,
    say: Callable[[str], object] | None,
) -> Outputs:
    """Return the `Outputs` of a command whose --out is one CSV file."""
    if path.exists() and not path.is_file():
        raise InputError(f"{path}: is not a file. --out needs a file name, such as results.csv.")
    outputs = Outputs(path.parent, command, [path.name], sources=sources, force=force, say=say)
    unpacked = Path(path.stem) if path.suffix.lower() in COMPRESSORS else path
    if unpacked.suffix.lower() in _NOT_CSV:
        raise InputError(
            f"{path}: the results are written as CSV. Let the name end in .csv, or in .csv.gz, "
            ".csv.bz2 or .csv.xz to compress them."
        )
    return outputs


@contextmanager
def recorded(folder: Path, command: str) -> Iterator[Batch]:
    """Write this block's files together, and record them as the work of `command`."""
    with written_together() as batch:
        yield batch
        record = _read_record(folder)
        for path, scratch in batch.scratches.items():
            record[path.name] = "plan" if path.name == PLAN_SUMMARY else command, checksum(scratch)
        files = {name: {"command": by, "sha256": digest} for name, (by, digest) in record.items()}
        save_json(folder / RECORD, *_RECORD_FORMAT, {"files": dict(sorted(files.items()))})


def plan_summary(folder: Path) -> Path:
    """Return where `plan` puts its summary, since a route often lies beside its clusters."""
    if (folder / SUMMARY).is_file():
        with (folder / SUMMARY).open("rb") as file:
            if b'"kind": "plan summary"' not in file.read(100):
                return folder / PLAN_SUMMARY
    return folder / SUMMARY


def _read_record(folder: Path) -> dict[str, tuple[str, str]]:
    """Return the command and checksum of each recorded file that is still there."""
    folder = real_path(folder)
    try:
        files = load_json(folder / RECORD, *_RECORD_FORMAT)["files"]
        return {
            name: (entry["command"], entry["sha256"])
            for name, entry in files.items()
            if name == Path(name).name and (folder / name).is_file()
        }
    except (AttributeError, InputError, KeyError, TypeError):
        return {}  # Every file then counts as the user's.


def _guard_note(texts: list[str]) -> Note:
    others = f" and {len(texts) - 1:,} more" * (len(texts) > 1)
    return Note(
        "guarded_formulas",
        f"Wrote an apostrophe before {texts[0][:40]!r}{others}, which a spreadsheet would run as a "
        "formula. statecodes takes it off again on reading.",
    )
