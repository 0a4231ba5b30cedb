"""A camera and operator for a tracker node in another process, for the demo and the tests."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable
from typing import Any, TypeVar

from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import QoSProfile
from sensor_msgs.msg import Image

from cf_tracker import Box
from cf_tracker.pipeline import Detection
from cf_tracker_ros.msg import TrackStatusArray
from cf_tracker_ros.srv import StartTracking, StopTracking
from cf_tracker_ros.support.conversions import MESSAGES

_T = TypeVar("_T")

START_UP = 600.0
"""Seconds allowed for a first start, which compiles the kernels, on a slow board."""

_RESEND_AFTER = 1.0


class TrackerClient:
    """Every call blocks until the tracker answers, or raises a TimeoutError."""

    def __init__(
        self, node: Node, image_qos: QoSProfile | int = 1, check: Callable[[], None] = lambda: None
    ) -> None:
        """`check` is called during every wait, and may end it by raising."""
        self.node = node
        self.statuses: deque[TrackStatusArray] = deque(maxlen=1000)
        self.camera = node.create_publisher(Image, "image", image_qos)
        self._check = check
        self._start = node.create_client(StartTracking, "cf_tracker/start")
        self._stop = node.create_client(StopTracking, "cf_tracker/stop")
        node.create_subscription(TrackStatusArray, "cf_tracker/status", self._on_status, 10)
        self._executor = SingleThreadedExecutor(context=node.context)
        self._executor.add_node(node)

    def _on_status(self, status: TrackStatusArray) -> None:
        self.statuses.append(status)

    def wait(self, what: str, outcome: Callable[[], _T | None], seconds: float = 30.0) -> _T:
        """Handle messages until `outcome` gives something true, and return that."""
        deadline = time.monotonic() + seconds
        while not (result := outcome()):
            self._check()
            if time.monotonic() > deadline:
                raise TimeoutError(f"waited {seconds:g} s for {what}")
            self._executor.spin_once(timeout_sec=0.02)
        return result

    def spin_until(self, deadline: float) -> None:
        """Handle messages until that time on `time.monotonic`, and at least one that waits."""
        self._executor.spin_once(timeout_sec=0.0)
        while (left := deadline - time.monotonic()) > 0:
            self._executor.spin_once(timeout_sec=left)

    def wait_until_ready(self) -> None:
        self.wait("the tracker node", lambda: bool(self.statuses), START_UP)
        self.wait("the tracker to subscribe", self.camera.get_subscription_count)

    def show(self, image: Image) -> TrackStatusArray:
        """Publish `image`, again if it is lost, and return the status that it leads to."""
        self.statuses.clear()
        sent = -_RESEND_AFTER

        def answer() -> TrackStatusArray | None:
            nonlocal sent
            status = next((each for each in self.statuses if each.header == image.header), None)
            if status is None and time.monotonic() - sent >= _RESEND_AFTER:
                self.camera.publish(image)
                sent = time.monotonic()
            return status

        return self.wait("the tracker to process an image", answer)

    def start(self, box: Box, stamp: int = 0, class_id: str = "") -> StartTracking.Response:
        target = MESSAGES.detection(MESSAGES.header(stamp), Detection(box, class_id))
        return self.call(self._start, StartTracking.Request(target=target))

    def start_on_detection(self) -> StartTracking.Response:
        return self.call(self._start, StartTracking.Request(use_detection=True))

    def stop(self, track_id: str = "") -> StopTracking.Response:
        return self.call(self._stop, StopTracking.Request(id=track_id))

    def call(self, service: Any, request: Any) -> Any:
        self.wait(service.srv_name, service.service_is_ready)
        return self.wait(f"a reply from {service.srv_name}", service.call_async(request).result)
