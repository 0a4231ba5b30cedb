"""The tracker that users hold: checks their input, keeps time and owns the running track."""

from __future__ import annotations

import math
import numbers
from collections.abc import Callable, Iterable
from typing import Any

from cf_tracker.box import Box, checked_box
from cf_tracker.imaging.frames import checked_frame
from cf_tracker.numeric.arrays import Frame
from cf_tracker.recovery.supervisor import Supervisor, SupervisorSettings
from cf_tracker.result import Result, State

_ASSUMED_INTERVAL = 1 / 30


class Tracker:
    """Follows one target. Get one from `create_tracker`; it keeps no reference to any frame."""

    def __init__(self, settings: SupervisorSettings, start: Callable[[Frame, Box, Any], Any]):
        self.settings = settings
        self._start = start
        self._track: Supervisor | None = None
        self._stamp: float | None = None
        self._interval = _ASSUMED_INTERVAL

    def init(self, frame: Frame, box: Iterable[float], stamp: float | None = None) -> Result:
        """Start on `box` (x, y, w, h), forgetting any earlier target. `stamp` is in seconds."""
        frame, stamp = checked_frame(frame), _checked_stamp(stamp)
        first = checked_box(box, frame.shape[1], frame.shape[0])
        locator = self._start(frame, first, self.settings)
        self._track = Supervisor(frame, first, locator, self.settings)
        self._stamp, self._interval = stamp, _ASSUMED_INTERVAL
        return Result(first, 1.0, State.TRACKING)

    def update(
        self, frame: Frame, stamp: float | None = None, detections: Iterable[Iterable[float]] = ()
    ) -> Result:
        """Find the target in the next frame. `detections` are boxes that may be the target."""
        if self._track is None:
            raise RuntimeError("call init() before update()")
        frame, stamp = checked_frame(frame), _checked_stamp(stamp)
        if stamp is not None and self._stamp is not None and stamp > self._stamp:
            self._interval = stamp - self._stamp
        self._stamp = stamp
        return self._track.step(frame, self._interval)


def _checked_stamp(stamp: object) -> float | None:
    if stamp is None:
        return None
    if not isinstance(stamp, numbers.Real) or not math.isfinite(stamp):
        raise ValueError(f"stamp must be a finite number of seconds, not {stamp!r}")
    return float(stamp)
