"""Compares a run, frame by frame, with ground truth or with an earlier run."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path

from cf_tracker.box import Box
from cf_tracker.evaluation.metrics import RIGHT_OVERLAP
from cf_tracker.recordings.box_file import read_boxes
from cf_tracker.recordings.track_file import Row, is_track_file, read_tracks
from cf_tracker.result import State

SAME_OVERLAP = 0.9
"""The default for an earlier run: processors round differently, and a filter keeps the change."""


class Expectation(ABC):
    """Give it every frame in order through `check`, then call `finish`."""

    def __init__(self, path: Path, min_overlap: float) -> None:
        self.path = path
        self.min_overlap = min_overlap
        self.frames = 0
        self.differing = 0
        self.first_difference = ""

    def check(self, frame: int, seconds: float, rows: Mapping[str, Row], selected_id: str) -> None:
        """`rows` are the frame's running tracks by id."""
        self.frames += 1
        self._count(f"frame {frame} (stamp {seconds:.3f} s)", self._fault(frame, rows, selected_id))

    def check_count(self, frames: int) -> None:  # noqa: B027
        """Raise a ValueError if the file cannot describe a recording of so many frames."""

    def finish(self, frames: int) -> None:
        self.check_count(frames)

    @abstractmethod
    def _fault(self, frame: int, rows: Mapping[str, Row], selected_id: str) -> str:
        """How the frame differs; empty if it does not."""

    def _count(self, where: str, fault: str) -> None:
        if fault:
            self.differing += 1
            self.first_difference = self.first_difference or f"{where}: {fault}"

    def _box_fault(self, track_id: str, box: Box, expected: Box) -> str:
        # Files keep three decimals, and an equal box must pass a threshold of 1.
        if all(abs(a - b) <= 0.000501 for a, b in zip(box, expected, strict=True)):
            return ""
        overlap = box.overlap(expected)
        if overlap >= self.min_overlap:
            return ""
        return (
            f"track {track_id} is at {_text(box)}, expected {_text(expected)}; overlap"
            f" {math.floor(overlap * 1000) / 1000:g} is under {self.min_overlap:g}"
        )


class GroundTruth(Expectation):
    """The selected track must be `tracking` on the target while it is visible, and only then."""

    def __init__(self, path: Path, min_overlap: float | None) -> None:
        super().__init__(path, RIGHT_OVERLAP if min_overlap is None else min_overlap)
        self._boxes = read_boxes(path)

    def check_count(self, frames: int) -> None:
        if frames != len(self._boxes):
            raise ValueError(
                f"{self.path} has {len(self._boxes)} boxes, but the recording has {frames} frames"
            )

    def _fault(self, frame: int, rows: Mapping[str, Row], selected_id: str) -> str:
        if frame >= len(self._boxes):
            return ""  # a video's length shows only at its end, where `finish` refuses the file
        truth, row = Box(*self._boxes[frame].tolist()), rows.get(selected_id)
        if math.isnan(truth.x):
            reported = row and row.state is State.TRACKING
            return f"track {selected_id} is tracking, but the target is hidden" if reported else ""
        if row is None:
            return "the target is visible, but no track follows it"
        if row.state is not State.TRACKING:
            return f"the target is visible, but track {selected_id} is {row.state}"
        return self._box_fault(selected_id, row.box, truth)


class EarlierRun(Expectation):
    """The same tracks must be in the same states and, while `tracking`, in the same place."""

    def __init__(self, path: Path, min_overlap: float | None) -> None:
        super().__init__(path, SAME_OVERLAP if min_overlap is None else min_overlap)
        self._rows = read_tracks(path)

    def finish(self, frames: int) -> None:
        for frame in sorted(frame for frame in self._rows if frame >= frames):
            self.frames += 1
            self._count(f"frame {frame}", f"the recording ends after {frames} frames")

    def _fault(self, frame: int, rows: Mapping[str, Row], selected_id: str) -> str:
        earlier = self._rows.get(frame, {})
        for track_id in {**earlier, **rows}:
            row, expected = rows.get(track_id), earlier.get(track_id)
            if row is None or expected is None or row.state is not expected.state:
                now, before = (each.state if each else "absent" for each in (row, expected))
                return f"track {track_id} is {now}, expected {before}"
            if row.state is State.TRACKING and (
                fault := self._box_fault(track_id, row.box, expected.box)
            ):
                return fault
        return ""


def read_expectation(path: Path, min_overlap: float | None = None) -> Expectation:
    """From the CSV of `track` or `replay`, or from a box file."""
    if not path.is_file() or path.suffix.lower() in (".mcap", ".db3", ".bag"):
        raise ValueError(f"{path} is not the CSV file of an earlier run, or a box file")
    return (EarlierRun if is_track_file(path) else GroundTruth)(path, min_overlap)


def _text(box: Box) -> str:
    return ",".join(f"{value:.1f}" for value in box)
