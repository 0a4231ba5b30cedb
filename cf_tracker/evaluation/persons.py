"""Which people of a crowd become targets, and for which frames."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from cf_tracker.box import Box
from cf_tracker.recordings.box_file import Boxes
from cf_tracker.recordings.mot_file import PEDESTRIAN, Annotations

MIN_HEIGHT = 40.0
"""Pixels. This and the next three describe a box that a user could pick."""
MIN_INSIDE = 0.95
MIN_VISIBILITY = 0.8
MAX_OVERLAP = 0.1
MIN_REMAINING = 3.0
"""Seconds of a person's track from the start on."""
RUN_ON = 3.0
"""Seconds after a person's last box, in which any report is wrong."""

_PERSON_CLASSES = (PEDESTRIAN, 2, 7)
"""Pedestrians, riders and people who sit or stand: a box over any of them shows two people."""


@dataclass(frozen=True)
class Person:
    """One target of a crowd. Frames count from 0 at the sequence's first."""

    sequence: str
    id: int
    frames: range
    """From the start to the end of the run."""
    boxes: Boxes = field(compare=False, repr=False)
    """For each of `frames`, clipped to the image; NaN where the person has left."""
    visibility: NDArray[np.float64] = field(compare=False, repr=False)


def choose_persons(
    sequence: str, truth: Annotations, fps: float, length: int, size: tuple[int, int]
) -> Iterator[Person]:
    """By id, the counted pedestrians who can be picked in a sequence of `length` frames."""
    image = Box(0, 0, *size)
    pedestrians = truth.counted & (truth.classes == PEDESTRIAN)
    for identity in np.unique(truth.ids[pedestrians]).tolist():
        rows = np.flatnonzero(pedestrians & (truth.ids == identity))
        last = int(truth.frames[rows[-1]])
        early = rows[last - truth.frames[rows] >= MIN_REMAINING * fps]
        start = next((row for row in early.tolist() if _can_be_picked(truth, row, size)), None)
        if start is None:
            continue
        frames = range(int(truth.frames[start]), min(last + 1 + round(RUN_ON * fps), length))
        boxes, visibility = np.full((len(frames), 4), np.nan), np.zeros(len(frames))
        for row in rows[rows >= start]:
            if (inside := Box(*truth.boxes[row]).intersection(image)).area:
                at = truth.frames[row] - frames.start
                boxes[at], visibility[at] = inside, truth.visibility[row]
        yield Person(sequence, identity, frames, boxes, visibility)


def _can_be_picked(truth: Annotations, row: int, size: tuple[int, int]) -> bool:
    box = Box(*truth.boxes[row].tolist())
    if box.h < MIN_HEIGHT or truth.visibility[row] < MIN_VISIBILITY:
        return False
    first, stop = np.searchsorted(truth.frames, truth.frames[row] + np.array([0, 1]))
    return box.share_within(*size) > MIN_INSIDE and not any(
        box.overlap(Box(*truth.boxes[other].tolist())) > MAX_OVERLAP
        for other in range(first, stop)
        if other != row and truth.classes[other] in _PERSON_CLASSES
    )
