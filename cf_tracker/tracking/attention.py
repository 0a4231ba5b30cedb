"""When the crowd is looked at. Most frames have no rival near, and need not pay for one."""

from __future__ import annotations

from typing import NamedTuple


class Interval(NamedTuple):
    """The least time, and the fewest frames, between two runs of some work."""

    seconds: float
    frames: int

    def has_passed(self, seconds: float, frames: int) -> bool:
        return seconds > self.seconds and frames >= self.frames


_ALONE, _IN_COMPANY = Interval(0.12, 2), Interval(0.09, 1)


class Attention:
    def __init__(self) -> None:
        self._seconds, self._frames = 0.0, 0

    def is_paid(self, elapsed: float, in_company: bool, needed: bool) -> bool:
        """Whether the next frame gets a look: when one is due, or is `needed` now."""
        self._seconds, self._frames = self._seconds + elapsed, self._frames + 1
        interval = _IN_COMPANY if in_company else _ALONE
        if not (needed or interval.has_passed(self._seconds, self._frames)):
            return False
        self._seconds, self._frames = 0.0, 0
        return True
