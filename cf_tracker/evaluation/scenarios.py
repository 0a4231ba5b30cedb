"""Losses of the target and changes to the whole picture, staged in real clips.

```python
scenario = stage("occlusion-3s", clip, all_clips)   # None if the clip is too short
for index, frame in enumerate(clip.frames()):
    frame, true_box = scenario.apply(index, frame), scenario.truth[index]
```
"""

from __future__ import annotations

import itertools
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np

from cf_tracker.box import Box
from cf_tracker.evaluation.clip import Clip
from cf_tracker.evaluation.disturbances import DISTURBANCES
from cf_tracker.numeric.arrays import Array
from cf_tracker.recordings.box_file import Boxes
from cf_tracker.simulation.scenery import grain

SCENARIOS = {"occlusion-1s": 1.0, "occlusion-3s": 3.0, "occlusion-8s": 8.0, "cut": 3.0}
"""Seconds for which each hides the target; for a disturbance, until the target must be held."""
SCENARIOS |= dict.fromkeys(DISTURBANCES, 1.5)
LEAD_IN = 2.0
"""Seconds of untouched video before the event."""
RECOVERY_TIME = 1.0
"""Seconds after reappearing within which the target must be reported."""
MARGIN = 0.15
"""Of the occluder around the true box, on each side, as a share of the box; 2 pixels are added."""


@dataclass(frozen=True)
class Event:
    """Frame numbers. Frames `start` to `stop - 1` are altered."""

    start: int
    stop: int
    reappears: int
    """The first frame from `stop` on in which the clip shows the target."""
    end: int
    """One past the last frame that counts for recovery."""
    hides: bool = True
    """If not, the target stays in view, and frames are altered up to `end`."""


@dataclass(frozen=True)
class Scenario:
    event: Event
    truth: Boxes
    """Of the whole clip, as the event has changed it."""
    _alter: Callable[[int, Array], Array]

    def apply(self, index: int, frame: Array) -> Array:
        """Frame number `index` as the tracker sees it; `frame` is left as it was."""
        event = self.event
        if event.start <= index < (event.stop if event.hides else event.end):
            return self._alter(index - self.event.start, frame)
        return frame


def stage(
    name: str, clip: Clip, library: Sequence[Clip] = (), lead_in: float = LEAD_IN
) -> Scenario | None:
    """Scenario `name` in `clip`, or None if it is too short. A cut goes to a clip of `library`."""
    source, truth = clip.open(), clip.truth()
    event = plan_event(truth, source.fps, duration(name), lead_in)
    if event is None:
        return None
    if name in DISTURBANCES:
        return _disturbed(name, replace(event, hides=False), truth, source.fps, next(iter(source)))
    alter: Callable[[int, Array], Array]
    if name == "cut":
        alter = _Cutaway(_other_clip(clip, library))
    else:
        seed = zlib.crc32(clip.name.encode(errors="replace"))
        alter = _Occluder(truth[event.start : event.stop], next(iter(source)), seed)
    altered = truth.copy()
    altered[event.start : event.stop] = np.nan
    return Scenario(event, altered, alter)


def _disturbed(name: str, event: Event, truth: Boxes, fps: float, sample: Array) -> Scenario:
    size, before = (sample.shape[1], sample.shape[0]), truth[: event.start]
    disturbance = DISTURBANCES[name](size, Box(*before[~np.isnan(before[:, 0])][-1].tolist()))
    moved = truth.copy()
    for offset, row in enumerate(truth[event.start : event.end].tolist()):
        box = disturbance.box(Box(*row), (offset + 1) / fps)
        gone = np.isnan(box.x) or not box.share_within(*size)
        moved[event.start + offset] = np.nan if gone else box
    return Scenario(event, moved, lambda at, frame: disturbance.picture(frame, (at + 1) / fps))


def duration(name: str) -> float:
    """The seconds of scenario `name` in `SCENARIOS`; an unknown name is a ValueError."""
    if name not in SCENARIOS:
        raise ValueError(f"scenario must be one of {', '.join(SCENARIOS)}, not {name!r}")
    return SCENARIOS[name]


def plan_event(truth: Boxes, fps: float, seconds: float, lead_in: float = LEAD_IN) -> Event | None:
    """When the target is hidden for `seconds`, or None if that leaves no time to recover."""
    start = max(round(lead_in * fps), 1)
    stop = start + max(round(seconds * fps), 1)
    shown = np.flatnonzero(~np.isnan(truth[stop:, 0]))
    if not len(shown):
        return None
    reappears = stop + int(shown[0])
    end = reappears + int(RECOVERY_TIME * fps) + 1
    return Event(start, stop, reappears, end) if end <= len(truth) else None


class _Occluder:
    """A textured sheet, still in the image, over everywhere the target goes during the event.

    A patch that travelled with the target would lead the tracker to where it reappears.
    """

    def __init__(self, boxes: Boxes, sample: Array, seed: int) -> None:
        height, width = sample.shape[:2]
        boxes = boxes[~np.isnan(boxes[:, 0])]
        self._mask = np.zeros((height, width), np.uint8)
        side = 32.0
        if len(boxes):
            margin = MARGIN * boxes[:, 2:] + 2
            low, high = boxes[:, :2] - margin, boxes[:, :2] + boxes[:, 2:] + margin
            corners = [np.c_[x[:, 0], y[:, 1]] for x in (low, high) for y in (low, high)]
            hull = cv2.convexHull(np.concatenate(corners).round().astype(np.int32))
            cv2.fillConvexPoly(self._mask, hull, (1,))
            side = float(np.sqrt(boxes[:, 2] * boxes[:, 3]).mean())
        # The clip's mean colour and amount of colour, with detail at the target's scale, so
        # that a filter finds gradients there to lock on to.
        random = np.random.default_rng(seed)
        cells = [max(round(side / parts), 2) for parts in (2, 5, 12)]
        light = sum(22 * grain(random, width, height, cell) for cell in cells)
        tint = np.dstack([grain(random, width, height, cells[0]) for _ in range(3)])
        pixels = sample[::4, ::4].reshape(-1, sample[0, 0].size)
        if sample.dtype != np.uint8:
            # Deep pixels seldom fill their range.
            light *= np.ptp(np.percentile(pixels, [1, 99])) / 255
        sheet = pixels.mean(axis=0) + np.asarray(light)[..., None]
        sheet = sheet + pixels.std(axis=1).mean() * tint if sample.ndim == 3 else sheet[..., 0]
        self._sheet = sheet.clip(0, np.iinfo(sample.dtype).max).astype(sample.dtype)

    def __call__(self, offset: int, frame: Array) -> Array:
        return np.asarray(cv2.copyTo(self._sheet, self._mask, frame.copy()))


class _Cutaway:
    """Another clip from its start, resized, and repeated if it is short."""

    def __init__(self, clip: Clip) -> None:
        self._clip = clip
        self._frames = self._endless()
        self._next = 0

    def __call__(self, offset: int, frame: Array) -> Array:
        if offset < self._next:
            self._frames, self._next = self._endless(), 0
        other = next(itertools.islice(self._frames, offset - self._next, None))
        self._next = offset + 1
        size: Any = frame.shape[1::-1]
        return np.asarray(cv2.resize(other, size, interpolation=cv2.INTER_AREA))

    def _endless(self) -> Iterator[Array]:
        while True:
            yield from self._clip.open()


def _other_clip(clip: Clip, library: Sequence[Clip]) -> Clip:
    """A readable clip that is unlikely to show the same target.

    Clips with the same stem (car16_1, car16_2) often do, so they come last.
    """

    def preference(other: Clip) -> tuple[bool, bool, int]:
        stem, other_stem = (re.sub(r"[\d_-].*", "", each.name).lower() for each in (clip, other))
        shuffled = zlib.crc32(f"{clip.name} {other.name}".encode(errors="replace"))
        return stem == other_stem, other.group != clip.group, shuffled

    for other in sorted((each for each in library if each.source != clip.source), key=preference):
        try:
            next(iter(other.open()))
        except (OSError, ValueError):
            continue
        return other
    raise ValueError("a cut needs another readable clip in the folder")
