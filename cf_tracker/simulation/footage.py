"""What every generated sequence has: a size, a rate and a length."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator

from cf_tracker.imaging.frames import MAX_SIDE
from cf_tracker.numeric.arrays import Frame


class Footage(ABC):
    """Motion depends on time alone, so `fps` samples one scene, and `frames` only ends it."""

    def __init__(self, width: int, height: int, frames: int, fps: float) -> None:
        if min(width, height) < 64 or max(width, height) > MAX_SIDE:
            raise ValueError(f"a scene has sides of 64 to {MAX_SIDE} pixels, not {width}x{height}")
        if frames < 1 or not 0 < fps < math.inf:
            raise ValueError(f"frames and fps must be above zero, not {frames!r} and {fps!r}")
        self.width, self.height, self.fps = width, height, fps
        self._frames = frames

    def __len__(self) -> int:
        return self._frames

    def __iter__(self) -> Iterator[Frame]:
        return map(self.frame, range(self._frames))

    @abstractmethod
    def frame(self, index: int) -> Frame:
        """A new BGR image."""

    def time(self, index: int) -> float:
        """Seconds since the first frame."""
        if not 0 <= index < self._frames:
            raise IndexError(f"frame {index} is outside a scene of {self._frames} frames")
        return index / self.fps
