"""Where an object is heading over the scene, and how sure that is: a Kalman filter."""

from __future__ import annotations

from typing import NamedTuple

from cf_tracker.box import Box
from cf_tracker.tracking.camera import CameraMotion
from cf_tracker.tracking.motion import share

# Variances, in squared box sides and seconds.
PRECISE, ROUGH = 0.06**2, 0.3**2
"""Of a measured position: when the object is in the clear, and when another overlaps it."""
_FIRST_SPEED = 1.5**2
_AGILITY = 0.25
"""What a second adds to the velocity's variance, for an object that has never surprised."""

_SURPRISE_MEMORY = 1.5
_KEEPS_GOING = 3.0
"""Seconds for which an unseen object is expected to keep its velocity."""
_RESIZING = 0.12
"""Seconds over which the size is averaged."""


class Course(NamedTuple):
    """An object as of its last measurement. Both axes share one covariance."""

    box: Box
    time: float
    velocity: tuple[float, float] = (0.0, 0.0)
    """Pixels a second, with the camera's motion taken out."""
    covariance: tuple[float, float, float] = (PRECISE, 0.0, _FIRST_SPEED)
    """Of position, between position and velocity, and of velocity."""
    agility: float = 1.0
    """Grows where predictions miss by more than they should, as for a bird or a shaken camera."""

    def at(self, time: float) -> Box:
        ahead = time - self.time
        ahead /= 1 + abs(ahead) / _KEEPS_GOING / 2
        return self.box.moved(self.velocity[0] * ahead, self.velocity[1] * ahead)

    def variance(self, time: float) -> float:
        """Of the position that `at` gives."""
        t, (place, both, speed) = abs(time - self.time), self.covariance
        return place + t * (2 * both + t * (speed + t * _AGILITY * self.agility / 3))

    def measured(self, box: Box, time: float, noise: float = PRECISE) -> Course:
        t, expected = max(time - self.time, 0.0), self.at(time)
        _, both, speed = self.covariance
        push = _AGILITY * self.agility * t
        place, both, speed = self.variance(time), both + t * (speed + push / 2), speed + push
        (x, y), (x0, y0), total = box.centre, expected.centre, place + noise
        dx, dy, gain, turn = x - x0, y - y0, place / total, both / total
        surprise = min((dx * dx + dy * dy) / (expected.area * total), 30.0)
        agility = self.agility * (1 + share(min(t, 0.2), _SURPRISE_MEMORY) * (surprise - 1))
        resizing = share(max(t, 0.03), _RESIZING) * PRECISE / noise
        return Course(
            Box.from_centre(
                x0 + gain * dx,
                y0 + gain * dy,
                expected.w + resizing * (box.w - expected.w),
                expected.h + resizing * (box.h - expected.h),
            ),
            max(time, self.time),
            (self.velocity[0] + turn * dx, self.velocity[1] + turn * dy),
            (place * (1 - gain), both * (1 - gain), speed - turn * both),
            min(max(agility, 1.0), 1000.0),
        )

    def seen_after(self, motion: CameraMotion) -> Course:
        """In the pixels of the frame that the camera has moved to."""
        box, (u, v) = motion.moved(self.box), self.velocity
        velocity = u * box.w / self.box.w, v * box.h / self.box.h
        return Course(box, self.time, velocity, self.covariance, self.agility)
