"""The tracker node's subscriptions, and what has come through each."""

from __future__ import annotations

import itertools
import math
import time
from collections.abc import Callable
from typing import Any

from geometry_msgs.msg import Point, Vector3
from rclpy.node import Node
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from vision_msgs.msg import Detection2D, Detection2DArray

from cf_tracker.bridges.relay import Relay
from cf_tracker.bridges.topics import camera_info_topic
from cf_tracker_ros.support.subscription import MatchingSubscription
from cf_tracker_ros.tracker.settings import NodeSettings

QUIET = 5.0
"""Seconds between repeats of a complaint, and for which one is remembered."""

MAX_DETECTION_BYTES = 2 << 20
"""Unpacking a larger message would keep images and stops waiting for seconds."""


class Input:
    """One topic. A message that its handler refuses is counted and logged, and does no more."""

    def __init__(
        self, node: Node, kind: type, topic: str, handle: Callable[[Any], object], **options: Any
    ) -> None:
        self.type_name = f"{kind.__module__.partition('.')[0]}/msg/{kind.__name__}"
        self.used = self.refused = 0
        self._logger, self._handle = node.get_logger(), handle
        self._used_at = time.monotonic()
        self._refusal, self._refused_at, self._logged_at = "", -math.inf, -math.inf
        self.subscription = MatchingSubscription(node, kind, topic, self._receive, **options)
        self.topic = self.subscription.topic

    @property
    def silence(self) -> float:
        """Seconds since the last usable message, or since subscribing."""
        return time.monotonic() - self._used_at

    @property
    def refusal(self) -> str:
        """Why a recent message was not used."""
        return self._refusal if time.monotonic() - self._refused_at < QUIET else ""

    def _receive(self, message: Any) -> None:
        try:
            self._handle(message)
        except ValueError as error:
            self.refused += 1
            self._refusal, self._refused_at = str(error), time.monotonic()
            if self._refused_at - self._logged_at >= QUIET:
                self._logged_at = self._refused_at
                count = f"{self.refused} so far"
                self._logger.error(f"skipped a message on {self.topic} ({count}): {error}")
        else:
            self.used += 1
            self._used_at = time.monotonic()


class Inputs:
    def __init__(
        self,
        node: Node,
        settings: NodeSettings,
        relay: Relay,
        on_image: Callable[[Any], None],
        admit: Callable[[], None],
    ) -> None:
        """`admit` refuses a request for a target by raising a ValueError."""

        def request(handle: Callable[[Any], None]) -> Callable[[Any], None]:
            def admitted(message: Any) -> None:
                admit()
                handle(message)

            return admitted

        image = image_topic(node)
        compressed = settings.image_transport == "compressed"
        # A queue of one: a frame that is overtaken while we work is dropped, not delayed.
        self.image = Input(
            node,
            CompressedImage if compressed else Image,
            f"{image}/compressed" if compressed else "image",
            on_image,
            depth=1,
            reliability=settings.image_reliability,
        )
        info = node.resolve_topic_name("camera_info")
        remapped = info != node.resolve_topic_name("camera_info", only_expand=True)
        self.by_name = {
            "image": self.image,
            "camera_info": Input(
                node,
                CameraInfo,
                "camera_info" if remapped else camera_info_topic(image),
                relay.on_camera_info,
                depth=1,
                may_be_latched=True,
            ),
            "depth": Input(node, Image, "depth", relay.on_depth, depth=2),
            "detections": Input(
                node,
                Detection2DArray,
                "detections",
                lambda data: relay.on_detections(_unpacked(data)),
                depth=5,
                raw=True,
            ),
            "select": Input(node, Detection2D, "~/select", request(relay.on_select), depth=10),
            "click": Input(node, Point, "~/click", request(relay.on_click), depth=10),
            "up": Input(node, Vector3, "~/up", relay.on_up, depth=1),
        }
        self._turns = itertools.cycle(self.by_name.values())

    def match_publishers(self) -> None:
        """Call regularly. Topics take turns, so that no frame waits behind all the look-ups."""
        next(self._turns).subscription.match_publishers()

    def close(self) -> None:
        for each in self.by_name.values():
            each.subscription.close()


def _unpacked(data: bytes) -> Any:
    if len(data) > MAX_DETECTION_BYTES:
        raise ValueError(
            f"{len(data) / 2**20:.1f} MB of detections in one message are over the limit of "
            f"{MAX_DETECTION_BYTES >> 20} MB"
        )
    return deserialize_message(data, Detection2DArray)


def image_topic(node: Node) -> str:
    """After remapping, and without a transport's suffix."""
    return str(node.resolve_topic_name("image")).removesuffix("/compressed")
