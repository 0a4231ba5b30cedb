"""A detector's output: which frame it belongs to, and which of it may start or help a track."""

from __future__ import annotations

import dataclasses
import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from cf_tracker.box import MAX_DETECTIONS, Box, untrackable
from cf_tracker.pipeline.configuration import PipelineSettings
from cf_tracker.pipeline.history import FrameHistory, StampedFrame
from cf_tracker.stamps import stamp_text

MAX_HELD = 32
"""Messages that may wait for their frames."""


@dataclass(frozen=True)
class Detection:
    box: Box
    class_id: str = ""
    score: float = 1.0
    guessed: bool = False
    """Only its centre was given, as by a click."""


def check_count(count: int) -> None:
    if count > MAX_DETECTIONS:
        raise ValueError(
            f"{count} detections in one message are over the limit of {MAX_DETECTIONS}"
        )


def in_pixels(
    detections: Sequence[Detection], frame: StampedFrame, settings: PipelineSettings
) -> Sequence[Detection]:
    """`detections` moved from the detector's coordinates to those of `frame`."""
    if not settings.detection_size:
        return detections
    (width, height), (their_width, their_height) = frame.size, settings.detection_size
    across, down = width / their_width, height / their_height
    if settings.detection_fit == "letterbox":
        across = down = max(across, down)
    left, top = (width - their_width * across) / 2, (height - their_height * down) / 2

    def mapped(box: Box) -> Box:
        return Box(left + box.x * across, top + box.y * down, box.w * across, box.h * down)

    return [dataclasses.replace(each, box=mapped(each.box)) for each in detections]


def candidates(
    detections: Iterable[Detection],
    frame: StampedFrame,
    settings: PipelineSettings,
    class_id: str = "",
) -> Iterator[Detection]:
    """The detections that pass the filters and can be tracked in `frame`, best first.

    A `class_id` takes the place of the class filter.
    """
    classes = (class_id,) if class_id else settings.detection_classes
    passing = [
        detection
        for detection in detections
        if detection.score >= settings.detection_min_score
        and (not classes or detection.class_id in classes)
    ]
    width, height = frame.size
    for detection in sorted(passing, key=lambda detection: -detection.score):
        if math.isfinite(sum(detection.box)) and not untrackable(detection.box, width, height):
            yield detection


class DetectionInbox:
    """Pairs detector messages with their frames, whichever arrives first."""

    def __init__(self, history: FrameHistory, warn: Callable[[str], object]) -> None:
        self._history = history
        self._warn = warn
        self._held: deque[tuple[int, Sequence[Detection]]] = deque()
        self._latest: tuple[StampedFrame, Sequence[Detection]] | None = None
        self._problem = "none has arrived"

    def add(self, detections: Sequence[Detection], stamp: int) -> bool:
        """Take a message, and say whether it became the `latest`."""
        check_count(len(detections))
        if self._history and not self._history.is_early(stamp):
            return self._pair(detections, stamp)
        self._held.append((stamp, detections))
        if len(self._held) > MAX_HELD:
            dropped, _ = self._held.popleft()
            self._ignore(f"the image stamped {stamp_text(dropped)} has not arrived")
        return False

    def release(self) -> bool:
        """After a new frame: pair what waited for it, and say whether `latest` changed."""
        held, self._held = self._held, deque()
        changed = False
        for stamp, detections in held:
            changed |= self.add(detections, stamp)
        return changed

    def latest(self) -> tuple[StampedFrame, Sequence[Detection]]:
        """The last message whose frame is known, with that frame, or a ValueError."""
        if self._latest is None:
            cause = "their image has not arrived" if self._held else self._problem
            raise ValueError(f"there are no current detections: {cause}")
        frame, detections = self._latest
        if frame not in self._history:
            raise ValueError(
                f"there are no current detections: the last, at {stamp_text(frame.stamp)}, "
                "are older than the history"
            )
        return frame, detections

    def expire(self) -> None:
        """After a break in the images, which leaves the age of what came before unknown."""
        self._latest, self._problem = None, "none has arrived since a jump in the image stamps"

    def _pair(self, detections: Sequence[Detection], stamp: int) -> bool:
        try:
            self._latest = self._history.find(stamp), detections
        except ValueError as error:
            self._ignore(str(error))
            return False
        return True

    def _ignore(self, cause: str) -> None:
        self._problem = cause
        self._warn(f"detections ignored: {cause}")
