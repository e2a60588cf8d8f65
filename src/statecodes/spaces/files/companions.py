"""The other files that a file of states names. This module is quick to import."""

import re
from contextlib import suppress
from pathlib import Path

from statecodes.errors import InputError
from statecodes.tables.text import decode, read_bytes

_LARGEST_YAML = 10**6  # bytes


def files_read(path: str | Path) -> list[Path]:
    """Return each file that reading `path` as a space opens: itself, and a ROS map's picture.

    A file that cannot be read is returned alone, and its reader says what is wrong with it.
    """
    path = Path(path)
    # A pipe can be read only once, and a large file is no ROS map's description.
    with suppress(InputError, OSError):
        if path.is_file():
            text = decode(read_bytes(path, _LARGEST_YAML), str(path))[0]
            if re.search(r"\bimage\W*:", text):
                import yaml

                with suppress(KeyError, RecursionError, TypeError, ValueError, yaml.YAMLError):
                    return [path, path.parent / yaml.safe_load(text)["image"]]
    return [path]
