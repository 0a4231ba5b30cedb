"""How one person walks: at a limited acceleration, and around whatever is in the way.

A place or a velocity on the ground is a complex number, in metres or metres a second.
"""

from __future__ import annotations

import cmath
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

STEP = 0.05
"""Seconds between the samples of a walk."""

Places = NDArray[np.complex128]
Wish = Callable[[int, complex], complex]
"""The velocity that a walker wants, given the step and the walker's place."""

_ACCELERATION = 2.2
"""Metres a second squared."""
_TURN_RATE = 4.0
"""Radians a second."""
_STRIDE = 1.35
"""Metres in two paces."""
_SHOVE = 3.5
"""Metres a second with which an obstacle in the same place would be left."""


@dataclass(frozen=True)
class Walk:
    """One value for each step."""

    places: Places
    speeds: NDArray[np.float64]
    headings: NDArray[np.float64]
    """Radians from x towards y, without jumps of a whole turn."""
    gaits: NDArray[np.float64]
    """Radians of the legs' cycle."""


def sampled(values: NDArray[Any], time: float) -> Any:
    """The value at `time` seconds, between two steps."""
    step, share = divmod(time / STEP, 1)
    return values[int(step)] * (1 - share) + values[int(step) + 1] * share


def walk(start: complex, wish: Wish, obstacles: Places, room: NDArray[np.float64]) -> Walk:
    """`obstacles` has a row of places for each step; `room` is the metres to keep from each."""
    place, velocity = start, wish(0, start)
    heading = cmath.phase(velocity or -1j)
    places, speeds, headings = [], [], []
    for step, others in enumerate(obstacles):
        places.append(place)
        speeds.append(abs(velocity))
        headings.append(heading)
        away = place - others
        gaps = np.maximum(np.abs(away), 1e-6)
        shove = _SHOVE * complex(np.sum(away / gaps * np.maximum(1 - gaps / room, 0)))
        # The sideways part makes a walker go around an obstacle that is straight ahead.
        change = wish(step, place) + shove * (1 + 0.5j) - velocity
        velocity += limited(change, (_ACCELERATION + 2 * abs(shove)) * STEP)
        place += velocity * STEP
        turn = math.remainder(cmath.phase(velocity) - heading, math.tau)
        heading += limited(turn, _TURN_RATE * STEP * min(2 * abs(velocity), 1)).real
    gaits = np.cumsum(speeds) * STEP * math.tau / _STRIDE + math.tau * abs(start)
    return Walk(np.array(places), np.array(speeds), np.array(headings), gaits)


def limited(vector: complex, length: float) -> complex:
    return vector if abs(vector) <= length else vector * length / abs(vector)
