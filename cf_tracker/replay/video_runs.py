"""Hands a video's frames to the pipeline, or to a peer."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Iterator

from cf_tracker.box import Box, checked_box
from cf_tracker.evaluation.detector import Detector
from cf_tracker.evaluation.entrant import Entrant
from cf_tracker.imaging.contrast import Contrast
from cf_tracker.numeric.arrays import Array
from cf_tracker.pipeline import Configuration, Track
from cf_tracker.replay.run import PipelineRun, ReplayedFrame, Run
from cf_tracker.result import Result
from cf_tracker.stamps import NANOSECONDS, video_stamp

Frames = Iterable[tuple[int, float, Array]]
"""Each with its number, and its time in seconds."""

_PEERS_ID = "1"


def from_start(frames: Frames, start: float) -> Frames:
    """Those that are at least `start` seconds after the first."""
    begin, found = None, False
    for number, seconds, frame in frames:
        begin = video_stamp(seconds) + round(start * NANOSECONDS) if begin is None else begin
        if video_stamp(seconds) >= begin:
            found = True
            yield number, seconds, frame
    if not found:
        raise ValueError("the video ends before the start")


class VideoRun(PipelineRun):
    """Gives what a replay of the video's bag gives."""

    def __init__(
        self, frames: Frames, configuration: Configuration, detector: Detector | None = None
    ) -> None:
        super().__init__(configuration, detector)
        self._frames = frames

    def __iter__(self) -> Iterator[ReplayedFrame]:
        for number, seconds, frame in self._frames:
            self.frames, stamp = number + 1, video_stamp(seconds)
            self._detect(number, stamp, stamp)
            self._pipeline.add_frame(frame, stamp)
            yield self._processed(number, seconds)


class PeerRun(Run):
    """A peer cannot run in the pipeline, so it has one track, which never ends."""

    def __init__(self, frames: Frames, peer: Entrant, box: Box, detector: Detector | None) -> None:
        super().__init__()
        self._frames, self._peer, self._box, self._detector = frames, peer, box, detector

    def __iter__(self) -> Iterator[ReplayedFrame]:
        contrast, tracker = Contrast(), None
        results: list[Result] = []
        for number, seconds, pixels in self._frames:
            image = contrast.to_bytes(pixels, seconds, results)
            if tracker is None:
                box = checked_box(tuple(self._box), image.shape[1], image.shape[0])
                tracker = self._peer.create(
                    self._detector and dataclasses.replace(self._detector, first_frame=number)
                )
                results = [tracker.init(image, box, seconds)]
            else:
                results = [tracker.update(image, seconds)]
            self.frames, self.used = number + 1, self.used + 1
            track = Track(_PEERS_ID, "", results[0], last_seen=0)
            yield ReplayedFrame(number, seconds, image, [track], _PEERS_ID)
