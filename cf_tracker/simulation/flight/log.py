"""What happened in a flight, and how well it went."""

from __future__ import annotations

import math
from typing import NamedTuple

from cf_tracker.box import Box
from cf_tracker.simulation.flight.simulator import Truth

SCORED = 12.0
"""Seconds at the end of a flight."""

_ON_TARGET = 0.2
"""Overlap."""


class Entry(NamedTuple):
    """One frame, as it reached the tracker."""

    truth: Truth
    true_box: Box | None
    box: Box | None
    """The tracker's, while it is `tracking`."""

    @property
    def is_right(self) -> bool:
        return bool(self.box and self.true_box and self.box.overlap(self.true_box) >= _ON_TARGET)


class FlightLog:
    def __init__(self, distance: float) -> None:
        self.distance = distance
        """The one to keep."""
        self.entries: list[Entry] = []

    @property
    def scored(self) -> list[Entry]:
        return [e for e in self.entries if e.truth.time > self.entries[-1].truth.time - SCORED]

    @property
    def error(self) -> float:
        """Of the distance, in metres: the mean over the last seconds."""
        scored = self.scored
        return sum(abs(each.truth.distance - self.distance) for each in scored) / len(scored)

    @property
    def nearest(self) -> float:
        """Metres in a straight line from the camera to the target's centre."""
        return min(math.dist(each.truth.camera, each.truth.target) for each in self.entries)

    @property
    def held(self) -> float:
        """The share of the last seconds in which the target was reported."""
        scored = self.scored
        return sum(each.is_right for each in scored) / len(scored)

    def summary(self) -> str:
        seconds = min(SCORED, self.entries[-1].truth.time)
        return (
            f"over the last {seconds:.0f} s: {self.error:.2f} m from the set distance on average, "
            f"and tracking in {self.held:.0%} of the frames; nearest {self.nearest:.1f} m"
        )
