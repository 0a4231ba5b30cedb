"""What confidence and recovery ask of a short-term tracker."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

from cf_tracker.box import Box
from cf_tracker.numeric.arrays import Floats, Frame


class Sighting(NamedTuple):
    """The best place in one window, the filter's response there and its RMS elsewhere."""

    box: Box
    peak: float
    clutter: float
    score: float
    sample: Any
    """What was seen, in the locator's own form."""
    offset: tuple[float, float]
    """From the sample's centre, in cells."""
    recognition: float | None = None
    """A network's log-odds that the box holds the target, if one has looked."""
    check: Callable[[], Sighting] | None = None
    """Has the network look, which is too costly to do for every candidate."""
    others: Callable[[], list[Sighting]] = list
    """Gives the window's lesser peaks, the strongest first."""
    agreement: float = 1.0
    """The overlap of the filter's box and the network's."""
    alternative: Sighting | None = None
    """Another place, which the network prefers."""

    def nearest_to(self, box: Box) -> Sighting:
        """Of this peak and the lesser ones."""
        return min([self, *self.others()], key=lambda each: box.sides_to(each.box))


class Network(Protocol):
    """What a locator's network can do besides following."""

    def features(self, frame: Frame, box: Box) -> Floats:
        """A vector that describes what the box holds."""

    def proposals(self, frame: Frame, around: Box) -> list[Sighting]:
        """Things of the target's kind within a side and a half of a box, the likeliest first."""


class Locator(Protocol):
    """Follows one target from frame to frame; whether to believe and learn is up to the caller."""

    @property
    def angle(self) -> float:
        """The target's rotation since the start, in radians clockwise on screen."""

    @property
    def network(self) -> Network | None: ...

    def look(self, frame: Frame, around: Box) -> Sighting:
        """Search the window around a box. Changes nothing."""

    def follow(self, frame: Frame, around: Box) -> Sighting:
        """`look`, as thoroughly as the box that is being followed deserves."""

    def second_opinion(self, sighting: Sighting) -> tuple[float, float]:
        """This filter's peak and clutter for a sighting by one of its forks."""

    def rescaled(self, frame: Frame, box: Box) -> Box:
        """`box` at the scale that fits best. Changes nothing."""

    def adopt(self, frame: Frame, sighting: Sighting, pace: float, resizing: float) -> Box:
        """Take a sighting as the target: fit the box's size to it, and learn it.

        It counts as `pace` frames, and the share `resizing` of a change in size is taken over.
        """

    def fork(self) -> Locator:
        """A copy that learns on its own."""
