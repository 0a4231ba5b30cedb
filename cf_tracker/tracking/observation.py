"""Everything that a track is told about one frame."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from cf_tracker.box import ONE_OBJECT, Box
from cf_tracker.numeric.arrays import Frame
from cf_tracker.tracking.camera import CameraMotion


class Detections(NamedTuple):
    """One run of a detector, on this frame or an earlier one."""

    boxes: Sequence[Box]
    scores: Sequence[float]
    frame: Frame
    age: float
    """Seconds from that frame to this one."""


class Observation(NamedTuple):
    frame: Frame
    elapsed: float
    """Seconds since the frame before."""
    detections: Detections | None = None
    camera: CameraMotion | None = None
    others: Sequence[Box] = ()
    """Objects that other tracks hold."""
    interrupted: bool = False
    """Many frames are missing, so the target has been unseen for `elapsed`."""
    expected: Box | None = None
    """Where the caller's own model puts the target. Only its centre counts."""


def is_held(
    box: Box, others: Sequence[Box], expected: Box | None = None, overlap: float = ONE_OBJECT
) -> bool:
    """Whether one of `others` overlaps `box` by that much, and more than `expected` does."""
    least = max(overlap, box.overlap(expected) if expected else 0.0)
    return any(box.overlap(other) > least for other in others)
