"""The tracker that users hold: checks their input, keeps time and owns the running track."""

from __future__ import annotations

import itertools
import math
import numbers
from collections.abc import Callable, Iterable

from cf_tracker.box import MAX_DETECTIONS, Box, checked_box, finite_box, untrackable
from cf_tracker.imaging.frames import checked_frame
from cf_tracker.locators.interface import Locator
from cf_tracker.numeric.arrays import Frame
from cf_tracker.result import Result, State
from cf_tracker.tracking.supervisor import Supervisor, SupervisorSettings

_ASSUMED_INTERVAL = 1 / 30
"""Seconds between frames without stamps."""
_INTERVALS = 1e-4, 3600.0


class Tracker:
    """Follows one target. Get one from `create_tracker`; it keeps no reference to any frame."""

    def __init__(
        self,
        settings: SupervisorSettings,
        start: Callable[[Frame, Box], Locator],
        supervisor: type[Supervisor],
    ):
        self.settings = settings
        self._start, self._supervisor = start, supervisor
        self._track: Supervisor | None = None
        self._stamp: float | None = None
        self._interval = _ASSUMED_INTERVAL

    def init(self, frame: Frame, box: Iterable[float], stamp: float | None = None) -> Result:
        """Start on `box` (x, y, w, h), forgetting any earlier target. `stamp` is in seconds."""
        frame, stamp = checked_frame(frame), _checked_stamp(stamp)
        first = checked_box(box, frame.shape[1], frame.shape[0])
        self._track = self._supervisor(frame, first, self._start, self.settings)
        self._stamp, self._interval = stamp, _ASSUMED_INTERVAL
        return Result(first, 1.0, State.TRACKING)

    def update(
        self, frame: Frame, stamp: float | None = None, detections: Iterable[Iterable[float]] = ()
    ) -> Result:
        """Find the target in the next frame. `detections` are boxes that may be the target."""
        if self._track is None:
            raise RuntimeError("call init() before update()")
        frame, stamp = checked_frame(frame), _checked_stamp(stamp)
        hints = _checked_detections(detections, frame)
        # A missing or repeated stamp, or one that goes back, counts as the usual interval.
        elapsed = self._interval
        if stamp is not None and self._stamp is not None and stamp > self._stamp:
            elapsed = min(max(stamp - self._stamp, _INTERVALS[0]), _INTERVALS[1])
            self._interval = min(elapsed, 2 * self._interval)
        self._stamp = stamp
        return self._track.step(frame, elapsed, hints)


def _checked_detections(detections: Iterable[Iterable[float]], frame: Frame) -> list[Box]:
    """Those that can be tracked. Detectors do report slivers, so these are no error."""
    if not isinstance(detections, Iterable):
        raise ValueError(f"detections must be a list of boxes, not {detections!r}")
    given = list(itertools.islice(detections, MAX_DETECTIONS + 1))
    if len(given) > MAX_DETECTIONS:
        raise ValueError(f"more than {MAX_DETECTIONS} detections in one frame")
    height, width = frame.shape[:2]
    boxes = (finite_box(values, width, height) for values in given)
    return [box for box in boxes if not untrackable(box, width, height)]


def _checked_stamp(stamp: object) -> float | None:
    if stamp is None:
        return None
    if not isinstance(stamp, numbers.Real) or not math.isfinite(stamp):
        raise ValueError(f"stamp must be a finite number of seconds, not {stamp!r}")
    return float(stamp)
