"""One annotated clip."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cf_tracker.evaluation.persons import Person
from cf_tracker.numeric.arrays import Array
from cf_tracker.recordings.absence_file import read_absence
from cf_tracker.recordings.box_file import Boxes, read_boxes
from cf_tracker.recordings.image_folder import ImageFolder
from cf_tracker.recordings.video import VideoReader


@dataclass(frozen=True)
class Clip:
    """Where a clip's files are. Frames and box files are not read until they are asked for."""

    group: str
    name: str
    source: Path
    """A video, or a folder of images."""
    box_file: Path
    attributes: tuple[str, ...] = ()
    image_rate: float = 30.0
    """Frames a second, if `source` is a folder or a crowd's video."""
    span: tuple[int, int] | None = None
    """The numbers of the first and last annotated image, if not all are."""
    skipped_boxes: int = 0
    """Lines of the box file that come before `span`."""
    fault: str = ""
    """Why the clip cannot be read, if its files already show that."""
    person: Person | None = None
    """The target, if the clip is one of several in a crowd's sequence."""
    detection_file: Path | None = None
    info_file: Path | None = None
    absence_files: tuple[Path, ...] = ()
    """Labels that hide the target in some frames, whatever `box_file` says."""

    def __str__(self) -> str:
        return f"{self.group}/{self.name}"

    @property
    def first_frame(self) -> int:
        """Where the clip starts among the frames of `open()` and of `detection_file`, from 0."""
        return self.person.frames.start if self.person else 0

    @property
    def text_files(self) -> list[Path]:
        paths = self.box_file, self.detection_file, self.info_file, *self.absence_files
        return [path for path in paths if path]

    def open(self) -> VideoReader | ImageFolder:
        if self.fault:
            raise ValueError(self.fault)
        if self.source.is_dir():
            return ImageFolder(self.source, self.image_rate, self.span)
        video = VideoReader(self.source)
        if self.person:
            video.fps = self.image_rate
        return video

    def truth(self) -> Boxes:
        if self.person:
            return self.person.boxes.copy()
        boxes = read_boxes(self.box_file)
        for path in self.absence_files:
            absent = read_absence(path, len(boxes))
            if absent[0]:
                raise ValueError(f"{path} hides the target in the first frame")
            boxes[absent] = np.nan
        boxes = boxes[self.skipped_boxes :]
        if not len(boxes) or np.isnan(boxes[0]).any():
            raise ValueError(f"{self.box_file} hides the target in the first frame")
        return boxes

    def frames(self) -> Iterator[Array]:
        """One frame for each box, at its own depth. Damage or a wrong count is a ValueError."""
        return self.sequence_frames(self.person.frames) if self.person else self._all_frames()

    def sequence_frames(self, wanted: range) -> Iterator[Array]:
        """Those frames of `open()`. If there are too few, it ends with a ValueError."""
        source, count = self.open(), 0
        if isinstance(source, ImageFolder):
            source.paths, count = source.paths[wanted.start :], wanted.start
        for frame in itertools.islice(source, wanted.stop - count):
            if count in wanted:
                yield frame
            count += 1
        if count < wanted.stop:
            raise ValueError(
                f"{self.source} ends after {count} frames, but {wanted.stop} are needed"
            )

    def _all_frames(self) -> Iterator[Array]:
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
