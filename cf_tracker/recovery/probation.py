"""What a box that was found, rather than followed from the start, must do to be believed."""

from __future__ import annotations

from cf_tracker.recovery.motion import share

_MEMORY = 0.15
"""Seconds."""
_LUCK = 0.3
"""Log-odds by which the best of many candidates is flattered at first."""
_MOVING_BELOW = 0.55
"""Stillness."""
_RATE = 12.0
"""Log-odds a second for each unit of stillness under that."""
_LEAST, _MOST = -0.5, 4.0


class Probation:
    """Averages how well the box is recognised, and gives credit for moving over the background.

    A patch of scenery can resemble the target, but cannot move.
    """

    def __init__(self, recognised: float) -> None:
        self._recognised, self._credit = recognised, -_LUCK

    @property
    def log_odds(self) -> float:
        return self._recognised + self._credit

    def learn(self, recognised: float, stillness: float, elapsed: float) -> None:
        self._recognised += share(elapsed, _MEMORY) * (max(recognised, -10) - self._recognised)
        credit = self._credit + elapsed * _RATE * (_MOVING_BELOW - stillness)
        self._credit = min(max(credit, _LEAST), _MOST)
