"""BoT-SORT, a tracker of all detected objects, as a peer that follows one of them."""

from __future__ import annotations

import importlib
from typing import Any

import numpy as np

from cf_tracker.box import Box
from cf_tracker.evaluation.detector import Message
from cf_tracker.imaging.frames import as_bgr
from cf_tracker.numeric.arrays import Frame
from cf_tracker.pipeline import Detection
from cf_tracker.result import Result, State

_SAME_OBJECT = 0.5
"""Overlap from which a detection in the first frame is the target."""

SETTINGS: dict[str, Any] = {
    "lost_track_buffer": 90,  # thirtieths of a second, at any rate
    "track_activation_threshold": 0.4,
    "high_conf_det_threshold": 0.3,
    "minimum_iou_threshold_first_assoc": 0.25,
    "enable_cmc": True,
}
"""The best balance of false lock, coverage and takeovers among those tried on crowds."""


class BotSortPeer:
    """A `Listener` that is `tracking` while the last message had a detection for its track.

    The first box takes the place of its own detection, so the target has a track even if the
    detector missed it. Between messages, and after a late one, the track's velocity carries the
    box to the present frame.
    """

    def __init__(self, rate: float) -> None:
        """`rate` is the messages a second. Its filter counts time in their intervals."""
        try:
            factory = importlib.import_module("trackers").BoTSORTTracker
            self._supervision = importlib.import_module("supervision")
        except (ImportError, AttributeError) as error:
            raise ImportError(
                f"botsort needs trackers 2.6, installed as docs/evaluation.md says ({error})"
            ) from None
        self._rate, self._tracker = rate, factory(frame_rate=rate, **SETTINGS)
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
        found = self._tracker.update(given, as_bgr(message.frame), timestamp=message.stamp)
        if self._id is None:
            self._id = int(found.tracker_id[(found.xyxy == corners[0]).all(axis=1)][0])
        track = next((each for each in self._tracker.tracks if each.tracker_id == self._id), None)
        self._claimed, self._velocity = self._id in found.tracker_id, (0.0, 0.0)
        if track is not None:
            x, y, w, h, across, down = track.state_estimator.kf.state.ravel()[:6].tolist()
            self._box, self._stamp = Box.from_centre(x, y, w, h), message.stamp
            self._velocity = (across * self._rate, down * self._rate)
