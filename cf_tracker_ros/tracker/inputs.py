"""The tracker node's subscriptions, and what has come through each."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import Any

from geometry_msgs.msg import Point, Quaternion
from nav_msgs.msg import Odometry
from rclpy.node import Node
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from tf2_msgs.msg import TFMessage
from vision_msgs.msg import Detection2D, Detection2DArray

from cf_tracker.bridges.relay import Relay
from cf_tracker.bridges.topics import camera_info_topic
from cf_tracker_ros.support.input import POSES, Input
from cf_tracker_ros.tracker.settings import NodeSettings

MAX_DETECTION_BYTES = 2 << 20
"""Unpacking a larger message would keep images and stops waiting for seconds."""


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
                latched="auto",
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
            "mount": Input(node, Quaternion, "~/mount", relay.on_mount, depth=1),
            "odom": Input(node, Odometry, "odom", relay.on_odom, raw=True, **POSES),
            "tf": Input(node, TFMessage, "/tf", relay.on_tf, **POSES),
            "tf_static": Input(
                node, TFMessage, "/tf_static", relay.on_tf_static, depth=100, latched="always"
            ),
        }
        self._turns = itertools.cycle(self.by_name.values())

    def poll_poses(self) -> None:
        """Call with each image, and regularly."""
        self.by_name["odom"].subscription.poll()
        self.by_name["tf"].subscription.poll()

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
