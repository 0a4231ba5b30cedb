"""ROS's conventions for the names of related topics."""

from __future__ import annotations


def sibling(topic: str, name: str) -> str:
    """The topic `name` in the namespace of `topic`; relative if `topic` is."""
    return "".join(topic.rpartition("/")[:2]) + name


def camera_info_topic(image_topic: str) -> str:
    """Where a camera publishes its calibration. `image_topic` has no `/compressed` ending."""
    return sibling(image_topic, "camera_info")
