"""What the tracker has lately said of the selected target, and how much of it is still fresh."""

from __future__ import annotations

import math
from collections import deque
from typing import Generic, NamedTuple, TypeVar

from cf_tracker.geometry.camera import Vector
from cf_tracker.stamps import NANOSECONDS

MAX_AGE = 0.3
"""Seconds, since a message's arrival and since its stamp."""

_KEPT = 64
_T = TypeVar("_T")


class Fix(NamedTuple):
    """The target in the fixed frame."""

    position: Vector
    velocity: Vector
    doubt: float
    """Metres: the largest standard deviation of its horizontal position."""


def is_fresh(stamp: int, arrival: float, now: float, clock: int) -> bool:
    return max(now - arrival, abs(clock - stamp) / NANOSECONDS if stamp else 0.0) < MAX_AGE


class Channel(Generic[_T]):
    """Measurements carry no id, so one counts only once a status has vouched for its frame."""

    def __init__(self) -> None:
        self._vouched: deque[int] = deque(maxlen=_KEPT)
        self._messages: deque[tuple[_T | None, int, float]] = deque(maxlen=_KEPT)

    def clear(self) -> None:
        self._vouched.clear()
        self._messages.clear()

    def vouch_for(self, stamp: int) -> None:
        self._vouched.append(stamp)

    def add(self, value: _T, total: float, stamp: int, now: float) -> None:
        """`total` is the sum of its numbers. One that is not finite spoils the measurement."""
        self._messages.append((value if math.isfinite(total) else None, stamp, now))

    def fresh(self, now: float, clock: int) -> tuple[_T, int] | None:
        """The newest, with its stamp."""
        for value, stamp, arrival in reversed(self._messages):
            if stamp in self._vouched:
                usable = is_fresh(stamp, arrival, now, clock)
                return (value, stamp) if usable and value is not None else None
        return None
