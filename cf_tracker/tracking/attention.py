"""When the crowd is looked at. Most frames have no rival near, and need not pay for one."""

from __future__ import annotations

_ALONE, _IN_COMPANY = (0.12, 2), (0.09, 1)
"""Seconds and frames between two looks, at least."""


class Attention:
    def __init__(self) -> None:
        self._seconds, self._frames = 0.0, 0

    def is_paid(self, elapsed: float, in_company: bool, needed: bool) -> bool:
        """Whether the next frame gets a look: when one is due, or is `needed` now."""
        self._seconds, self._frames = self._seconds + elapsed, self._frames + 1
        seconds, frames = _IN_COMPANY if in_company else _ALONE
        if not needed and (self._seconds <= seconds or self._frames < frames):
            return False
        self._seconds, self._frames = 0.0, 0
        return True
