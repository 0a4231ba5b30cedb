"""What counts as a frame."""

from __future__ import annotations

import reprlib

import cv2
import numpy as np

from cf_tracker.numeric.arrays import Array, Frame

MAX_SIDE = 8192
"""Pixels; above 8K video."""

_DEPTHS = tuple(map(np.dtype, ("uint8", "uint16", "int16", "float32")))


def check_size(name: str, width: int, height: int) -> None:
    """Raise a ValueError about the image called `name`, unless that size can be tracked."""
    if not (0 < width <= MAX_SIDE and 0 < height <= MAX_SIDE):
        raise ValueError(f"{name} is {width}x{height}; sides must be 1 to {MAX_SIDE} pixels")


def checked_frame(frame: object) -> Frame:
    """`frame` as a grey or BGR image, without a copy, or a ValueError."""
    return checked_pixels(frame, _DEPTHS[:1])


def checked_pixels(frame: object, depths: tuple[object, ...] = _DEPTHS) -> Array:
    """As `checked_frame`, but it may be deeper than eight bits."""
    if not isinstance(frame, np.ndarray):
        raise ValueError(f"frame must be a NumPy array, not {reprlib.repr(frame)}")
    if frame.dtype not in depths:
        raise ValueError(
            f"frame must hold {' or '.join(map(str, depths))} pixels, not {frame.dtype}"
        )
    if frame.ndim != 2 and (frame.ndim != 3 or frame.shape[2] not in (1, 3, 4)):
        raise ValueError(f"frame must be grey (h, w), BGR (h, w, 3) or BGRA, not {frame.shape}")
    if not (0 < frame.shape[0] <= MAX_SIDE and 0 < frame.shape[1] <= MAX_SIDE):
        raise ValueError(f"frame sides must be 1 to {MAX_SIDE} pixels, not {frame.shape}")
    return frame[:, :, 0] if frame.shape[2:] == (1,) else frame


def as_bgr(frame: Frame) -> Frame:
    """A grey frame with three channels; a colour frame as it is."""
    return np.asarray(cv2.cvtColor(frame, cv2.COLOR_GRAY2BGR)) if frame.ndim == 2 else frame
