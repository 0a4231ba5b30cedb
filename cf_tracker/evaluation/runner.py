"""Running trackers through the clips of one source, on the same decoded frames."""

from __future__ import annotations

import dataclasses
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from cf_tracker.box import Box
from cf_tracker.evaluation.clip import Clip
from cf_tracker.evaluation.detector import Delivery, Detector
from cf_tracker.evaluation.entrant import START_OFFSETS, Entrant, SingleTracker
from cf_tracker.evaluation.scenarios import Event, Scenario
from cf_tracker.imaging.contrast import Contrast
from cf_tracker.numeric.arrays import Array
from cf_tracker.recordings.box_file import Boxes
from cf_tracker.recordings.mot_file import read_detections
from cf_tracker.result import Result, State

CHUNK_BYTES = 128 * 2**20
"""Decoded frames held at once. Each tracker takes a whole chunk in turn, so that it runs with
its own data in the processor's caches, as it would alone."""


@dataclass(frozen=True)
class Trace:
    """What one tracker said from one start, with a row for each frame."""

    boxes: Boxes
    confidence: NDArray[np.float64]
    reported: NDArray[np.bool_]
    """The state was `tracking`."""
    seconds: NDArray[np.float64]
    """Thread CPU time of `init` for the first frame, and of `update` for the rest."""

    @classmethod
    def blank(cls, frames: int) -> Trace:
        return cls(
            np.zeros((frames, 4)), np.zeros(frames), np.zeros(frames, bool), np.zeros(frames)
        )


@dataclass(frozen=True)
class ClipRun:
    clip: Clip
    truth: Boxes
    traces: dict[str, list[Trace]]
    """By the entrant's label, one for each start."""
    event: Event | None = None
    fps: float = 30.0


def run_clip(
    clip: Clip,
    entrants: Sequence[Entrant],
    scenario: Scenario | None = None,
    delivery: Delivery | None = None,
) -> ClipRun:
    """Run every start of every entrant. A scenario's run ends when the time to recover does.

    With a `delivery`, the entrants get the clip's detections in that way.
    """
    race = _Race(clip, entrants, _detector(clip, delivery), scenario)
    frames = (
        (clip.first_frame + index, scenario.apply(index, frame) if scenario else frame)
        for index, frame in enumerate(clip.frames())
        if index < len(race.frames)
    )
    with _one_opencv_thread():
        for chunk in _chunks(frames):
            race.advance(chunk)
    return race.run


def run_crowd(
    clips: Sequence[Clip], entrants: Sequence[Entrant], delivery: Delivery | None = None
) -> Iterator[tuple[Clip, ClipRun | str]]:
    """Run targets of one sequence, which is decoded once for all of them.

    Yields each as it ends: its run, or why a tracker refused it.
    """
    detector = _detector(clips[0], delivery)
    races = [_Race(clip, entrants, detector) for clip in clips]
    wanted = range(min(r.frames.start for r in races), max(r.frames.stop for r in races))
    for chunk in _chunks(enumerate(clips[0].sequence_frames(wanted), wanted.start)):
        for race in list(races):
            try:
                with _one_opencv_thread():
                    race.advance(chunk)
                ending: ClipRun | str | None = race.run if race.finished else None
            except ValueError as error:
                ending = str(error)
            if ending is not None:
                races.remove(race)
                yield race.run.clip, ending


class _Lane:
    """One start of one entrant. Its own boxes steer how deep pixels are mapped for it."""

    def __init__(self, tracker: SingleTracker, first_box: Box, trace: Trace) -> None:
        self._tracker, self._first_box, self._trace = tracker, first_box, trace
        self._contrast = Contrast()
        self._latest: list[Result] = []

    def follow(self, chunk: Sequence[tuple[int, Array]], fps: float) -> None:
        tracker, box, trace = self._tracker, self._first_box, self._trace
        for index, pixels in chunk:
            stamp = index / fps
            frame = self._contrast.to_bytes(pixels, stamp, self._latest)
            before = time.thread_time()
            result = tracker.update(frame, stamp) if index else tracker.init(frame, box, stamp)
            trace.seconds[index] = time.thread_time() - before
            trace.boxes[index] = result.box
            trace.confidence[index] = result.confidence
            trace.reported[index] = result.state == State.TRACKING
            self._latest = [result]


class _Race:
    """Every start of every entrant on one clip. Their trackers are made at its first frame."""

    def __init__(
        self,
        clip: Clip,
        entrants: Sequence[Entrant],
        detector: Detector | None,
        scenario: Scenario | None = None,
    ) -> None:
        fps = clip.open().fps
        truth = scenario.truth[: scenario.event.end] if scenario else clip.truth()
        traces = {
            each.label: [Trace.blank(len(truth)) for _ in range(each.starts)] for each in entrants
        }
        self.run = ClipRun(clip, truth, traces, scenario.event if scenario else None, fps)
        self.frames = range(clip.first_frame, clip.first_frame + len(truth))
        self.finished = False
        self._entrants = entrants
        self._detector = detector and dataclasses.replace(detector, first_frame=clip.first_frame)
        self._lanes: list[_Lane] = []

    def advance(self, chunk: Sequence[tuple[int, Array]]) -> None:
        """Take the clip's own among frames that are numbered as in its source."""
        own = [(at - self.frames.start, frame) for at, frame in chunk if at in self.frames]
        if not own:
            return
        self._lanes = self._lanes or [
            _Lane(
                entrant.create(self._detector), Box(*(self.run.truth[0] + offset).tolist()), trace
            )
            for entrant in self._entrants
            for offset, trace in zip(START_OFFSETS, self.run.traces[entrant.label], strict=False)
        ]
        for lane in self._lanes:
            lane.follow(own, self.run.fps)
        self.finished = own[-1][0] == len(self.frames) - 1


def _detector(clip: Clip, delivery: Delivery | None) -> Detector | None:
    if delivery is None:
        return None
    if clip.detection_file is None:
        raise ValueError(clip.fault or f"{clip} has no detections")
    return Detector(delivery, read_detections(clip.detection_file).by_frame, fps=clip.open().fps)


def _chunks(frames: Iterable[tuple[int, Array]]) -> Iterator[list[tuple[int, Array]]]:
    """Yields the same list each time, refilled, so that only one chunk is ever in memory."""
    chunk: list[tuple[int, Array]] = []
    for index, frame in frames:
        chunk.append((index, frame))
        if len(chunk) * frame.nbytes >= CHUNK_BYTES:
            yield chunk
            chunk.clear()
    yield chunk


@contextmanager
def _one_opencv_thread() -> Iterator[None]:
    threads = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        yield
    finally:
        cv2.setNumThreads(threads)
