"""What a reader or a fit tells the user beside its result."""

from collections.abc import Iterable
from itertools import chain, repeat

UNKNOWN = "unknown"


class Note(str):
    """A message for people, with a `kind` for programs, which must never read the wording.

    A note is a string, so it prints, compares and goes into JSON as its message. Text that is built
    from one is a plain string, so make a new `Note` to keep the kind.

    >>> note = Note("few_rows", "Only 12 rows were given.")
    >>> note.kind, [note]
    ('few_rows', ['Only 12 rows were given.'])
    """

    kind: str

    def __new__(cls, kind: str, message: str) -> "Note":
        note = super().__new__(cls, message)
        note.kind = kind
        return note

    def __reduce__(self) -> tuple[type["Note"], tuple[str, str]]:
        return type(self), (self.kind, str(self))


def kinds_of(notes: Iterable[str]) -> list[str]:
    """Return the kinds, to store beside the messages."""
    return [getattr(note, "kind", UNKNOWN) for note in notes]


def with_kinds(messages: Iterable[str], kinds: Iterable[str] = ()) -> list[Note]:
    """Return stored messages as notes. Files of release 0.1 hold no kinds."""
    return list(map(Note, chain(kinds, repeat(UNKNOWN)), messages))
