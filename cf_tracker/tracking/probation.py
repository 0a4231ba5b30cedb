"""The record of a box that was found, rather than followed from the start."""

from __future__ import annotations

from cf_tracker.tracking.motion import share

_RECOGNITION_MEMORY, _STILLNESS_MEMORY = 0.15, 0.4
"""Seconds."""
_LEAST = -10.0
_UNKNOWN_STILLNESS = 0.55


class Probation:
    """How well the box is recognised, and whether it moves over the background.

    A patch of scenery can resemble the target, but cannot move.
    """

    def __init__(self, recognised: float, familiar: float) -> None:
        self.recognised, self.familiar = max(recognised, _LEAST), familiar
        self.stillness = _UNKNOWN_STILLNESS
        self.age = 0.0

    def learn(self, recognised: float, familiar: float, stillness: float, elapsed: float) -> None:
        rate = share(elapsed, _RECOGNITION_MEMORY)
        self.recognised += rate * (max(recognised, _LEAST) - self.recognised)
        self.familiar += rate * (familiar - self.familiar)
        self.stillness += share(elapsed, _STILLNESS_MEMORY) * (stillness - self.stillness)
        self.age += elapsed
