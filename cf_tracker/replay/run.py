"""The pipeline over a recording: all that a video and a bag have in common."""

from __future__ import annotations

import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cf_tracker.box import checked_box
from cf_tracker.evaluation.detector import Detector, Schedule
from cf_tracker.numeric.arrays import Frame
from cf_tracker.pipeline import Configuration, Detection, Pipeline, Track
from cf_tracker.stamps import NANOSECONDS


class ReplayedFrame(NamedTuple):
    number: int
    """Counts every frame of the recording from 0, so that it fits a file of true boxes."""
    seconds: float
    """A video frame's time; a message's stamp or, without one, its time of recording."""
    image: Frame | None
    """None if it could not be used; then there are no `tracks`."""
    tracks: list[Track]
    """Those that are running."""
    selected_id: str


class Run(ABC):
    """Iterate over it once."""

    def __init__(self) -> None:
        self.frames = 0
        """Of the recording so far, used or not."""
        self.used = 0
        self.endings: dict[str, str] = {}
        """By track id, when and why it ended."""

    @abstractmethod
    def __iter__(self) -> Iterator[ReplayedFrame]: ...

    def problems(self) -> list[str]:
        """What could not be used so far, in a line for each input."""
        return []


class PipelineRun(Run):
    def __init__(
        self,
        configuration: Configuration,
        detector: Detector | None,
        late_inputs: bool = False,
        image_topic: str = "image",
    ) -> None:
        """`detector` plays a file. `late_inputs` says that others may name an earlier frame."""
        super().__init__()
        self._complaints: list[str] = []
        self._detections = detector.by_frame if detector else {}
        self._schedule: Schedule[tuple[Sequence[Detection], int]] | None = (
            Schedule(detector.delivery) if detector else None
        )
        if not (detector or late_inputs):
            # Nothing can ask for an earlier frame, and keeping them defeats the processor's cache.
            forgetful = configuration.pipeline.changed(history_megabytes=1)
            configuration = dataclasses.replace(configuration, pipeline=forgetful)
        self._pipeline = Pipeline(configuration, image_topic=image_topic, warn=self._complain)

    def problems(self) -> list[str]:
        return list(self._complaints)

    def _detect(self, number: int, stamp: int, time: int) -> None:
        """Call before each frame. `time` is the nanoseconds at which it arrives."""
        if self._schedule:
            found = self._detections.get(number, ()), stamp
            for message in self._schedule.due(time / NANOSECONDS, found):
                self._pipeline.add_detections(*message)

    def _processed(self, number: int, seconds: float) -> ReplayedFrame:
        """Call after each frame that the pipeline took."""
        self.used += 1
        pipeline = self._pipeline
        newest = pipeline.newest
        assert newest is not None
        if self.used == 1 and (box := pipeline.configuration.pipeline.initial_box):
            # The node flies on with a warning, but here the whole run would be in vain.
            checked_box(box, *newest.size)
        running = []
        for track in pipeline.tracks:
            if track.ended:
                self.endings.setdefault(track.id, f"in frame {number}: {track.reason}")
            else:
                running.append(track)
        return ReplayedFrame(number, seconds, newest.image, running, pipeline.selected_id)

    def _complain(self, text: str) -> None:
        """Keeps the first of each kind, which is what precedes the colon."""
        if not any(each.startswith(text.partition(":")[0]) for each in self._complaints):
            self._complaints.append(text)
