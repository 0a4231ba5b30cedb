"""The pixels of a ROS image message as a frame for the trackers. Needs no ROS."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import cv2
import numpy as np

from cf_tracker.imaging.frames import MAX_SIDE
from cf_tracker.numeric.arrays import Frame


class RawImage(Protocol):
    """The fields of a `sensor_msgs/Image`, from rclpy or from a bag."""

    encoding: str
    width: int
    height: int
    step: int
    data: Any


@dataclass(frozen=True)
class _Layout:
    bytes_per_pixel: int
    convert: Callable[[Frame], Frame]
    """From (height, width, bytes_per_pixel) bytes to a BGR or grey frame."""


def _converted(code: int) -> Callable[[Frame], Frame]:
    return lambda pixels: np.asarray(cv2.cvtColor(pixels, code), dtype=np.uint8)


# Padded rows are copied, so that a kept frame holds no more memory than its own size.
_BGR = _Layout(3, np.ascontiguousarray)
_GREY = _Layout(1, lambda pixels: np.ascontiguousarray(pixels[..., 0]))

_LAYOUTS = {
    "bgr8": _BGR,
    "rgb8": _Layout(3, _converted(cv2.COLOR_RGB2BGR)),
    "bgra8": _Layout(4, _converted(cv2.COLOR_BGRA2BGR)),
    "rgba8": _Layout(4, _converted(cv2.COLOR_RGBA2BGR)),
    "mono8": _GREY,
    "8UC1": _GREY,
    "8UC3": _BGR,
}

ENCODINGS = tuple(_LAYOUTS)


def decode(image: RawImage) -> Frame:
    """`image` as a BGR or grey array that may share its memory, or a ValueError with the cause."""
    layout = _LAYOUTS.get(image.encoding)
    if layout is None:
        raise ValueError(f"encoding {image.encoding!r} is not one of {', '.join(ENCODINGS)}")
    width, height, step = image.width, image.height, image.step
    name = f"{width}x{height} {image.encoding} image"
    if not (0 < width <= MAX_SIDE and 0 < height <= MAX_SIDE):
        raise ValueError(f"{name} must have sides from 1 to {MAX_SIDE} pixels")
    row = width * layout.bytes_per_pixel
    if step < row:
        raise ValueError(f"{name} has a step of {step} bytes, but a row needs {row}")
    data = np.frombuffer(image.data, dtype=np.uint8)
    if data.size != height * step:
        raise ValueError(f"{name} has {data.size} bytes, but height x step is {height * step}")
    return layout.convert(data.reshape(height, step)[:, :row].reshape(height, width, -1))
