"""What cameras do to a whole picture, while the target stays in plain view.

Each is a function of the frame and the seconds since it began. Those that move the picture are
warps, so that the true boxes can move with it.
"""

from __future__ import annotations

from collections.abc import Callable

import cv2
import numpy as np

from cf_tracker.box import Box
from cf_tracker.numeric.arrays import Array

_PAN_SECONDS, _SHUTTER = 0.3, 1 / 60
_RAMP_SECONDS = 0.5
_BLOCK = 16


class Disturbance:
    """This one changes nothing, which gives the figure to compare the others with."""

    def __init__(self, size: tuple[int, int], target: Box) -> None:
        """`target` is the last true box before it begins."""
        self._size, self._target = size, target

    def picture(self, frame: Array, seconds: float) -> Array:
        return frame

    def box(self, box: Box, seconds: float) -> Box:
        return box


def _of_pixels(change: Callable[[Array, float], Array]) -> type[Disturbance]:
    class Changed(Disturbance):
        def picture(self, frame: Array, seconds: float) -> Array:
            return change(frame, seconds)

    return Changed


def _levels(frame: Array, gain: float | tuple[float, ...], offset: float = 0.0) -> Array:
    """`offset` is a share of white."""
    white = np.iinfo(frame.dtype).max
    gains = np.array(gain if frame.ndim == 3 else np.mean(gain), np.float32)
    return np.asarray(
        (frame * gains + np.float32(offset * white + 0.5)).clip(0, white), frame.dtype
    )


def _grey(frame: Array, seconds: float) -> Array:
    if frame.ndim == 2:
        return frame
    return np.asarray(cv2.cvtColor(cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR))


def _defocused(frame: Array, seconds: float) -> Array:
    sigma = max(frame.shape) / 100 * np.sin(np.pi * min(seconds, 1.0))
    return np.asarray(cv2.GaussianBlur(frame, (0, 0), sigma)) if sigma > 0.1 else frame


class _Smear(Disturbance):
    """As after a lost key frame: for a second, each frame's changes land on a wrong picture."""

    _error: Array | None = None

    def picture(self, frame: Array, seconds: float) -> Array:
        if seconds >= 1:
            return frame
        if self._error is None:
            wrong = np.roll(frame, (_BLOCK, 3 * _BLOCK), (0, 1)) / 2 + frame.mean() / 2
            self._error = (wrong - frame).astype(np.float32)
        limits = np.iinfo(frame.dtype)
        return np.asarray((frame + self._error).clip(limits.min, limits.max), frame.dtype)


class _Warp(Disturbance):
    def matrix(self, seconds: float) -> Array:
        raise NotImplementedError

    def picture(self, frame: Array, seconds: float) -> Array:
        # Mirrored borders would show copies of the target.
        matrix, border = self.matrix(seconds), cv2.BORDER_REPLICATE
        return np.asarray(cv2.warpAffine(frame, matrix, self._size, borderMode=border))

    def box(self, box: Box, seconds: float) -> Box:
        matrix = self.matrix(seconds)
        x, y = (matrix @ (*box.centre, 1)).tolist()
        zoom = float(np.hypot(*matrix[0, :2]))
        return Box.from_centre(x, y, box.w * zoom, box.h * zoom)


class _Pan(_Warp):
    """A quarter of the image, toward the side where the target has room, blurred by the shutter."""

    def matrix(self, seconds: float) -> Array:
        width = self._size[0]
        way = 1 if self._target.centre[0] < width / 2 else -1
        return np.array([[1, 0, way * width / 4 * min(seconds / _PAN_SECONDS, 1)], [0, 1, 0]])

    def picture(self, frame: Array, seconds: float) -> Array:
        moved = super().picture(frame, seconds)
        blur = round(self._size[0] / 4 * _SHUTTER / _PAN_SECONDS) | 1
        return np.asarray(cv2.blur(moved, (blur, 1))) if seconds <= _PAN_SECONDS else moved


class _Zoom(_Warp):
    """A step, as of a digital zoom or a change of lens, about a point near the target."""

    def matrix(self, seconds: float) -> Array:
        (x, y), (width, height) = self._target.centre, self._size
        return np.asarray(
            cv2.getRotationMatrix2D(((x + width / 2) / 2, (y + height / 2) / 2), 0, 1.4)
        )


class _Roll(_Warp):
    def matrix(self, seconds: float) -> Array:
        middle = self._size[0] / 2, self._size[1] / 2
        return np.asarray(cv2.getRotationMatrix2D(middle, 20 * min(seconds / _PAN_SECONDS, 1), 1))


DISTURBANCES: dict[str, type[Disturbance]] = {
    "steady": Disturbance,
    "brighter": _of_pixels(lambda frame, _: _levels(frame, 2.0)),
    "darker": _of_pixels(lambda frame, _: _levels(frame, 0.5)),
    "fade": _of_pixels(lambda frame, t: _levels(frame, 0.35 ** min(t / _RAMP_SECONDS, 1))),
    "glare": _of_pixels(lambda frame, _: _levels(frame, 0.5, 0.4)),
    "tint": _of_pixels(lambda frame, _: _levels(frame, (0.7, 1.0, 1.35))),
    "grey": _of_pixels(_grey),
    "pan": _Pan,
    "zoom": _Zoom,
    "roll": _Roll,
    "smear": _Smear,
    "blackout": _of_pixels(lambda frame, t: frame * (t > 0.5)),
    "defocus": _of_pixels(_defocused),
}
