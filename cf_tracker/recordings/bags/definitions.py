"""The message types that are written to bags, and read from those that embed none."""

from __future__ import annotations

from functools import cache
from typing import Any

from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from cf_tracker.bridges.messages import MessageBuilder

IMAGE = "sensor_msgs/msg/Image"
COMPRESSED_IMAGE = "sensor_msgs/msg/CompressedImage"
CAMERA_INFO = "sensor_msgs/msg/CameraInfo"
POINT = "geometry_msgs/msg/Point"
QUATERNION = "geometry_msgs/msg/Quaternion"
ODOMETRY = "nav_msgs/msg/Odometry"
TRANSFORMS = "tf2_msgs/msg/TFMessage"
DETECTION = "vision_msgs/msg/Detection2D"
DETECTIONS = "vision_msgs/msg/Detection2DArray"
TRACK_STATUS = "cf_tracker_ros/msg/TrackStatus"
TRACK_STATUSES = "cf_tracker_ros/msg/TrackStatusArray"

# The library installs without the ROS package, so it carries these layouts. A test compares them
# with the .msg files.
LAYOUTS = {
    "vision_msgs/msg/Point2D": "float64 x; float64 y",
    "vision_msgs/msg/Pose2D": "Point2D position; float64 theta",
    "vision_msgs/msg/BoundingBox2D": "Pose2D center; float64 size_x; float64 size_y",
    "vision_msgs/msg/ObjectHypothesis": "string class_id; float64 score",
    "vision_msgs/msg/ObjectHypothesisWithPose": (
        "ObjectHypothesis hypothesis; geometry_msgs/PoseWithCovariance pose"
    ),
    DETECTION: (
        "std_msgs/Header header; ObjectHypothesisWithPose[] results; BoundingBox2D bbox; string id"
    ),
    DETECTIONS: "std_msgs/Header header; Detection2D[] detections",
    TRACK_STATUS: (
        "uint8 LOST=0; uint8 COASTING=1; uint8 TRACKING=2; uint8 ENDED=3; string id; "
        "string class_id; uint8 state; string reason; float64 confidence; "
        "vision_msgs/BoundingBox2D bbox; float64 velocity_x; float64 velocity_y; "
        "builtin_interfaces/Time last_seen"
    ),
    TRACK_STATUSES: "std_msgs/Header header; string selected_id; TrackStatus[] tracks",
    "cf_tracker_ros/msg/CameraView": (
        "std_msgs/Header header; geometry_msgs/Pose mount; bool from_tf; float64 half_field"
    ),
}


@cache
def known_types() -> Typestore:
    """ROS 2's standard types, `vision_msgs` 4 and this project's."""
    store = get_typestore(Stores.ROS2_JAZZY)
    types = {}
    for name, layout in LAYOUTS.items():
        types.update(get_types_from_msg(layout.replace("; ", "\n"), name))
    store.register(types)
    return store


@cache
def embedded_types(name: str, definition: str) -> Typestore:
    """The type `name` and its parts, as a bag defines them."""
    store = get_typestore(Stores.EMPTY)
    store.register(get_types_from_msg(definition, name))
    return store


def message(kind: str, /, *values: Any, **fields: Any) -> Any:
    """A message of one of the `known_types`; every field must be given."""
    return known_types().types[kind](*values, **fields)


@cache
def builder() -> MessageBuilder:
    return MessageBuilder(known_types().types.__getitem__)
