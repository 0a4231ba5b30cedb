"""LDES's loop: translation in a turned window, in turn with scale and rotation."""

from __future__ import annotations

import copy
import math
from dataclasses import dataclass

from cf_tracker.box import Box
from cf_tracker.features import hog
from cf_tracker.imaging.warping import turned
from cf_tracker.locators.interface import Sighting
from cf_tracker.locators.locator import (
    FilterLocator,
    LoopSettings,
    Sample,
    SolverFactory,
)
from cf_tracker.numeric.arrays import Floats, Frame
from cf_tracker.numeric.peaks import Peak
from cf_tracker.scale.log_polar import LogPolar, PolarSettings
from cf_tracker.settings import setting

_TRANSLATION_SHARE = 0.15
"""Of a round's merit; the rest is the phase correlation's peak."""
_SETTLED = 0.01
"""A round that changes scale and angle by less than this is the last."""


@dataclass(frozen=True)
class TurningSettings(PolarSettings, LoopSettings):
    """How the two estimates alternate."""

    rounds: int = setting(5, "The most rounds of both estimates in a frame.", within=(1, 10))


class TurningLocator(FilterLocator):
    """Its boxes have the target's own width and height, and are turned by `angle`.

    A sample's `notes` is its window's angle and the turn that was measured from there.
    """

    def __init__(
        self, frame: Frame, box: Box, settings: TurningSettings, make_solver: SolverFactory
    ) -> None:
        super().__init__(frame, box, settings, make_solver)
        self._rounds, self._polar = settings.rounds, LogPolar(frame, box, settings)

    def follow(self, frame: Frame, around: Box) -> Sighting:
        best, merit = self._round(frame, around, self.angle)
        for _ in range(self._rounds - 1):
            angle, turn = best.sample.notes
            if max(abs(turn), abs(best.box.w / best.sample.box.w - 1)) < _SETTLED:
                break
            sighting, next_merit = self._round(frame, best.box, angle + turn)
            if next_merit < merit:
                break
            best, merit = sighting, next_merit
        return best._replace(box=best.box.kept_in(frame.shape[1], frame.shape[0]))

    def rescaled(self, frame: Frame, box: Box) -> Box:
        zoom = self._polar.measure(frame, box, self.angle).zoom
        return super().rescaled(frame, box.scaled(zoom, zoom))

    def adopt(self, frame: Frame, sighting: Sighting, pace: float, resizing: float) -> Box:
        turn = math.remainder(sum(sighting.sample.notes) - self.angle, math.tau)
        self.angle = math.remainder(self.angle + resizing * turn, math.tau)
        box = super().adopt(frame, sighting, pace, resizing)
        self._polar.learn(frame, box, self.angle, pace)
        return box

    def fork(self) -> TurningLocator:
        twin = super().fork()
        twin._polar = copy.copy(self._polar)
        return twin

    def sample(self, frame: Frame, box: Box) -> Sample:
        return self._turned(frame, box, self.angle)

    def sighting(self, sample: Sample, response: Floats, peak: Peak) -> Sighting:
        upright = super().sighting(sample, response, peak)
        dx, dy = upright.box.x - sample.box.x, upright.box.y - sample.box.y
        cos, sin = math.cos(sample.notes[0]), math.sin(sample.notes[0])
        return upright._replace(box=sample.box.moved(cos * dx - sin * dy, sin * dx + cos * dy))

    def _turned(self, frame: Frame, box: Box, angle: float) -> Sample:
        patch = turned(frame, self.window.region(box), angle, *self.window.size, hog.MARGIN)
        return self._described(patch, box)._replace(notes=(angle, 0.0))

    def _round(self, frame: Frame, around: Box, angle: float) -> tuple[Sighting, float]:
        sighting = self._search(self._turned(frame, around, angle))
        zoom, turn, peak = self._polar.measure(frame, sighting.box, angle)
        merit = _TRANSLATION_SHARE * sighting.peak + (1 - _TRANSLATION_SHARE) * peak
        sample = sighting.sample._replace(notes=(angle, turn))
        return sighting._replace(box=sighting.box.scaled(zoom, zoom), sample=sample), merit
