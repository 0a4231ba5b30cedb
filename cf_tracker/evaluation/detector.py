"""Recorded detections played to a tracker as a live detector would send them."""

from __future__ import annotations

import itertools
import math
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from cf_tracker.box import Box
from cf_tracker.numeric.arrays import Frame
from cf_tracker.pipeline import Detection
from cf_tracker.result import Result

MAX_DELAY = 10.0
"""Seconds."""

_ROUNDING = 1e-3
"""Seconds. Some containers keep their frames' times in whole milliseconds."""


@dataclass(frozen=True)
class Delivery:
    """How detections reach a tracker."""

    rate: float | None = None
    """Messages a second; None for one with each frame."""
    delay: float = 0.0
    """Seconds from a frame to its message."""
    min_score: float = 0.3
    """The pipeline's `detection_min_score`."""

    def __post_init__(self) -> None:
        if self.rate is not None and not 0 < self.rate < math.inf:
            raise ValueError(f"the detection rate must be above zero, not {self.rate:g}")
        if not 0 <= self.delay <= MAX_DELAY:
            raise ValueError(
                f"the detection delay must be from 0 to {MAX_DELAY:g} s, not {self.delay:g}"
            )
        if not 0 <= self.min_score <= 1:
            raise ValueError(f"the least score must be from 0 to 1, not {self.min_score:g}")


@dataclass(frozen=True)
class Detector:
    delivery: Delivery
    by_frame: Mapping[int, Sequence[Detection]] = field(default_factory=dict)
    first_frame: int = 0
    """The key in `by_frame` of the frame that the tracker starts in."""
    fps: float = 30.0
    """Of the video."""

    @property
    def rate(self) -> float:
        """Messages a second."""
        return min(self.delivery.rate or self.fps, self.fps)


@dataclass(frozen=True, eq=False)
class Message:
    """All that was detected in one frame, whatever its score. It may be nothing."""

    stamp: float
    frame: Frame
    detections: Sequence[Detection]


class Listener(Protocol):
    """A tracker that takes detections. Stamps are seconds."""

    def receive(self, message: Message) -> None:
        """Called before the frame that the message is in time for, which may be the first."""

    def init(self, frame: Frame, box: Box, stamp: float) -> Result: ...

    def update(self, frame: Frame, stamp: float) -> Result: ...


class DetectorFeed:
    """Gives `listener` each frame, after the messages that are due by then. It runs once."""

    def __init__(self, listener: Listener, detector: Detector) -> None:
        self._listener, self._detector = listener, detector
        self._numbers = itertools.count(detector.first_frame)
        self._under_way: deque[Message] = deque()
        self._first_stamp = 0.0
        self._last_period = -1

    def init(self, frame: Frame, box: Box, stamp: float) -> Result:
        self._first_stamp = stamp
        self._deliver(frame, stamp)
        return self._listener.init(frame, box, stamp)

    def update(self, frame: Frame, stamp: float) -> Result:
        self._deliver(frame, stamp)
        return self._listener.update(frame, stamp)

    def _deliver(self, frame: Frame, stamp: float) -> None:
        delivery, number = self._detector.delivery, next(self._numbers)
        # The detector takes the first frame of each period, so its mean rate is exact.
        elapsed = stamp - self._first_stamp + _ROUNDING
        period = math.floor(elapsed * delivery.rate) if delivery.rate else number
        if period > self._last_period:
            self._last_period = period
            self._under_way.append(Message(stamp, frame, self._detector.by_frame.get(number, ())))
        while self._under_way and self._under_way[0].stamp + delivery.delay <= stamp + _ROUNDING:
            self._listener.receive(self._under_way.popleft())
