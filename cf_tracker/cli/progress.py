"""What a command says on standard error while it works."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TypeVar

from tqdm import tqdm

from cf_tracker.numeric.arrays import Array
from cf_tracker.recordings.video import VideoReader
from cf_tracker.result import State

_T = TypeVar("_T")


def warn(text: str) -> None:
    tqdm.write(f"cf-tracker: warning: {' '.join(text.splitlines())}", file=sys.stderr)


def with_bar(frames: Iterable[_T], total: int, quiet: bool) -> Iterator[_T]:
    """`frames`, with a progress bar if standard error is a terminal. `total` may be zero."""
    with tqdm(frames, total=total or None, unit="frame", leave=False, disable=quiet or None) as bar:
        yield from bar


def video_frames(video: VideoReader, quiet: bool) -> Iterator[tuple[int, float, Array]]:
    """The numbered and stamped frames, with a progress bar, and a warning of any damage."""
    return with_bar(video.numbered(warn), video.declared_frames, quiet)


def state_counts(states: Counter[State]) -> str:
    return ", ".join(f"{states[state]} {state}" for state in State)
