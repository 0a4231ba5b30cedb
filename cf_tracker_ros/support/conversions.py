"""Builds rclpy's messages."""

from __future__ import annotations

import importlib
from typing import Any

import numpy as np
from sensor_msgs.msg import Image

from cf_tracker.bridges.messages import MessageBuilder
from cf_tracker.numeric.arrays import Frame


def message_class(name: str) -> Any:
    module, _, kind = name.replace("/", ".").rpartition(".")
    return getattr(importlib.import_module(module), kind)


MESSAGES = MessageBuilder(message_class)


def image_message(frame: Frame, stamp: int, frame_id: str = "camera") -> Image:
    """A BGR or grey frame."""
    height, width = frame.shape[:2]
    encoding = "bgr8" if frame.ndim == 3 else "mono8"
    message = Image(height=height, width=width, encoding=encoding, step=frame[0].size)
    message.header = MESSAGES.header(stamp, frame_id)
    # Assigning to `data` would check every byte in Python.
    message.data.frombytes(np.ascontiguousarray(frame).data.cast("B"))
    return message
