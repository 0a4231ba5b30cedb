"""`~/debug_image`: the newest frame with its tracks drawn, for whoever is watching."""

from __future__ import annotations

import math
import time

import cv2
import numpy as np
from rclpy.node import Node
from sensor_msgs.msg import CompressedImage, Image

from cf_tracker.imaging.drawing import draw_track
from cf_tracker.pipeline import Relay
from cf_tracker_ros.conversions import image_message
from cf_tracker_ros.publisher import create_publisher

_JPEG_QUALITY = 70

_MOST_OF_THE_TIME = 0.2
"""The share of the node's time that drawing and sending may take, whatever the rate asked for."""


class DebugImage:
    def __init__(self, node: Node) -> None:
        # With a history of one, a new image replaces the one that a slow viewer has yet to take.
        self._raw = create_publisher(node, Image, "~/debug_image", 1)
        topic = f"{node.resolve_topic_name('~/debug_image')}/compressed"
        self._compressed = create_publisher(node, CompressedImage, topic, 1)
        self._due = -math.inf

    def publish_if_due(self, relay: Relay, rate: float) -> None:
        """Call after the frame's results are out. It keeps the frame's size, so that clicks fit."""
        began, frame = time.monotonic(), relay.pipeline.newest
        if not rate or began < self._due or frame is None:
            return
        raw, compressed = (each.get_subscription_count() for each in (self._raw, self._compressed))
        if raw or compressed:
            grey = frame.image.ndim == 2
            picture = np.dstack([frame.image] * 3) if grey else frame.image.copy()
            for track in relay.pipeline.tracks:
                if not track.ended:
                    label = track.id + " selected" * (track.id == relay.pipeline.selected_id)
                    result = track.result
                    draw_track(picture, result.box, result.state, result.confidence, label)
        if raw:
            self._raw.publish(image_message(picture, frame.stamp, relay.header.frame_id))
        if compressed:
            message = CompressedImage(header=relay.header, format="bgr8; jpeg compressed bgr8")
            _, jpeg = cv2.imencode(".jpg", picture, (cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY))
            message.data.frombytes(jpeg.tobytes())
            self._compressed.publish(message)
        self._due = began + max(1 / rate, (time.monotonic() - began) / _MOST_OF_THE_TIME)
