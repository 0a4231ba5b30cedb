"""Between messages and the pipeline's types."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
from builtin_interfaces.msg import Time
from sensor_msgs.msg import Image
from std_msgs.msg import Header
from vision_msgs.msg import (
    BoundingBox2D,
    Detection2D,
    Detection2DArray,
    ObjectHypothesisWithPose,
)

from cf_tracker import Box, State
from cf_tracker.numeric.arrays import Frame
from cf_tracker.pipeline import Detection, Track
from cf_tracker.pipeline.history import NANOSECONDS
from cf_tracker_ros.msg import TrackStatus, TrackStatusArray

STATE_CODES: dict[State, int] = {
    State.LOST: TrackStatus.LOST,
    State.COASTING: TrackStatus.COASTING,
    State.TRACKING: TrackStatus.TRACKING,
}


def stamp_from(message: Time) -> int:
    return int(message.sec * NANOSECONDS + message.nanosec)


def time_message(stamp: int) -> Time:
    sec, nanosec = divmod(stamp, NANOSECONDS)
    return Time(sec=sec, nanosec=nanosec)


def box_from(message: BoundingBox2D) -> Box:
    centre = message.center.position
    return Box.from_centre(centre.x, centre.y, message.size_x, message.size_y)


def box_message(box: Box) -> BoundingBox2D:
    message = BoundingBox2D(size_x=float(box.w), size_y=float(box.h))
    message.center.position.x, message.center.position.y = map(float, box.centre)
    return message


def detection_from(message: Detection2D) -> Detection:
    """With its best hypothesis; without any, it is certain and has no class."""
    box = box_from(message.bbox)
    if not message.results:
        return Detection(box)
    best = max((result.hypothesis for result in message.results), key=lambda each: each.score)
    return Detection(box, best.class_id, best.score)


def detection_message(header: Header, detection: Detection, track_id: str = "") -> Detection2D:
    result = ObjectHypothesisWithPose()
    result.hypothesis.class_id = detection.class_id
    result.hypothesis.score = float(detection.score)
    bbox = box_message(detection.box)
    return Detection2D(header=header, results=[result], bbox=bbox, id=track_id)


def image_message(frame: Frame, stamp: int) -> Image:
    """A BGR or grey frame."""
    height, width = frame.shape[:2]
    encoding = "bgr8" if frame.ndim == 3 else "mono8"
    message = Image(height=height, width=width, encoding=encoding, step=frame[0].size)
    message.header.stamp = time_message(stamp)
    message.header.frame_id = "camera"
    # Assigning to `data` would check every byte in Python.
    message.data.frombytes(np.ascontiguousarray(frame).data.cast("B"))
    return message


def tracks_message(header: Header, tracks: Iterable[Track]) -> Detection2DArray:
    detections = [
        detection_message(
            header, Detection(track.result.box, track.class_id, track.result.confidence), track.id
        )
        for track in tracks
        if track.visible
    ]
    return Detection2DArray(header=header, detections=detections)


def status_message(header: Header, selected_id: str, tracks: Iterable[Track]) -> TrackStatusArray:
    statuses = [_track_status(track) for track in tracks]
    return TrackStatusArray(header=header, selected_id=selected_id, tracks=statuses)


def _track_status(track: Track) -> TrackStatus:
    result = track.result
    return TrackStatus(
        id=track.id,
        class_id=track.class_id,
        state=TrackStatus.ENDED if track.ended else STATE_CODES[result.state],
        reason=track.reason,
        confidence=float(result.confidence),
        bbox=box_message(result.box),
        velocity_x=float(result.velocity[0]),
        velocity_y=float(result.velocity[1]),
        last_seen=time_message(track.last_seen),
    )
