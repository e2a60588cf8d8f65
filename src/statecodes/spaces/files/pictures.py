"""Readers of floor plans that are pictures, on their own or as ROS occupancy maps."""

import io
import reprlib
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from PIL import Image, ImageOps, UnidentifiedImageError

from statecodes.spaces.frame import Frame
from statecodes.spaces.grids import Map
from statecodes.spaces.request import Request
from statecodes.tables.text import read_bytes

_FREE_BELOW = 0.196  # ROS's default threshold of darkness
_UNKNOWN_GREY = 205  # what ROS's map savers write where nothing was seen


def picture_map(content: bytes, request: Request) -> Map:
    """Each pixel is a cell, and only the light ones are free."""
    grey, alpha = _pixels(content, request.name, request)
    grey = 255 - (255 - grey) * alpha / 255  # on white paper
    free = (255 - grey) / 255 < _FREE_BELOW
    if between := np.count_nonzero(~free & (grey > 90)):
        request.note("assumed", f"Took {between:,} grey pixels as walls. Only light ones are free.")
    return Map(free.astype(np.int8))


def ros_map(text: str, folder: Path, request: Request) -> Map:
    try:
        settings = yaml.safe_load(text)
        image = folder / settings["image"]
        threshold, negate = float(settings.get("free_thresh", _FREE_BELOW)), settings.get("negate")
        mode = str(settings.get("mode", "trinary")).lower()
    except (KeyError, RecursionError, TypeError, ValueError, yaml.YAMLError) as error:
        cause = " ".join(str(error).split())
        raise request.fault(f"not a ROS map, with image and free_thresh ({cause}).") from None
    if mode not in ("trinary", "scale", "raw"):
        raise request.fault(f"has the mode {mode!r}, where ROS knows trinary, scale and raw.")
    if not image.is_file():
        raise request.fault(f"names the picture {image}, which does not exist.")
    grey, alpha = _pixels(read_bytes(image), str(image), request)
    darkness = grey / 255 if negate in (1, "1", "true") else (255 - grey) / 255
    if mode == "raw":
        darkness = grey / 100
    free = (darkness < threshold) & (alpha == 255)
    if mode == "trinary" and (free & (grey == _UNKNOWN_GREY)).any():
        free &= grey != _UNKNOWN_GREY
        request.note(
            "assumed",
            f"Took the grey {_UNKNOWN_GREY} as unknown ground, which is not free, although "
            f"free_thresh is {threshold:g}.",
        )
    return Map(free.astype(np.int8), frame=_frame(settings, request))


def _frame(settings: dict[str, Any], request: Request) -> Frame | None:
    if "resolution" not in settings:
        request.note("assumed", "It states no resolution, so lengths are in cells.")
        return None
    resolution, origin = settings["resolution"], settings.get("origin", [0, 0, 0])
    try:
        x, y, yaw = map(float, origin if isinstance(origin, list) else [])
        frame = Frame(float(resolution), x, y, yaw)
    except (OverflowError, TypeError, ValueError):
        frame = None
    if not (frame and frame.resolution > 1e-7 and np.abs(frame).max() < 1e12):
        raise request.fault(
            "needs a resolution above 0, in metres, and an origin [x, y, yaw]. It has the "
            f"resolution {reprlib.repr(resolution)} and the origin {reprlib.repr(origin)}."
        )
    if "origin" not in settings:
        said = "It states no origin, so its lower left corner is taken as 0,0."
        request.note("assumed", said)
    if frame.yaw:
        said = f"Turned the map by its origin's yaw of {yaw:g}, which some ROS programs ignore."
        request.note("assumed", said)
    return frame


def _pixels(content: bytes, name: str, request: Request) -> tuple[np.ndarray, np.ndarray]:
    """Return each pixel's lightness and opacity, from 0 to 255."""
    if request.terrain:
        raise request.fault("is a picture, and terrain applies only to maps of symbols.")
    faults = (OSError, SyntaxError, ValueError, Image.DecompressionBombError, Warning)
    try:
        with warnings.catch_warnings(action="error", category=Image.DecompressionBombWarning):
            image = Image.open(io.BytesIO(content))
            upright = ImageOps.exif_transpose(image) or image
        if (frames := getattr(image, "n_frames", 1)) > 1:
            request.note("unused", f"Took the first of the {frames} pictures in it.")
        if upright.mode.startswith("I"):  # 16 bits, which Pillow would clip
            return np.asarray(upright, np.float32) / 257, np.array(255)
        pixels = np.asarray(upright.convert("RGBA"))
    except faults as error:
        cause = "its format is not known" if isinstance(error, UnidentifiedImageError) else error
        raise request.fault(f"the picture {Path(name).name} cannot be read ({cause}).") from None
    return pixels[..., :3].mean(axis=2, dtype=np.float32), pixels[..., 3]
