"""Decides, frame by frame, whether the locator is on the target."""

from __future__ import annotations

import math
from dataclasses import dataclass

from cf_tracker.box import Box
from cf_tracker.numeric.arrays import Frame
from cf_tracker.result import Result, State
from cf_tracker.settings import Settings, setting
from cf_tracker.short_term.locator import FilterLocator


@dataclass(frozen=True)
class SupervisorSettings(Settings):
    """When the target counts as lost."""

    give_up_after: float = setting(
        math.inf, "Stop searching for a target unseen this long.", unit="s", within=(0, math.inf)
    )


class Supervisor:
    """Rates each sighting against the running mean of trusted peaks."""

    def __init__(self, frame: Frame, box: Box, locator: FilterLocator, settings: SupervisorSettings):
        self._box, self._locator, self._settings = box, locator, settings
        self._usual = max(locator.look(frame, box).peak, 1e-3)
        self._unseen = 0.0

    def step(self, frame: Frame, elapsed: float) -> Result:
        sighting = self._locator.follow(frame, self._box)
        (x0, y0), (x, y) = self._box.centre, sighting.box.centre
        self._box = self._locator.adopt(frame, sighting, 1.0)
        confidence = min(max(sighting.peak / self._usual, 0.0), 1.0)
        state, self._unseen = State.TRACKING, self._unseen + elapsed
        if confidence > 0.35:
            self._usual += 0.05 * (sighting.peak - self._usual)
            self._unseen = 0.0
        else:
            state = State.COASTING if self._unseen < 0.5 else State.LOST
        velocity = (x - x0) / elapsed, (y - y0) / elapsed
        return Result(self._box, confidence, state, velocity, given_up=self._unseen > self._settings.give_up_after)
