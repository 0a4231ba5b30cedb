"""Between ROS messages and the pipeline's types, for rclpy's classes and a bag library's alike."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from cf_tracker import Box, State
from cf_tracker.geometry.camera import Vector
from cf_tracker.geometry.pose import Pose
from cf_tracker.pipeline.detections import Detection, check_count
from cf_tracker.pipeline.target import Track
from cf_tracker.stamps import NANOSECONDS

STATE_CODES = {State.LOST: 0, State.COASTING: 1, State.TRACKING: 2}
STATES = {code: state for state, code in STATE_CODES.items()}
ENDED_CODE = 3

OUTPUT_TYPES = {
    "tracks": "vision_msgs/msg/Detection2DArray",
    "status": "cf_tracker_ros/msg/TrackStatusArray",
    "bearing": "geometry_msgs/msg/Vector3Stamped",
    "pose": "geometry_msgs/msg/PoseStamped",
    "target": "nav_msgs/msg/Odometry",
    "view": "cf_tracker_ros/msg/CameraView",
    "/tf": "tf2_msgs/msg/TFMessage",
}
"""By the topic's name, which lies under the node's unless it begins with a slash."""


def stamp_from(message: Any) -> int:
    return int(message.sec) * NANOSECONDS + int(message.nanosec)


def box_from(message: Any) -> Box:
    centre = message.center.position
    return Box.from_centre(centre.x, centre.y, message.size_x, message.size_y)


def detection_from(message: Any) -> Detection:
    """With its best hypothesis; without any, it is certain and has no class."""
    box = box_from(message.bbox)
    if not message.results:
        return Detection(box)
    best = max((result.hypothesis for result in message.results), key=lambda each: each.score)
    return Detection(box, best.class_id, best.score)


def detections_from(message: Any) -> tuple[list[Detection], int]:
    """With the array's stamp or, since some detectors fill in only those, its first item's."""
    check_count(len(message.detections))
    stamps = (stamp_from(each.header.stamp) for each in (message, *message.detections[:1]))
    return [detection_from(each) for each in message.detections], next(filter(None, stamps), 0)


class MessageBuilder:
    """Gives every field by keyword, which is all that the libraries' classes have in common."""

    def __init__(self, message_class: Callable[[str], Any]) -> None:
        """`message_class` finds a class by a name such as `std_msgs/msg/Header`."""
        self._class = functools.cache(message_class)
        self._no_pose = self._class("geometry_msgs/msg/PoseWithCovariance")(
            pose=self.placed(Pose()), covariance=np.zeros(36)
        )

    def make(self, kind: str, /, **fields: Any) -> Any:
        return self._class(kind)(**fields)

    def time(self, stamp: int) -> Any:
        sec, nanosec = divmod(stamp, NANOSECONDS)
        return self._class("builtin_interfaces/msg/Time")(sec=sec, nanosec=nanosec)

    def header(self, stamp: int, frame_id: str = "") -> Any:
        return self._class("std_msgs/msg/Header")(stamp=self.time(stamp), frame_id=frame_id)

    def box(self, box: Box, angle: float = 0.0) -> Any:
        x, y = box.centre
        position = self._class("vision_msgs/msg/Point2D")(x=float(x), y=float(y))
        return self._class("vision_msgs/msg/BoundingBox2D")(
            center=self._class("vision_msgs/msg/Pose2D")(position=position, theta=float(angle)),
            size_x=float(box.w),
            size_y=float(box.h),
        )

    def detection(self, header: Any, detection: Detection, track_id: str = "") -> Any:
        hypothesis = self._class("vision_msgs/msg/ObjectHypothesis")(
            class_id=detection.class_id, score=float(detection.score)
        )
        result = self._class("vision_msgs/msg/ObjectHypothesisWithPose")(
            hypothesis=hypothesis, pose=self._no_pose
        )
        return self._class("vision_msgs/msg/Detection2D")(
            header=header, results=[result], bbox=self.box(detection.box), id=track_id
        )

    def blank_tracks(self, room: int) -> Any:
        """For `fill_tracks`. Building messages is slow, so it is done before the frame arrives."""
        header = self.header(0)
        detections = self._blank_detections(header, room)
        return self._class(OUTPUT_TYPES["tracks"])(header=header, detections=detections)

    def fill_tracks(self, message: Any, stamp: int, frame_id: str, tracks: Iterable[Track]) -> None:
        header, detections = message.header, message.detections
        header.stamp.sec, header.stamp.nanosec = divmod(stamp, NANOSECONDS)
        header.frame_id = frame_id
        visible = [track for track in tracks if track.visible]
        detections += self._blank_detections(header, len(visible) - len(detections))
        del detections[len(visible) :]
        for detection, track in zip(detections, visible, strict=True):
            box, hypothesis = track.result.box, detection.results[0].hypothesis
            bbox, centre = detection.bbox, detection.bbox.center.position
            centre.x, centre.y, bbox.size_x, bbox.size_y = map(float, (*box.centre, box.w, box.h))
            bbox.center.theta = float(track.result.angle)
            hypothesis.class_id, hypothesis.score = track.class_id, float(track.result.confidence)
            detection.id = track.id

    def status(self, header: Any, selected_id: str, tracks: Iterable[Track]) -> Any:
        return self._class(OUTPUT_TYPES["status"])(
            header=header, selected_id=selected_id, tracks=[self._status(each) for each in tracks]
        )

    def bearing(self, header: Any, ray: Vector) -> Any:
        vector = self.triple("geometry_msgs/msg/Vector3", ray)
        return self._class(OUTPUT_TYPES["bearing"])(header=header, vector=vector)

    def pose(self, header: Any, point: Vector) -> Any:
        return self._class(OUTPUT_TYPES["pose"])(header=header, pose=self.placed(Pose(point)))

    def placed(self, pose: Pose) -> Any:
        return self._class("geometry_msgs/msg/Pose")(
            position=self.triple("geometry_msgs/msg/Point", pose.position),
            orientation=self.quaternion(pose),
        )

    def quaternion(self, pose: Pose) -> Any:
        x, y, z, w = map(float, pose.rotation)
        return self._class("geometry_msgs/msg/Quaternion")(x=x, y=y, z=z, w=w)

    def triple(self, name: str, values: Vector) -> Any:
        x, y, z = map(float, values)
        return self._class(name)(x=x, y=y, z=z)

    def _blank_detections(self, header: Any, count: int) -> list[Any]:
        return [self.detection(header, Detection(Box(0, 0, 0, 0))) for _ in range(count)]

    def _status(self, track: Track) -> Any:
        result = track.result
        return self._class("cf_tracker_ros/msg/TrackStatus")(
            id=track.id,
            class_id=track.class_id,
            state=ENDED_CODE if track.ended else STATE_CODES[result.state],
            reason=track.reason,
            confidence=float(result.confidence),
            bbox=self.box(result.box, result.angle),
            velocity_x=float(result.velocity[0]),
            velocity_y=float(result.velocity[1]),
            last_seen=self.time(track.last_seen),
        )
