"""Where a box is heading in the image, whether the target or the camera is what moves."""

from __future__ import annotations

import math
from typing import NamedTuple

from cf_tracker.box import Box
from cf_tracker.tracking.camera import CameraMotion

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
    """A box in motion."""

    box: Box
    velocity: tuple[float, float] = (0.0, 0.0)
    """Pixels a second."""
    surprise: float = 0.5
    """The usual distance from prediction to measurement, in box sides."""

    def expected(self, elapsed: float) -> Box:
        """Where to centre the next window."""
        return self._ahead(_LEAN * elapsed)

    def measured(self, box: Box, elapsed: float) -> Motion:
        (x, y), (x0, y0), (u, v) = box.centre, self.box.centre, self.velocity
        rate = share(elapsed, _SMOOTHING)
        velocity = u + rate * ((x - x0) / elapsed - u), v + rate * ((y - y0) / elapsed - v)
        miss = self.expected(elapsed).sides_to(box)
        return Motion(box, velocity, self.surprise + 0.15 * (miss - self.surprise))

    def seen_after(self, camera: CameraMotion) -> Motion:
        box, (u, v) = camera.moved(self.box), self.velocity
        return Motion(box, (u * box.w / self.box.w, v * box.h / self.box.h), self.surprise)

    def coasted(self, elapsed: float, width: int, height: int) -> Motion:
        """Moved on unseen, as far as the edge of an image of that size."""
        spent = share(elapsed, _COASTING)
        velocity = self.velocity[0] * (1 - spent), self.velocity[1] * (1 - spent)
        return Motion(self._ahead(spent * _COASTING).kept_in(width, height), velocity)

    def _ahead(self, seconds: float) -> Box:
        return self.box.moved(self.velocity[0] * seconds, self.velocity[1] * seconds)
