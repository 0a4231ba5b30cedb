"""A time for each frame that only goes forward, whatever the camera's clock does."""

from __future__ import annotations

import statistics
from collections import deque
from enum import Enum, auto

from cf_tracker.stamps import NANOSECONDS

_FIRST_INTERVAL = 1 / 30
_LONGEST_INTERVAL = 1.0

_JUMP_SECONDS = 0.3
_JUMP_INTERVALS = 4
"""A change of stamp that is beyond both, either way, is a jump."""


class Step(Enum):
    """How a frame's stamp relates to the one before."""

    ONWARD = auto()
    OVERTAKEN = auto()
    """A newer frame has been processed already."""
    JUMPED_AHEAD = auto()
    JUMPED_BACK = auto()


class Timeline:
    """Follows the stamps while they are plausible, and adds the usual interval when they are not.

    It does not ask the time of arrival which is which, because a replay must decide the same.
    """

    def __init__(self) -> None:
        self.time = 0.0
        """Seconds, of the last frame that was not overtaken."""
        self._last: int | None = None
        self._intervals: deque[float] = deque(maxlen=5)
        self._overtaken = False

    def advance(self, stamp: int, arrival: float) -> Step:
        """Take the next frame. `arrival`, in seconds, stands in for a zero `stamp`."""
        now = stamp or round(arrival * NANOSECONDS)
        if self._last is None:
            self._last = now
            return Step.ONWARD
        change = (now - self._last) / NANOSECONDS
        usual = statistics.median_low(self._intervals or [_FIRST_INTERVAL])
        jumped = abs(change) > max(_JUMP_SECONDS, _JUMP_INTERVALS * usual)
        # A second old stamp in a row is no accident of delivery: the clock was set back a little.
        self._overtaken = change < 0 and not jumped and not self._overtaken
        if self._overtaken:
            return Step.OVERTAKEN
        if change > 0:
            self._intervals.append(min(change, _LONGEST_INTERVAL))
        self._last = now
        self.time += change if change > 1e-6 and not jumped else max(usual, 1e-3)
        if jumped:
            return Step.JUMPED_AHEAD if change > 0 else Step.JUMPED_BACK
        return Step.ONWARD
