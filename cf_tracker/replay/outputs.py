"""A replay's files, whose kind follows from their names."""

from __future__ import annotations

import functools
import itertools
import statistics
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import cv2

from cf_tracker.imaging.drawing import draw_result
from cf_tracker.imaging.frames import as_bgr
from cf_tracker.recordings.decision_file import decision_file
from cf_tracker.recordings.track_file import WriteRow, track_file
from cf_tracker.recordings.video import VIDEO_SUFFIXES, VideoWriter
from cf_tracker.replay.run import ReplayedFrame

WriteFrame = Callable[[ReplayedFrame], None]

_TABLES = {".csv": track_file, ".jsonl": decision_file}
_FRAMES_FOR_RATE = 16
_WAITING_BYTES = 2**28
"""Large frames show their rate with fewer, but with two at least."""
_USUAL_FPS = 30.0


class Outputs:
    """Each file appears when `stack` closes without an exception."""

    def __init__(
        self, stack: ExitStack, paths: Sequence[Path], node: str, overwrite: bool, explain: bool
    ) -> None:
        """`node` is the full name under which a bag's topics go."""
        if explain and not any(path.suffix.lower() in VIDEO_SUFFIXES for path in paths):
            raise ValueError("--explain draws on a video, so it needs one as an --output")
        self._node = node
        self._frame_writers: list[WriteFrame] = []
        self._bags: list[Callable[[str, int, Any], None]] = []
        for path in paths:
            suffix = path.suffix.lower()
            if suffix in _TABLES:
                write_row = stack.enter_context(_TABLES[suffix](path, overwrite))
                self._frame_writers.append(functools.partial(_write_rows, write_row))
            elif suffix in VIDEO_SUFFIXES:
                self._frame_writers.append(stack.enter_context(_video(path, overwrite, explain)))
            elif suffix in (".mcap", ""):
                # Imported late, because `track` runs without the libraries for bags.
                from cf_tracker.recordings.bags.writer import new_bag

                self._bags.append(stack.enter_context(new_bag(path, overwrite)))
            else:
                raise ValueError(
                    f"the name of {path} must end in .csv, .jsonl, .mcap,"
                    f" {', '.join(VIDEO_SUFFIXES)}, or have no dot for a bag's folder"
                )

    def write(self, frame: ReplayedFrame) -> None:
        if frame.image is not None:
            for write in self._frame_writers:
                write(frame)

    def publish(self, name: str, time: int, message: Any) -> None:
        for write in self._bags:
            write(name if name.startswith("/") else f"{self._node}/{name}", time, message)


def _write_rows(write_row: WriteRow, frame: ReplayedFrame) -> None:
    for track in frame.tracks:
        write_row(frame.number, frame.seconds, track.id, track.result)


@contextmanager
def _video(path: Path, overwrite: bool, explain: bool) -> Iterator[WriteFrame]:
    """The first frames wait until they have shown the camera's rate."""
    waiting: list[ReplayedFrame] = []

    def flush() -> None:
        if video.size is None:
            video.fps = _rate(waiting)
        for frame in waiting:
            video.write(_annotated(frame, video.size, explain))
        waiting.clear()

    def write(frame: ReplayedFrame) -> None:
        waiting.append(frame)
        held = sum(each.image.nbytes for each in waiting if each.image is not None)
        enough = len(waiting) == _FRAMES_FOR_RATE or (len(waiting) > 1 and held > _WAITING_BYTES)
        if video.size or enough:
            flush()

    with VideoWriter(path, _USUAL_FPS, overwrite) as video:
        yield write
        flush()


def _rate(frames: Sequence[ReplayedFrame]) -> float:
    gaps = [after.seconds - before.seconds for before, after in itertools.pairwise(frames)]
    plausible = [gap for gap in gaps if 0.001 < gap < 1.5]
    return round(1 / statistics.median(plausible), 2) if plausible else _USUAL_FPS


def _annotated(frame: ReplayedFrame, size: tuple[int, int] | None, explain: bool) -> Any:
    image: Any = frame.image
    picture = as_bgr(image).copy()
    for track in frame.tracks:
        draw_result(picture, track.result, track.id, explain)
    return picture if size in (None, picture.shape[1::-1]) else cv2.resize(picture, size)
