"""Five filters on parts of the target. The reliable ones outvote those that are hidden."""

from __future__ import annotations

import copy
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cf_tracker.box import Box
from cf_tracker.filters.solver import paced
from cf_tracker.locators.interface import Sighting
from cf_tracker.locators.locator import FilterLocator, Sample
from cf_tracker.numeric.arrays import Array, Floats, Frame
from cf_tracker.settings import Settings, setting

_LAYOUT = np.array([(0, 0), (-1, -1), (1, -1), (-1, 1), (1, 1)])
_USUAL_RATE = 0.02
_STRAY = 0.2
"""Box sides. A part found further than this from its place is on something else."""


@dataclass(frozen=True)
class PartSettings(Settings):
    """How the parts are cut and combined."""

    part_size: float = setting(0.7, "A part's sides over the box's.", within=(0.3, 0.9))
    part_threshold: float = setting(
        0.4, "A part under this share of its usual weight stops learning.", within=(0, 1)
    )
    spread_gain: float = setting(
        0.5, "Share of a change in the parts' spread that the size takes.", within=(0, 1)
    )


class Reading(NamedTuple):
    """One part's view of a frame."""

    sample: Sample
    own: Sighting
    shape: Floats
    """Its response with the peak moved to the middle, at unit length."""
    weight: float


class PartsLocator:
    """A `Locator` whose sightings hold a `Reading` for each part."""

    angle, network = 0.0, None

    def __init__(
        self,
        frame: Frame,
        box: Box,
        settings: PartSettings,
        start: Callable[[Frame, Box], FilterLocator],
    ) -> None:
        self._settings = settings
        self._places = _LAYOUT * (1 - settings.part_size) / 2
        self._parts = [start(frame, part) for part in self._boxes(box)]
        self._shapes: list[Floats | None] = [None] * len(self._parts)
        self._usual: Array | None = None

    def look(self, frame: Frame, around: Box) -> Sighting:
        readings, responses = [], []
        for part, box, before in zip(self._parts, self._boxes(around), self._shapes, strict=True):
            sample = part.sample(frame, box)
            responses.append(part.response(sample))
            readings.append(_reading(part, sample, responses[-1], before))
        # Each window is centred on its part's place, so all maps show the whole's displacement.
        joint, middle = _weighted(responses, readings), self._parts[0]
        found = middle.sighting(readings[0].sample, joint, middle.peak(joint))
        return found._replace(box=Box.from_centre(*found.box.centre, *around[2:]), sample=readings)

    def follow(self, frame: Frame, around: Box) -> Sighting:
        return self.look(frame, around)

    def second_opinion(self, sighting: Sighting) -> tuple[float, float]:
        pairs = zip(self._parts, sighting.sample, strict=True)
        responses = [part.response(reading.sample) for part, reading in pairs]
        return self._parts[0].quality(_weighted(responses, sighting.sample), sighting.offset)

    def rescaled(self, frame: Frame, box: Box) -> Box:
        return self._spread(frame, self.look(frame, box), 1.0)

    def adopt(self, frame: Frame, sighting: Sighting, pace: float, resizing: float) -> Box:
        box = self._spread(frame, sighting, resizing)
        weights = np.array([reading.weight for reading in sighting.sample])
        usual = weights if self._usual is None else self._usual
        reliable = weights >= self._settings.part_threshold * usual
        for part, place, learns in zip(self._parts, self._boxes(box), reliable, strict=True):
            if learns:
                part.learn(part.sample(frame, place), pace)
        self._usual = usual + paced(_USUAL_RATE, pace) * (weights - usual)
        self._shapes = [reading.shape for reading in sighting.sample]
        return box

    def fork(self) -> PartsLocator:
        twin = copy.copy(self)
        twin._parts = [part.fork() for part in self._parts]
        return twin

    def _boxes(self, box: Box) -> list[Box]:
        part = box.scaled(self._settings.part_size, self._settings.part_size)
        return [part.moved(x * box.w, y * box.h) for x, y in self._places.tolist()]

    def _spread(self, frame: Frame, sighting: Sighting, share: float) -> Box:
        """The box at the zoom that best maps the parts' places onto where they were found."""
        box, places = sighting.box, self._places * sighting.box[2:]
        misses = np.array([each.own.box.centre for each in sighting.sample]) - box.centre - places
        weights = np.array([[each.weight] for each in sighting.sample])
        weights *= np.hypot(*misses.T)[:, None] < _STRAY * box.side
        if np.count_nonzero(weights) >= 3:
            places -= (weights * places).sum(axis=0) / weights.sum()
            growth = (weights * places * misses).sum() / (weights * places * places).sum()
            zoom = 1 + share * self._settings.spread_gain * min(max(float(growth), -0.2), 0.2)
            box = box.scaled(zoom, zoom)
        return box.kept_in(frame.shape[1], frame.shape[0])


def _reading(
    part: FilterLocator, sample: Sample, response: Floats, before: Floats | None
) -> Reading:
    """A part weighs its peak-to-sidelobe ratio, times its agreement with its last response."""
    own = part.sighting(sample, response, part.peak(response))
    shape = np.roll(response, (-round(own.offset[1]), -round(own.offset[0])), axis=(0, 1))
    shape /= math.sqrt(np.square(shape).sum()) + 1e-9
    agreement = 1.0 if before is None else max(float((shape * before).sum()), 0.0)
    return Reading(sample, own, shape, own.peak / (own.clutter + 1e-3) * agreement + 1e-6)


def _weighted(responses: Sequence[Floats], readings: Sequence[Reading]) -> Floats:
    weights = np.array([reading.weight for reading in readings], np.float32)
    return np.asarray((np.stack(responses) * (weights / weights.sum())[:, None, None]).sum(axis=0))
