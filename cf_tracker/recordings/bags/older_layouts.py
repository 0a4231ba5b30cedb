"""Messages of ROS 1, and of vision_msgs before 4, under the field names of today."""

from __future__ import annotations

from types import SimpleNamespace
from typing import Any

from cf_tracker.recordings.bags.definitions import CAMERA_INFO, DETECTION, DETECTIONS


def upgraded(message: Any) -> Any:
    """`message`, with the fields that it lacks added in place."""
    kind = message.__msgtype__
    if kind == CAMERA_INFO and hasattr(message, "K"):
        message.d, message.k, message.r, message.p = message.D, message.K, message.R, message.P
    elif kind == DETECTIONS:
        for detection in message.detections:
            upgraded(detection)
    elif kind == DETECTION:
        centre = message.bbox.center
        if not hasattr(centre, "position"):
            centre.position = SimpleNamespace(x=centre.x, y=centre.y)
        for result in message.results:
            if not hasattr(result, "hypothesis"):
                result.hypothesis = SimpleNamespace(class_id=str(result.id), score=result.score)
    return message
