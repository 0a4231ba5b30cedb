"""The tracker node's helper process: draws the frames on its standard input and publishes them."""

from __future__ import annotations

import contextlib
import os
import pickle
import sys
from collections.abc import Iterable

import cv2
import numpy as np
import rclpy
from sensor_msgs.msg import CompressedImage, Image

from cf_tracker.imaging.drawing import draw_track
from cf_tracker.numeric.arrays import Frame
from cf_tracker.pipeline import Track
from cf_tracker_ros.support.conversions import MESSAGES, image_message
from cf_tracker_ros.support.process import settle_memory, tune_process
from cf_tracker_ros.support.session import ros_session

_JPEG_QUALITY = 70
_NICENESS = 10


def painted(image: Frame, tracks: Iterable[Track], selected_id: str) -> Frame:
    """At the image's own size, so that a click on it names the right pixel."""
    picture = np.dstack([image] * 3) if image.ndim == 2 else image.copy()
    for track in tracks:
        if not track.ended:
            label, result = track.id + " selected" * (track.id == selected_id), track.result
            draw_track(picture, result.box, result.state, result.confidence, label, result.angle)
    return picture


def main(raw_topic: str, compressed_topic: str) -> None:
    os.nice(_NICENESS)
    tune_process()
    with ros_session(), contextlib.suppress(EOFError, pickle.UnpicklingError):
        name = f"_cf_tracker_painter_{os.getpid()}"
        node = rclpy.create_node(name, start_parameter_services=False)
        # With a history of one, a new image replaces the one that a slow viewer has yet to take.
        raw = node.create_publisher(Image, raw_topic, 1)
        compressed = node.create_publisher(CompressedImage, compressed_topic, 1)
        settle_memory()
        while True:
            frame, frame_id, tracks, selected_id = pickle.load(sys.stdin.buffer)
            picture = painted(frame.image, tracks, selected_id)
            if raw.get_subscription_count():
                raw.publish(image_message(picture, frame.stamp, frame_id))
            if compressed.get_subscription_count():
                header = MESSAGES.header(frame.stamp, frame_id)
                message = CompressedImage(header=header, format="bgr8; jpeg compressed bgr8")
                _, jpeg = cv2.imencode(".jpg", picture, (cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY))
                message.data.frombytes(jpeg.tobytes())
                compressed.publish(message)


if __name__ == "__main__":
    main(*sys.argv[1:])
