"""Recorded detections played to a tracker as a live detector would send them."""

from __future__ import annotations

import itertools
import math
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, Protocol, TypeVar

from cf_tracker.box import Box
from cf_tracker.numeric.arrays import Frame
from cf_tracker.pipeline import Detection
from cf_tracker.result import Result

_T = TypeVar("_T")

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


class Schedule(Generic[_T]):
    """Which frames a detector works on, and when its messages about them arrive."""

    def __init__(self, delivery: Delivery) -> None:
        self._delivery = delivery
        self._under_way: deque[tuple[float, _T]] = deque()
        self._first: float | None = None
        self._last_period = -1

    def due(self, time: float, message: _T) -> Iterator[_T]:
        """The messages to hand over before the frame at `time`, whose own would be `message`."""
        rate, delay = self._delivery.rate, self._delivery.delay
        self._first = time if self._first is None else self._first
        # The detector takes the first frame of each period, so its mean rate is exact.
        elapsed = time - self._first + _ROUNDING
        period = math.floor(elapsed * rate) if rate else self._last_period + 1
        if period > self._last_period:
            self._last_period = period
            self._under_way.append((time + delay, message))
        while self._under_way and self._under_way[0][0] <= time + _ROUNDING:
            yield self._under_way.popleft()[1]


class DetectorFeed:
    """Gives `listener` each frame, after the messages that are due by then. It runs once."""

    def __init__(self, listener: Listener, detector: Detector) -> None:
        self._listener, self._detector = listener, detector
        self._numbers = itertools.count(detector.first_frame)
        self._schedule: Schedule[Message] = Schedule(detector.delivery)

    def init(self, frame: Frame, box: Box, stamp: float) -> Result:
        self._deliver(frame, stamp)
        return self._listener.init(frame, box, stamp)

    def update(self, frame: Frame, stamp: float) -> Result:
        self._deliver(frame, stamp)
        return self._listener.update(frame, stamp)

    def _deliver(self, frame: Frame, stamp: float) -> None:
        own = Message(stamp, frame, self._detector.by_frame.get(next(self._numbers), ()))
        for message in self._schedule.due(stamp, own):
            self._listener.receive(message)
