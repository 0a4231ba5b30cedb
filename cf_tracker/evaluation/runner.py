"""Running trackers through one clip, on the same decoded frames."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from cf_tracker.box import Box
from cf_tracker.evaluation.clip import Clip
from cf_tracker.evaluation.entrant import START_OFFSETS, Entrant, Follower
from cf_tracker.evaluation.scenarios import Event, Scenario
from cf_tracker.numeric.arrays import Frame
from cf_tracker.recordings.box_file import Boxes
from cf_tracker.result import State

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


def run_clip(clip: Clip, entrants: Sequence[Entrant], scenario: Scenario | None = None) -> ClipRun:
    """Run every start of every entrant. A scenario's run ends when the time to recover does."""
    fps = clip.open().fps
    truth = scenario.truth[: scenario.event.end] if scenario else clip.truth()
    traces = {
        each.label: [Trace.blank(len(truth)) for _ in range(each.starts)] for each in entrants
    }
    frames = (
        (index, scenario.apply(index, frame) if scenario else frame)
        for index, frame in enumerate(clip.frames())
        if index < len(truth)
    )
    with _one_opencv_thread():
        lanes = [
            (entrant.create(), Box(*(truth[0] + offset).tolist()), trace)
            for entrant in entrants
            for offset, trace in zip(START_OFFSETS, traces[entrant.label], strict=False)
        ]
        for chunk in _chunks(frames):
            for tracker, first_box, trace in lanes:
                _follow(tracker, first_box, chunk, fps, trace)
    return ClipRun(clip, truth, traces, scenario.event if scenario else None)


def _follow(
    tracker: Follower, first_box: Box, chunk: list[tuple[int, Frame]], fps: float, trace: Trace
) -> None:
    for index, frame in chunk:
        stamp = index / fps
        before = time.thread_time()
        result = tracker.update(frame, stamp) if index else tracker.init(frame, first_box, stamp)
        trace.seconds[index] = time.thread_time() - before
        trace.boxes[index] = result.box
        trace.confidence[index] = result.confidence
        trace.reported[index] = result.state == State.TRACKING


def _chunks(frames: Iterable[tuple[int, Frame]]) -> Iterator[list[tuple[int, Frame]]]:
    """Yields the same list each time, refilled, so that only one chunk is ever in memory."""
    chunk: list[tuple[int, Frame]] = []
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
