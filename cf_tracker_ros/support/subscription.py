"""A subscription that hears both reliable and best-effort publishers."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import SubscriptionEventCallbacks


class _Unwatched(ReentrantCallbackGroup):
    """The executor does not wait for what is in this group."""

    def can_execute(self, entity: Any) -> bool:
        return False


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
        latched: str = "never",
        raw: bool = False,
        polled: bool = False,
    ) -> None:
        """`latched` fetches what transient-local publishers sent before: always, auto or never.

        With `raw`, the callback gets each message's bytes. With `polled`, messages wait for `poll`:
        the executor would wake for each, and under load take only one between two images.
        """
        self.topic: str = node.resolve_topic_name(topic)
        self.published_types: set[str] = set()
        """Of the topic's publishers, as of the last match."""
        self._node = node
        self._arguments = message_type, topic, callback
        self._depth, self._raw = depth, raw
        self._automatic = reliability == "auto" and latched != "always"
        self._may_be_latched = latched == "auto"
        self._reliable, self._latched = reliability != "best_effort", latched == "always"
        self._group = _Unwatched() if polled else None
        self._subscription = self._subscribe()

    def match_publishers(self) -> None:
        """Call regularly, to follow publishers that come and go."""
        publishers = self._node.get_publishers_info_by_topic(self.topic)
        self.published_types = {publisher.topic_type for publisher in publishers}
        if not (publishers and self._automatic):
            return
        offers = [publisher.qos_profile for publisher in publishers]
        reliable = all(each.reliability != ReliabilityPolicy.BEST_EFFORT for each in offers)
        latched = self._may_be_latched and all(
            each.durability == DurabilityPolicy.TRANSIENT_LOCAL for each in offers
        )
        if (reliable, latched) != (self._reliable, self._latched):
            self._reliable, self._latched = reliable, latched
            self.close()
            self._subscription = self._subscribe()
            policy = ("reliable" if reliable else "best-effort") + " and latched" * latched
            self._node.get_logger().info(f"now {policy} on {self.topic}, to match its publishers")

    def poll(self) -> None:
        """Hand the waiting messages to the callback: at most a queue's worth, even in a flood."""
        message_type, _topic, callback = self._arguments
        with (handle := self._subscription.handle):
            for _ in range(self._depth):
                if (taken := handle.take_message(message_type, self._raw)) is None:
                    break
                callback(taken[0])

    def close(self) -> None:
        self._node.destroy_subscription(self._subscription)

    def _subscribe(self) -> Any:
        policy = ReliabilityPolicy.RELIABLE if self._reliable else ReliabilityPolicy.BEST_EFFORT
        qos = QoSProfile(depth=self._depth, reliability=policy)
        if self._latched:
            qos.durability = DurabilityPolicy.TRANSIENT_LOCAL
        # The default handlers warn of mismatches that we mend, and are polled before every frame.
        events = SubscriptionEventCallbacks(use_default_callbacks=False)
        return self._node.create_subscription(
            *self._arguments, qos, callback_group=self._group, event_callbacks=events, raw=self._raw
        )
