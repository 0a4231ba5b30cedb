"""Frames as the messages that a camera would have sent."""

from __future__ import annotations

import math
from typing import Any

import cv2
import numpy as np

from cf_tracker.numeric.arrays import Array
from cf_tracker.recordings.bags.definitions import (
    CAMERA_INFO,
    COMPRESSED_IMAGE,
    IMAGE,
    builder,
    message,
)

FRAME_ID = "camera"
JPEG_QUALITY = 95


def image_message(frame: Array, stamp: int, compression: str = "") -> Any:
    """An Image or, with a `compression` of jpeg or png, a CompressedImage.

    `frame` is BGR or grey, of 8 or 16 bits.
    """
    header = builder().header(stamp, FRAME_ID)
    encoding = f"{'bgr' if frame.ndim == 3 else 'mono'}{8 * frame.itemsize}"
    if not compression:
        rows = np.ascontiguousarray(frame, frame.dtype.newbyteorder("<")).view(np.uint8)
        return message(IMAGE, header, *frame.shape[:2], encoding, 0, rows[0].size, rows.ravel())
    if compression == "jpeg" and frame.itemsize > 1:
        raise ValueError("JPEG cannot hold pixels of 16 bits; use the format png or raw")
    options = [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY] if compression == "jpeg" else []
    _, data = cv2.imencode(f".{compression}", frame, options)
    described = f"{encoding}; {compression} compressed {encoding}"
    return message(COMPRESSED_IMAGE, header, described, data.reshape(-1))


def empty_image_message(stamp: int, compression: str = "") -> Any:
    """Stands for a lost frame. It cannot be decoded, but later frames keep their numbers."""
    header, nothing = builder().header(stamp, FRAME_ID), np.zeros(0, np.uint8)
    if compression:
        return message(COMPRESSED_IMAGE, header, compression, nothing)
    return message(IMAGE, header, 0, 0, "bgr8", 0, 0, nothing)


def camera_info_message(width: int, height: int, field_of_view: float, stamp: int) -> Any:
    """An ideal pinhole camera that sees `field_of_view` degrees from left to right."""
    if not 0 < field_of_view < 180:
        raise ValueError(f"the field of view must be under 180 degrees, not {field_of_view:g}")
    focal = width / 2 / math.tan(math.radians(field_of_view) / 2)
    # CameraInfo puts (0, 0) at the first pixel's centre.
    matrix = np.array([[focal, 0, (width - 1) / 2], [0, focal, (height - 1) / 2], [0, 0, 1]])
    return message(
        CAMERA_INFO,
        header=builder().header(stamp, FRAME_ID),
        height=height,
        width=width,
        distortion_model="plumb_bob",
        d=np.zeros(5),
        k=matrix.ravel(),
        r=np.eye(3).ravel(),
        p=(matrix @ np.eye(3, 4)).ravel(),
        binning_x=0,
        binning_y=0,
        roi=message("sensor_msgs/msg/RegionOfInterest", 0, 0, 0, 0, False),
    )
