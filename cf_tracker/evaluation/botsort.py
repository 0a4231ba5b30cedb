"""BoT-SORT, a tracker of all detected objects, as a peer that follows one of them."""

from __future__ import annotations

import importlib
from typing import Any

import numpy as np

from cf_tracker.box import Box
from cf_tracker.evaluation.detector import Message
from cf_tracker.numeric.arrays import Frame
from cf_tracker.pipeline import Detection
from cf_tracker.result import Result, State

_STEPS_A_SECOND = 30.0
"""The unit of BoT-SORT's velocities and time-outs. It scales them by the messages' stamps."""
_SAME_OBJECT = 0.5
"""Overlap from which a detection in the first frame is the target."""

SETTINGS: dict[str, Any] = {
    "lost_track_buffer": round(3 * _STEPS_A_SECOND),
    "track_activation_threshold": 0.5,
    "high_conf_det_threshold": 0.5,
    "enable_cmc": False,
}


class BotSortPeer:
    """A `Listener` that is `tracking` while the last message had a detection for its track.

    The first box takes the place of its own detection, so the target has a track even if the
    detector missed it. Between messages, and after a late one, the track's velocity carries the
    box to the present frame.
    """

    def __init__(self) -> None:
        try:
            factory = importlib.import_module("trackers").BoTSORTTracker
            self._supervision = importlib.import_module("supervision")
        except (ImportError, AttributeError) as error:
            raise ImportError(
                f"botsort needs trackers 2.6, installed as docs/evaluation.md says ({error})"
            ) from None
        self._tracker = factory(frame_rate=_STEPS_A_SECOND, **SETTINGS)
        self._inbox: list[Message] = []
        self._id: int | None = None
        self._box, self._stamp, self._claimed = Box(0, 0, 0, 0), 0.0, True
        self._velocity = (0.0, 0.0)

    def receive(self, message: Message) -> None:
        self._inbox.append(message)

    def init(self, frame: Frame, box: Box, stamp: float) -> Result:
        self._box = box
        return self.update(frame, stamp)

    def update(self, frame: Frame, stamp: float) -> Result:
        for message in self._inbox:
            self._associate(message)
        self._inbox.clear()
        box = self._box.moved(*(speed * (stamp - self._stamp) for speed in self._velocity))
        return Result(box, float(self._claimed), State.TRACKING if self._claimed else State.LOST)

    def _associate(self, message: Message) -> None:
        detections = list(message.detections)
        if self._id is None:
            others = [each for each in detections if each.box.overlap(self._box) < _SAME_OBJECT]
            detections = [Detection(self._box), *others]
        corners = np.array([each.box for each in detections], float).reshape(-1, 4)
        corners[:, 2:] += corners[:, :2]
        scores = np.array([each.score for each in detections], float)
        given = self._supervision.Detections(xyxy=corners, confidence=scores)
        found = self._tracker.update(given, message.frame, timestamp=message.stamp)
        if self._id is None:
            self._id = int(found.tracker_id[(found.xyxy == corners[0]).all(axis=1)][0])
        track = next((each for each in self._tracker.tracks if each.tracker_id == self._id), None)
        self._claimed, self._velocity = self._id in found.tracker_id, (0.0, 0.0)
        if track is not None:
            x, y, w, h, across, down = track.state_estimator.kf.state.ravel()[:6].tolist()
            self._box, self._stamp = Box.from_centre(x, y, w, h), message.stamp
            self._velocity = (across * _STEPS_A_SECOND, down * _STEPS_A_SECOND)
