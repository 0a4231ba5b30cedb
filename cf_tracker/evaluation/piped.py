"""One of our trackers inside the pipeline that the node runs."""

from __future__ import annotations

import dataclasses
from typing import NoReturn

from cf_tracker.box import Box
from cf_tracker.evaluation.detector import Delivery, Message
from cf_tracker.numeric.arrays import Frame
from cf_tracker.pipeline import Configuration, Pipeline, PipelineSettings
from cf_tracker.result import Result, State
from cf_tracker.settings import Settings
from cf_tracker.stamps import video_stamp

_SPARE_HISTORY = 1.0
"""Seconds of frames that are kept beyond the detector's delay."""
_HISTORY_MEGABYTES = 4096
"""The most that is allowed, so that the history's length does not depend on the image's size."""


class PipedTracker:
    """A `Listener` that follows one target. `settings` are the tracker's."""

    def __init__(self, name: str, preset: str, settings: Settings, delivery: Delivery) -> None:
        pipeline = PipelineSettings(
            tracker=name,
            preset=preset,
            auto_start="never",
            detection_min_score=delivery.min_score,
            history_seconds=delivery.delay + _SPARE_HISTORY,
            history_megabytes=_HISTORY_MEGABYTES,
        )
        self._pipeline = Pipeline(Configuration(pipeline, settings), warn=_refuse)
        self._id = ""
        self._result = Result(Box(0, 0, 0, 0), 0.0, State.LOST)

    def receive(self, message: Message) -> None:
        self._pipeline.add_detections(message.detections, video_stamp(message.stamp))

    def init(self, frame: Frame, box: Box, stamp: float) -> Result:
        self._pipeline.add_frame(frame, video_stamp(stamp))
        self._id = self._pipeline.start(box, video_stamp(stamp))
        return self._latest()

    def update(self, frame: Frame, stamp: float) -> Result:
        self._pipeline.add_frame(frame, video_stamp(stamp))
        return self._latest()

    def _latest(self) -> Result:
        """A track that has ended stays lost, at its last box."""
        track = next((each for each in self._pipeline.tracks if each.id == self._id), None)
        if track is not None:
            self._result = track.result
        if track is None or track.ended:
            self._result = dataclasses.replace(self._result, state=State.LOST)
        return self._result


def _refuse(warning: str) -> NoReturn:
    """A run in which the pipeline drops messages would measure something else than was asked."""
    raise ValueError(warning)
