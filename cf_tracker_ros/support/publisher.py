"""Publishers that cost the executor nothing."""

from __future__ import annotations

from rclpy.node import Node
from rclpy.publisher import Publisher, PublisherEventCallbacks


def create_publisher(node: Node, message_type: type, topic: str, depth: int) -> Publisher:
    """Reliable, and without rclpy's default event handlers, which are polled before every frame."""
    events = PublisherEventCallbacks(use_default_callbacks=False)
    return node.create_publisher(message_type, topic, depth, event_callbacks=events)
