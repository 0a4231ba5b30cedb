"""Recent frames, so that something stamped in the past can start in its own frame."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass

from cf_tracker.numeric.arrays import Array, Frame
from cf_tracker.pipeline.repeats import Novelty
from cf_tracker.stamps import NANOSECONDS, stamp_text

MAX_FRAMES = 600
"""Bounds the time to catch up, whatever the frame rate and size."""

_ROUNDING = 1_000
"""Nanoseconds by which a stamp may change on its way through a float."""


def same_stamp(first: int, second: int) -> bool:
    return abs(first - second) <= _ROUNDING


@dataclass(frozen=True, eq=False)
class StampedFrame:
    image: Frame
    stamp: int
    """Nanoseconds, as in the image's header; zero if that is blank."""
    time: float
    """Seconds on the `Timeline`, which only goes forward."""
    novelty: Novelty = Novelty.NEW
    turn: Array | None = None
    """The homography by which the camera has turned since the last new picture, if known."""

    @property
    def size(self) -> tuple[int, int]:
        return self.image.shape[1], self.image.shape[0]


class FrameHistory:
    """Frames in order of arrival, bounded in seconds, bytes and number."""

    def __init__(self, seconds: float, max_bytes: int, tolerance: float) -> None:
        self._frames: deque[StampedFrame] = deque()
        self._bytes = 0
        self.set_limits(seconds, max_bytes, tolerance)

    def set_limits(self, seconds: float, max_bytes: int, tolerance: float) -> None:
        self._seconds = seconds
        self._max_bytes = max_bytes
        self._tolerance = max(tolerance * NANOSECONDS, _ROUNDING)

    def clear(self) -> None:
        self._frames.clear()
        self._bytes = 0

    def __len__(self) -> int:
        return len(self._frames)

    def __contains__(self, frame: StampedFrame) -> bool:
        return frame in self._frames

    @property
    def newest(self) -> StampedFrame:
        return self._frames[-1]

    def add(self, frame: StampedFrame) -> None:
        """Keep `frame`, and drop those that are too old or too many."""
        self._frames.append(frame)
        self._bytes += frame.image.nbytes
        while len(self._frames) > 1 and (
            self._bytes > self._max_bytes
            or len(self._frames) > MAX_FRAMES
            or frame.time - self._frames[0].time > self._seconds
        ):
            self._bytes -= self._frames.popleft().image.nbytes

    def is_early(self, stamp: int) -> bool:
        """Whether `stamp` names a frame that has yet to arrive."""
        if stamp == 0 or not self._frames:
            return stamp != 0
        if self.newest.stamp == 0 or stamp <= self.newest.stamp + _ROUNDING:
            return False
        # After the clock has stepped back, a stamp can be ahead and yet name a kept frame.
        nearest = self._nearest(stamp)
        return nearest.stamp <= self.newest.stamp or abs(nearest.stamp - stamp) > self._tolerance

    def find(self, stamp: int) -> StampedFrame:
        """The frame with `stamp` in a history that has one, or a ValueError.

        It is the newest if either `stamp` or the camera's stamps are blank.
        """
        if stamp == 0 or self.newest.stamp == 0 or same_stamp(stamp, self.newest.stamp):
            return self.newest
        nearest = self._nearest(stamp)
        if self.is_early(stamp):
            cause = f"it is ahead of the newest image, at {stamp_text(self.newest.stamp)}"
        elif all(stamp < frame.stamp - _ROUNDING for frame in self._frames):
            cause = (
                f"it is older than the history, which starts at {stamp_text(nearest.stamp)} "
                "(see history_seconds and history_megabytes)"
            )
        elif abs(nearest.stamp - stamp) > self._tolerance:
            cause = f"the nearest is at {stamp_text(nearest.stamp)} (see stamp_tolerance)"
        else:
            return nearest
        raise ValueError(f"no frame is stamped {stamp_text(stamp)}: {cause}")

    def after(self, frame: StampedFrame) -> list[StampedFrame]:
        """The frames that arrived after `frame`, which must be in the history."""
        return list(self._frames)[self._frames.index(frame) + 1 :]

    def _nearest(self, stamp: int) -> StampedFrame:
        return min(reversed(self._frames), key=lambda frame: abs(frame.stamp - stamp))
