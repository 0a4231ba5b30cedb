"""One annotated clip."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cf_tracker.numeric.arrays import Frame
from cf_tracker.recordings.box_file import Boxes, read_boxes
from cf_tracker.recordings.image_folder import ImageFolder
from cf_tracker.recordings.video import VideoReader


@dataclass(frozen=True)
class Clip:
    """Where a clip's files are. Nothing is read until it is asked for."""

    group: str
    name: str
    source: Path
    """A video, or a folder of images."""
    box_file: Path
    attributes: tuple[str, ...] = ()
    image_rate: float = 30.0
    """Frames a second, if `source` is a folder."""
    span: tuple[int, int] | None = None
    """The numbers of the first and last annotated image, if not all are."""
    skipped_boxes: int = 0
    """Lines of the box file that come before `span`."""
    fault: str = ""
    """Why the clip cannot be read, if its files already show that."""

    def __str__(self) -> str:
        return f"{self.group}/{self.name}"

    def open(self) -> VideoReader | ImageFolder:
        if self.fault:
            raise ValueError(self.fault)
        if self.source.is_dir():
            return ImageFolder(self.source, self.image_rate, self.span)
        return VideoReader(self.source)

    def truth(self) -> Boxes:
        boxes = read_boxes(self.box_file)[self.skipped_boxes :]
        if not len(boxes) or np.isnan(boxes[0]).any():
            raise ValueError(f"{self.box_file} hides the target in the first frame")
        return boxes

    def frames(self) -> Iterator[Frame]:
        """One frame for each box. If the counts differ, it ends with a ValueError."""
        source, boxes, count = self.open(), len(self.truth()), 0
        if isinstance(source, ImageFolder) and len(source.paths) != boxes:
            count = len(source.paths)
        else:
            for count, frame in enumerate(source, 1):
                if count <= boxes:
                    yield frame
        if count != boxes:
            raise ValueError(
                f"{self.box_file} has {boxes} boxes but {self.source.name} has {count} frames"
            )
