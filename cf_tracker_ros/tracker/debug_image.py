"""`~/debug_image`: hands frames to the painter while somebody is watching."""

from __future__ import annotations

import math
import pickle
import subprocess
import sys
import threading
import time

from rclpy.node import Node
from sensor_msgs.msg import CompressedImage, Image

from cf_tracker.bridges.relay import Relay
from cf_tracker_ros.support.input import QUIET
from cf_tracker_ros.support.publisher import create_publisher


class DebugImage:
    """Drawing and publishing happen in a process that starts with the first viewer.

    A thread would not do: Fast DDS can block a publisher for 0.3 s on a frozen subscriber, and
    rclpy holds the interpreter's lock meanwhile.
    """

    def __init__(self, node: Node) -> None:
        raw = node.resolve_topic_name("~/debug_image")
        self._topics = raw, node.resolve_topic_name(f"{raw}/compressed")
        # These never publish. They let viewers find the topics, and count them.
        self._adverts = [
            create_publisher(node, kind, topic, 1)
            for kind, topic in zip((Image, CompressedImage), self._topics, strict=True)
        ]
        self._logger = node.get_logger()
        self._painter: subprocess.Popen[bytes] | None = None
        self._courier = threading.Thread()
        self._due = -math.inf

    def publish_if_due(self, relay: Relay, rate: float) -> None:
        """Never waits: while the painter is busy, frames pass it by."""
        now, pipeline = time.monotonic(), relay.pipeline
        if not rate or now < self._due or self._courier.is_alive() or pipeline.newest is None:
            return
        self._due = now + 1 / rate
        if any(advert.get_subscription_count() for advert in self._adverts):
            frame = pipeline.newest
            job = frame, relay.header.frame_id, pipeline.tracks, pipeline.selected_id
            self._courier = threading.Thread(target=self._deliver, args=(job,), daemon=True)
            self._courier.start()

    def _deliver(self, job: object) -> None:
        try:
            if self._painter is None:
                # It ends when its input closes, as we exit; Ctrl-C is not for it.
                self._painter = subprocess.Popen(
                    [sys.executable, "-m", "cf_tracker_ros.tracker.painter", *self._topics],
                    stdin=subprocess.PIPE,
                    start_new_session=True,
                )
            assert self._painter.stdin is not None
            pickle.dump(job, self._painter.stdin, protocol=5)
            self._painter.stdin.flush()
        except OSError as error:
            self._logger.error(f"the debug image's process failed, and will be restarted: {error}")
            self._painter, self._due = None, time.monotonic() + QUIET
