"""Where a box is heading: with the background, plus a velocity of its own."""

from __future__ import annotations

import math
from typing import NamedTuple

from cf_tracker.box import Box

Shift = tuple[float, float]

_SMOOTHING = 0.15
"""Seconds over which the velocity is averaged."""
_LEAN = 0.6
"""Share of its velocity by which the next window leads; all of it would amplify a slip."""
_COASTING = 1.0
"""Seconds for which an unseen target is expected to keep its velocity."""


def share(elapsed: float, time_constant: float) -> float:
    """The rate at which a running mean with that time constant takes in `elapsed` seconds."""
    return 1 - math.exp(-elapsed / time_constant)


class Motion(NamedTuple):
    """A box in motion. `shift` is always the background's movement since the box's frame."""

    box: Box
    velocity: Shift = (0.0, 0.0)
    """Over the background, in pixels a second."""
    surprise: float = 0.5
    """The usual distance from prediction to measurement, in box sides."""

    def expected(self, shift: Shift, elapsed: float) -> Box:
        """Where to centre the next window."""
        return self._ahead(shift, _LEAN * elapsed)

    def measured(self, box: Box, shift: Shift, elapsed: float) -> Motion:
        (x, y), (x0, y0), (u, v) = box.centre, self.box.centre, self.velocity
        rate = share(elapsed, _SMOOTHING)
        u += rate * ((x - x0 - shift[0]) / elapsed - u)
        v += rate * ((y - y0 - shift[1]) / elapsed - v)
        miss = self.expected(shift, elapsed).sides_to(box)
        return Motion(box, (u, v), self.surprise + 0.15 * (miss - self.surprise))

    def coasted(self, shift: Shift, elapsed: float) -> Motion:
        spent = share(elapsed, _COASTING)
        velocity = self.velocity[0] * (1 - spent), self.velocity[1] * (1 - spent)
        return Motion(self._ahead(shift, spent * _COASTING), velocity, self.surprise)

    def rescaled(self, x: float, y: float) -> Motion:
        velocity = self.velocity[0] * x, self.velocity[1] * y
        return Motion(self.box.in_resized_image(x, y), velocity, self.surprise)

    def _ahead(self, shift: Shift, seconds: float) -> Box:
        u, v = self.velocity
        return self.box.moved(shift[0] + u * seconds, shift[1] + v * seconds)
