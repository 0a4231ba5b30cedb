"""A folder of numbered images, read as a video."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from cf_tracker.imaging.frames import check_size
from cf_tracker.numeric.arrays import Frame

_SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp"}


def natural_order(name: str) -> list[tuple[str, int]]:
    """A sort key that puts 2 before 10."""
    return [(text, int(digits or -1)) for text, digits in re.findall(r"(\D*)(\d*)", name)]


def numbered_images(folder: Path) -> list[Path]:
    """The images of `folder` that have a number in their name, in the order of those numbers."""
    images = (
        path
        for path in folder.iterdir()
        if path.suffix.lower() in _SUFFIXES and re.match(r"(?!\.).*\d", path.stem)
    )
    return sorted(images, key=lambda path: natural_order(path.name))


class ImageFolder:
    """The BGR frames of a folder. `span` keeps those whose name ends in a number within it."""

    def __init__(self, folder: Path, fps: float, span: tuple[int, int] | None = None) -> None:
        self.fps = fps
        self.paths = [
            path
            for path in numbered_images(folder)
            if span is None or span[0] <= int(re.findall(r"\d+", path.stem)[-1]) <= span[1]
        ]
        if not self.paths:
            wanted = f" from {span[0]} to {span[1]}" if span else ""
            raise ValueError(f"{folder} has no numbered images{wanted}")

    def __iter__(self) -> Iterator[Frame]:
        for path in self.paths:
            frame = cv2.imread(str(path), cv2.IMREAD_COLOR)
            if frame is None:
                raise ValueError(f"{path} is not an image that can be read")
            check_size(str(path), frame.shape[1], frame.shape[0])
            yield np.asarray(frame)
