"""Between messages of poses and the types of `geometry` and `control`, for any message library."""

from __future__ import annotations

import math
import struct
from typing import Any

import numpy as np

from cf_tracker.bridges.messages import OUTPUT_TYPES, MessageBuilder, stamp_from
from cf_tracker.control.news import Fix
from cf_tracker.geometry.camera import Vector
from cf_tracker.geometry.odometry import Reading
from cf_tracker.geometry.pose import Pose
from cf_tracker.geometry.world import CameraView, Located
from cf_tracker.numeric.arrays import Array
from cf_tracker.stamps import NANOSECONDS

_UNKNOWN = 1e6
"""The variance of an orientation that means nothing."""


def vector_from(message: Any) -> Vector:
    return message.x, message.y, message.z


def pose_from(position: Vector, rotation: Any) -> Pose:
    return Pose.checked(position, (rotation.x, rotation.y, rotation.z, rotation.w))


def frame_name(text: str) -> str:
    """ROS 1 began some with a slash."""
    return text.lstrip("/")


def reading_from(message: Any) -> Reading:
    """From a `nav_msgs/Odometry`, or from its bytes."""
    stamp, names, values = (_unpacked if isinstance(message, bytes) else _fields)(message)
    speed, turning = math.hypot(*values[7:10]), math.hypot(*values[10:])
    rates = (speed, turning) if math.isfinite(speed + turning) else (0.0, 0.0)
    pose = Pose.checked(values[:3], values[3:7])
    return Reading(stamp, frame_name(names[0]), frame_name(names[1]), pose, *rates)


def _fields(message: Any) -> tuple[int, list[str], Any]:
    pose, twist = message.pose.pose, message.twist.twist
    turn = *vector_from(pose.orientation), pose.orientation.w
    values = (*vector_from(pose.position), *turn, *vector_from(twist.linear))
    names = [message.header.frame_id, message.child_frame_id]
    return stamp_from(message.header.stamp), names, (*values, *vector_from(twist.angular))


def _unpacked(data: bytes) -> tuple[int, list[str], Any]:
    """From CDR. rclpy takes ten times as long, which at 100 Hz costs half as much as tracking."""
    try:
        order, at, names = {b"\0\0": ">", b"\0\1": "<"}[data[:2]], 12, []
        sec, nanosec = struct.unpack_from(f"{order}iI", data, 4)
        for _ in range(2):
            at += -at % 4
            (length,) = struct.unpack_from(f"{order}I", data, at)
            names.append(data[at + 4 : at + 3 + length].decode())
            at += 4 + length
        values = struct.unpack_from(f"{order}7d288x6d", data, at + (4 - at) % 8)
    except (KeyError, struct.error):
        raise ValueError("it is not an Odometry in plain CDR") from None
    return sec * NANOSECONDS + nanosec, names, values


def fix_from(message: Any) -> Fix:
    """From `~/target`."""
    xx, xy, yy = (float(message.pose.covariance[at]) for at in (0, 1, 7))
    largest = (xx + yy) / 2 + math.hypot((xx - yy) / 2, xy)
    position, velocity = message.pose.pose.position, message.twist.twist.linear
    return Fix(vector_from(position), vector_from(velocity), math.sqrt(abs(largest)))


def view_from(message: Any) -> CameraView:
    mount = pose_from(vector_from(message.mount.position), message.mount.orientation)
    return CameraView(stamp_from(message.header.stamp), mount, message.from_tf, message.half_field)


def odometry_message(
    builder: MessageBuilder,
    header: Any,
    child: str,
    pose: Pose,
    twist: tuple[Vector, Vector],
    covariances: tuple[Array, Array] | None = None,
) -> Any:
    make, (of_pose, of_twist) = builder.make, covariances or np.zeros((2, 36))
    linear, angular = (builder.triple("geometry_msgs/msg/Vector3", each) for each in twist)
    moving = make("geometry_msgs/msg/Twist", linear=linear, angular=angular)
    placed = builder.placed(pose)
    return make(
        OUTPUT_TYPES["target"],
        header=header,
        child_frame_id=child,
        pose=make("geometry_msgs/msg/PoseWithCovariance", pose=placed, covariance=of_pose),
        twist=make("geometry_msgs/msg/TwistWithCovariance", twist=moving, covariance=of_twist),
    )


def target_message(builder: MessageBuilder, located: Located, child: str) -> Any:
    """The target's frame is not turned, so its twist has the fixed frame's axes too."""
    position, velocity, covariance = located.estimate
    of_pose, of_twist = _UNKNOWN * np.eye(6), _UNKNOWN * np.eye(6)
    of_pose[:3, :3], of_twist[:3, :3] = covariance[:3, :3], covariance[3:, 3:]
    header, twist = builder.header(located.stamp, located.frame), (velocity, (0.0, 0.0, 0.0))
    covariances = of_pose.ravel(), of_twist.ravel()
    return odometry_message(builder, header, child, Pose(position), twist, covariances)


def transform_message(builder: MessageBuilder, header: Any, child: str, pose: Pose) -> Any:
    make = builder.make
    transform = make(
        "geometry_msgs/msg/Transform",
        translation=builder.triple("geometry_msgs/msg/Vector3", pose.position),
        rotation=builder.quaternion(pose),
    )
    stamped = make(
        "geometry_msgs/msg/TransformStamped",
        header=header,
        child_frame_id=child,
        transform=transform,
    )
    return make(OUTPUT_TYPES["/tf"], transforms=[stamped])


def view_message(builder: MessageBuilder, header: Any, view: CameraView) -> Any:
    return builder.make(
        OUTPUT_TYPES["view"],
        header=header,
        mount=builder.placed(view.mount),
        from_tf=view.from_tf,
        half_field=view.half_field,
    )
