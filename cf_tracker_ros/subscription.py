"""A subscription that hears both reliable and best-effort publishers."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy


class MatchingSubscription:
    """Reliable while every publisher is, and best-effort otherwise.

    Neither policy will do alone: a reliable subscriber hears nothing from a best-effort publisher,
    and a best-effort one loses most large messages of a default Fast DDS publisher.
    """

    def __init__(
        self,
        node: Node,
        message_type: type,
        topic: str,
        callback: Callable[[Any], None],
        *,
        depth: int,
        reliability: str = "auto",
    ) -> None:
        self._node = node
        self._arguments = message_type, topic, callback
        self._depth = depth
        self._automatic = reliability == "auto"
        self._reliable = reliability != "best_effort"
        self._subscription = self._subscribe()
        self.topic: str = node.resolve_topic_name(topic)

    def match_publishers(self) -> None:
        """Call regularly, to follow publishers that come and go."""
        publishers = self._node.get_publishers_info_by_topic(self.topic) if self._automatic else []
        policies = {publisher.qos_profile.reliability for publisher in publishers}
        reliable = ReliabilityPolicy.BEST_EFFORT not in policies
        if policies and reliable != self._reliable:
            self._reliable = reliable
            self._node.destroy_subscription(self._subscription)
            self._subscription = self._subscribe()
            policy = "reliable" if reliable else "best-effort"
            self._node.get_logger().info(f"now {policy} on {self.topic}, to match its publishers")

    def _subscribe(self) -> Any:
        policy = ReliabilityPolicy.RELIABLE if self._reliable else ReliabilityPolicy.BEST_EFFORT
        qos = QoSProfile(depth=self._depth, reliability=policy)
        return self._node.create_subscription(*self._arguments, qos)
