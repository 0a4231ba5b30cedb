"""A folder of numbered images, read as a video."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from cf_tracker.imaging.compressed import unpack
from cf_tracker.imaging.frames import as_bgr
from cf_tracker.numeric.arrays import Array
from cf_tracker.recordings.frame_order import in_frame_order

MAX_BYTES = 2**29
"""Of one file. The largest frame, uncompressed, is less."""

_SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp"}


def numbered_images(folder: Path) -> list[Path]:
    """The images of `folder` that have a number in their name, in no particular order."""
    return [
        path
        for path in folder.iterdir()
        if path.suffix.lower() in _SUFFIXES and re.match(r"(?!\.).*\d", path.stem)
    ]


class ImageFolder:
    """The frames of a folder: BGR of 8 bits, or BGR or grey of 16.

    `span` keeps those whose name ends in a number within it.
    """

    def __init__(self, folder: Path, fps: float, span: tuple[int, int] | None = None) -> None:
        self.fps = fps
        self.paths = [
            path
            for path in in_frame_order(numbered_images(folder))
            if span is None or span[0] <= int(re.findall(r"\d+", path.stem)[-1]) <= span[1]
        ]
        if not self.paths:
            wanted = f" from {span[0]} to {span[1]}" if span else ""
            raise ValueError(f"{folder} has no numbered images{wanted}")

    def __iter__(self) -> Iterator[Array]:
        for path in self.paths:
            if path.stat().st_size > MAX_BYTES:
                raise ValueError(f"{path} is over the limit of {MAX_BYTES >> 20} MB for an image")
            pixels = unpack(path.read_bytes(), str(path))
            # Colour clips have the odd grey file among them.
            yield as_bgr(pixels) if pixels.dtype == np.uint8 else pixels
