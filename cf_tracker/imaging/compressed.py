"""JPEG and PNG bytes, checked before they are unpacked."""

from __future__ import annotations

import re
import struct
from contextlib import suppress
from typing import Any, Protocol

import cv2
import numpy as np
from numpy.typing import NDArray

from cf_tracker.imaging.frames import check_size

_AS_STORED = cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH
_JPEG, _PNG = b"\xff\xd8", b"\x89PNG"
_FRAME_MARKERS = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_SCAN_MARKER = 0xDA
_MARKER = re.compile(rb"\xff+([^\xff])")
_MAX_SEGMENTS = 1000


class CompressedImage(Protocol):
    """The fields of a `sensor_msgs/CompressedImage`, from rclpy or from a bag."""

    format: str
    data: Any


def decompress(image: CompressedImage) -> NDArray[Any]:
    """Grey or BGR pixels of 8 or 16 bits, or a ValueError with the cause."""
    data = bytes(image.data)
    name = f"compressed image of {len(data)} bytes and format {image.format[:60]!r}"
    if not data.startswith((_JPEG, _PNG)):
        raise ValueError(f"{name} is neither JPEG nor PNG")
    return unpack(data, name, cv2.IMREAD_IGNORE_ORIENTATION)


def unpack(data: bytes, name: str, flags: int = 0) -> NDArray[Any]:
    """The pixels of any image file that OpenCV reads, or a ValueError about `name`."""
    if data.startswith((_JPEG, _PNG)):
        # OpenCV would fill the missing part of a JPEG with grey, and allocate what a header asks.
        size = _jpeg_size(data) if data.startswith(_JPEG) else _png_size(data)
        if size is None:
            raise ValueError(f"{name} is truncated or damaged")
        check_size(name, *size)
    pixels = None
    with suppress(cv2.error):
        pixels = cv2.imdecode(np.frombuffer(data, np.uint8), _AS_STORED | flags)
    if pixels is None:
        raise ValueError(f"{name} is damaged, or is not an image")
    check_size(name, pixels.shape[1], pixels.shape[0])
    return pixels


def _jpeg_size(data: bytes) -> tuple[int, int] | None:
    """Width and height, if the file is whole."""
    size, position = None, 2
    for _ in range(_MAX_SEGMENTS):
        marker = _MARKER.match(data, position)
        if marker is None or marker.end() + 7 > len(data):
            break
        length, _, height, width = struct.unpack_from(">HBHH", data, marker.end())
        if marker[1][0] == _SCAN_MARKER:
            return size if data.rfind(b"\xff\xd9", position) > 0 else None
        if marker[1][0] in _FRAME_MARKERS:
            size = size or (width, height)
        position = marker.end() + length
    return None


def _png_size(data: bytes) -> tuple[int, int] | None:
    if data[12:16] != b"IHDR" or not 24 < data.rfind(b"IEND") <= len(data) - 8:
        return None
    width, height = struct.unpack_from(">II", data, 16)
    return width, height
