"""The pixels of a ROS image message as an array. Needs no ROS."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any, Protocol

import cv2
import numpy as np
from numpy.typing import NDArray

from cf_tracker.imaging.compressed import CompressedImage, decompress
from cf_tracker.imaging.frames import MAX_SIDE


class RawImage(Protocol):
    """The fields of a `sensor_msgs/Image`, from rclpy or from a bag."""

    encoding: str
    width: int
    height: int
    step: int
    is_bigendian: int
    data: Any


@dataclass(frozen=True)
class _Layout:
    channels: int
    conversion: int | None = None
    """OpenCV's code for the way to BGR."""
    sample: str = "u1"
    multiple: tuple[int, int] = (1, 1)
    """What the width and the height must be multiples of."""
    planar: bool = False
    """A plane of luminance, then half as many rows of chroma."""


# OpenCV names a pattern by its second row and column.
_BAYER = {
    "bayer_rggb": cv2.COLOR_BayerBG2BGR,
    "bayer_bggr": cv2.COLOR_BayerRG2BGR,
    "bayer_gbrg": cv2.COLOR_BayerGR2BGR,
    "bayer_grbg": cv2.COLOR_BayerGB2BGR,
}
_FAMILIES = {
    "bgr": (3, None),
    "rgb": (3, cv2.COLOR_RGB2BGR),
    "bgra": (4, cv2.COLOR_BGRA2BGR),
    "rgba": (4, cv2.COLOR_RGBA2BGR),
    "mono": (1, None),
    **{name: (1, code) for name, code in _BAYER.items()},
}
_UYVY = _Layout(2, cv2.COLOR_YUV2BGR_UYVY, multiple=(2, 1))
_YUYV = _Layout(2, cv2.COLOR_YUV2BGR_YUY2, multiple=(2, 1))
_LAYOUTS = {
    **{
        f"{name}{bits}": _Layout(*family, sample=f"u{bits // 8}")
        for bits in (8, 16)
        for name, family in _FAMILIES.items()
    },
    **{
        f"{bits}UC{_FAMILIES[name][0]}": _Layout(*_FAMILIES[name], sample=f"u{bits // 8}")
        for bits in (8, 16)
        for name in ("mono", "bgr", "bgra")
    },
    "16SC1": _Layout(1, sample="i2"),
    "32FC1": _Layout(1, sample="f4"),
    "yuv422": _UYVY,
    "uyvy": _UYVY,
    "yuv422_yuy2": _YUYV,
    "yuyv": _YUYV,
    "nv12": _Layout(1, cv2.COLOR_YUV2BGR_NV12, multiple=(2, 2), planar=True),
    "nv21": _Layout(1, cv2.COLOR_YUV2BGR_NV21, multiple=(2, 2), planar=True),
}

ENCODINGS = tuple(_LAYOUTS)
DEPTH_ENCODINGS = ("16UC1", "mono16", "32FC1")


def decode(image: RawImage | CompressedImage) -> NDArray[Any]:
    """BGR or grey pixels at their own depth, or a ValueError with the cause.

    They may share the message's memory. `Contrast` maps deep ones to eight bits.
    """
    message: Any = image
    if hasattr(message, "encoding"):
        layout = _layout(message.encoding, ENCODINGS)
        pixels, conversion = _samples(message, layout), layout.conversion
    else:
        pixels = decompress(message)
        conversion = _unpacked_conversion(message.format, pixels.ndim == 3)
    if conversion is not None:
        pixels = cv2.cvtColor(pixels, conversion)
    # Padded rows are copied, so that a kept frame holds no more memory than its own size.
    return np.ascontiguousarray(pixels)


def decode_depth(image: RawImage) -> NDArray[Any]:
    """A depth image as sent: whole millimetres, or metres as floats (REP 118)."""
    return _samples(image, _layout(image.encoding, DEPTH_ENCODINGS))


def _unpacked_conversion(label: str, colour: bool) -> int | None:
    """Drivers fill in `format` in many ways, so it is trusted only for the order of colours."""
    if not colour:
        return _BAYER.get(label[:10])
    # image_transport's rule: a colour image was packed as RGB unless its label says BGR.
    is_rgb = re.match(r"(rgb|bgr)a?(8|16);", label) and "compressed bgr" not in label
    return cv2.COLOR_RGB2BGR if is_rgb else None


def _layout(encoding: str, allowed: tuple[str, ...]) -> _Layout:
    if encoding not in allowed:
        raise ValueError(f"encoding {encoding[:40]!r} is not one of {', '.join(allowed)}")
    return _LAYOUTS[encoding]


def _samples(image: RawImage, layout: _Layout) -> NDArray[Any]:
    """(rows, width) or (rows, width, channels), in this machine's byte order."""
    width, height, step = int(image.width), int(image.height), int(image.step)
    name = f"{width}x{height} {image.encoding} image"
    if not (0 < width <= MAX_SIDE and 0 < height <= MAX_SIDE):
        raise ValueError(f"{name} must have sides from 1 to {MAX_SIDE} pixels")
    if width % layout.multiple[0] or height % layout.multiple[1]:
        raise ValueError(f"{name} has an odd side, but its pixels share their colour in pairs")
    data = np.frombuffer(image.data, dtype=np.uint8)
    rows, rule = (height * 3 // 2, "1.5 x height") if layout.planar else (height, "height")
    if layout.planar and data.size == height * step and 2 * step == 3 * width:
        # Some drivers count the chroma in the step, to keep the size at height x step.
        step = width
    sample = np.dtype((">" if image.is_bigendian else "<") + layout.sample)
    row = width * layout.channels * sample.itemsize
    if step < row:
        raise ValueError(f"{name} has a step of {step} bytes, but a row needs {row}")
    if data.size != rows * step:
        raise ValueError(f"{name} has {data.size} bytes, but {rule} x step is {rows * step}")
    packed = np.ascontiguousarray(data.reshape(rows, step)[:, :row]).view(sample)
    native = np.require(packed, sample.newbyteorder("="), "A")
    return native.reshape(rows, width, -1) if layout.channels > 1 else native
