"""A light track: where an object is heading, and what it has lately looked like."""

from __future__ import annotations

from cf_tracker.numeric.matrix import blend
from cf_tracker.tracking.association import Candidate, completed
from cf_tracker.tracking.course import PRECISE, Course
from cf_tracker.tracking.models import clipped
from cf_tracker.tracking.motion import share

UNCOVERED = 0.25
"""Cover from which a view teaches nothing about an object's looks."""
GAP = 0.45
"""Seconds unseen from which an object counts as gone, and its return as a new find."""

_LOOK_MEMORY = 0.8
"""Seconds."""


class Body:
    def __init__(self, first: Candidate, time: float) -> None:
        self.course = Course(first.box, time)
        self.look, self.alike = first.view, first.alike
        """Running means of its uncovered signatures, and of their likeness to the target."""
        self.seen, self.sightings = time, 1
        self.framed = False
        """Whether a detection has agreed with its size, which a user's first box need not."""

    def see(self, seen: Candidate, time: float, noise: float = PRECISE) -> None:
        """`noise` is the variance of an uncovered box's position; cover adds to it."""
        box = completed(seen.box, self.course.at(time))
        self.course = self.course.measured(box, time, noise * (1 + 12 * seen.cover**2))
        self.sightings += 1
        if seen.cover < UNCOVERED:
            step = clipped(time - self.seen, 0.02, 0.3)
            rate = max(share(step, _LOOK_MEMORY), 1 / self.sightings)
            self.look = self.look.copy()  # snapshots hold the old one
            blend(self.look, seen.view, rate)
            self.alike += min(2 * rate, 1) * (seen.alike - self.alike)
        self.seen = max(time, self.seen)
