"""The rooms of a map as a robot's programs take them: a label picture, and a list of doors."""

from pathlib import Path

import numpy as np

from statecodes.commands.state_tables import place_columns
from statecodes.spaces.space import Space
from statecodes.storage import atomic_path, write_columns

PICTURE, DOORS = ROOM_FILES = "rooms.png", "doors.csv"


def write_rooms(out: Path, space: Space, labels: np.ndarray) -> list[str]:
    """Write the files that a map has, and return their names.

    The picture has a pixel of 16 bits for each cell: 0 for a wall, and else its cluster plus 1.
    """
    if space.cells is None or space.shape is None:
        return []
    from PIL import Image

    from statecodes.planning.doors import find_doors

    doors = find_doors(space, labels)
    pairs = np.sort(np.array([door[:2] for door in doors], int).reshape(-1, 2))
    middles = np.array([(door.row, door.col) for door in doors]).reshape(-1, 2)
    columns = {"door": range(len(doors)), "cluster": pairs[:, 0], "other_cluster": pairs[:, 1]}
    widths = [round(door.width, 6) for door in doors]
    write_columns(out / DOORS, {**columns, **place_columns(space, middles), "width": widths})
    if labels.max() >= np.iinfo(np.uint16).max:
        return [DOORS]
    pixels = np.zeros(space.shape, np.uint16)
    pixels[tuple(space.cells.T)] = labels + 1
    with atomic_path(out / PICTURE) as scratch:
        Image.fromarray(pixels).save(scratch, "png")
    return [PICTURE, DOORS]
