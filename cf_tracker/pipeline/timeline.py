"""A time for each frame that only goes forward, whatever the camera's clock does."""

from __future__ import annotations

import statistics
from collections import deque
from enum import Enum, auto

from cf_tracker.stamps import NANOSECONDS, is_gap

_FIRST_INTERVAL = 1 / 30
_LONGEST_INTERVAL = 1.0

_SHORT = 2.0
"""Seconds. Arrival is too unsteady to contradict stamps about a gap that is shorter."""
_FASTEST_PLAYBACK = 10.0


class Step(Enum):
    """How a frame's stamp relates to the one before."""

    ONWARD = auto()
    OVERTAKEN = auto()
    """A newer frame has been processed already."""
    JUMPED_AHEAD = auto()
    JUMPED_BACK = auto()


class Timeline:
    """Follows the stamps, unless the times of arrival show that the camera's clock has stepped.

    Stamps that jump while images keep arriving are a step of the clock. Stamps that run on after a
    silence are a paused recording. Only if both jump has the camera been away.
    """

    def __init__(self) -> None:
        self._nanoseconds = 0
        self._last: int | None = None
        self._arrived: float | None = None
        self._intervals: deque[float] = deque(maxlen=5)
        self._waits: deque[float] = deque(maxlen=5)
        self._overtaken = False

    @property
    def time(self) -> float:
        """Seconds, of the last frame that was not overtaken."""
        return self._nanoseconds / NANOSECONDS

    def advance(self, stamp: int, arrival: float | None) -> Step:
        """Take the next frame. `arrival`, in seconds, also stands in for a zero `stamp`."""
        now = stamp or round((arrival or 0.0) * NANOSECONDS)
        if self._last is None:
            self._last, self._arrived = now, arrival
            return Step.ONWARD
        change = (now - self._last) / NANOSECONDS
        usual = statistics.median_low(self._intervals or [_FIRST_INTERVAL])
        jumped = is_gap(abs(change), usual)
        # A second old stamp in a row is no accident of delivery: the clock was set back a little.
        self._overtaken = change < 0 and not jumped and not self._overtaken
        if self._overtaken:
            return Step.OVERTAKEN
        waited = None if arrival is None or self._arrived is None else arrival - self._arrived
        if change > 1e-6 and not (jumped and self._has_stepped(change, waited, usual)):
            self._nanoseconds += now - self._last
        else:
            passed = waited if waited and waited > _SHORT else max(usual, 1e-3)
            self._nanoseconds += round(passed * NANOSECONDS)
        if change > 0:
            self._intervals.append(min(change, _LONGEST_INTERVAL))
            self._waits.append(waited or 0.0)
        self._last, self._arrived = now, arrival
        if jumped:
            return Step.JUMPED_AHEAD if change > 0 else Step.JUMPED_BACK
        return Step.ONWARD

    def _has_stepped(self, change: float, waited: float | None, usual: float) -> bool:
        """Whether far less time has passed than the stamps say, at the speed of playback."""
        if waited is None or change <= _SHORT:
            return False
        pace = statistics.median_low(self._waits or [usual]) / usual
        return waited < change * min(max(pace, 1 / _FASTEST_PLAYBACK), 1.0) / 2
