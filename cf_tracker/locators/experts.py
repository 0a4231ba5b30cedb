"""MCCT's loop: seven experts propose a box, and the most reliable of late gives it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cf_tracker.box import Box
from cf_tracker.features import hog
from cf_tracker.features.stack import FeatureStack, StackSettings
from cf_tracker.filters.ensemble import Ensemble
from cf_tracker.filters.ridge import RidgeSettings
from cf_tracker.filters.solver import CENTRE, Offset
from cf_tracker.locators.colours import ColourSettings
from cf_tracker.locators.interface import Sighting
from cf_tracker.locators.locator import Features, FilterLocator, LoopSettings, Sample
from cf_tracker.locators.window import Window
from cf_tracker.numeric.arrays import Array, Floats, Frame, Patch
from cf_tracker.numeric.fourier import lags
from cf_tracker.numeric.lanes import LANES
from cf_tracker.settings import setting

_PERIOD = 5
_RECENCY = 1.1 ** np.arange(_PERIOD) / (1.1 ** np.arange(_PERIOD)).sum()
_AGREEMENT_SHARE = 0.1
"""Of reliability; the rest is smoothness."""
_LEAST_MASK = 0.05
"""A mask that keeps less of the window means that the light has changed, and is not used."""
_DOUBT_BELOW = 0.6
"""Of the usual quality. Below it, learning slows with the cube."""


@dataclass(frozen=True)
class ExpertSettings(RidgeSettings, ColourSettings, StackSettings, LoopSettings):
    """How the experts learn."""

    mask_floor: float = setting(
        0.6, "Least weight of a cell whose colour is not the target's.", within=(0, 1)
    )


class Ballot(NamedTuple):
    """What the experts made of one frame."""

    centres: Array
    """(experts, 2)"""
    agreements: Array
    """(frames, experts, experts), with this frame last."""
    smoothness: Array
    """(frames, experts)"""
    quality: float
    """Mean reliability times the single groups' mean peak-to-sidelobe ratio; 0 at first."""


class ExpertLocator(FilterLocator):
    """A sample's `notes` is its `Ballot`."""

    _solver: Ensemble

    def __init__(self, frame: Frame, box: Box, settings: ExpertSettings) -> None:
        def make_features(first: Patch, _: Window) -> Features:
            return FeatureStack(first, settings)

        def make_solver(sample: Sequence[Floats], label: Floats, _: Window) -> Ensemble:
            return Ensemble(sample, label, settings)

        self._faintest = settings.mask_floor
        super().__init__(frame, box, settings, make_solver, make_features)
        self._ballot = Ballot(np.array([box.centre]), np.empty((0, 7, 7)), np.empty((0, 7)), 0.0)
        self._quality_sum, self._rated = 0.0, 0
        grid, reach = self.window.grid, sum(self.window.target) / 4 + 0.5
        self._within_reach = np.maximum.outer(abs(lags(grid.rows)), abs(lags(grid.columns))) < reach

    def adopt(self, frame: Frame, sighting: Sighting, pace: float, resizing: float) -> Box:
        self._ballot = sighting.sample.notes
        if self._ballot.quality:
            self._quality_sum += self._ballot.quality
            self._rated += 1
        return super().adopt(frame, sighting, pace, resizing)

    def learn(self, sample: Sample, pace: float, offset: Offset = CENTRE) -> None:
        bar = _DOUBT_BELOW * self._quality_sum / max(self._rated, 1)
        if self._ballot.quality < bar:
            sample, pace = sample._replace(colours=None), pace * (self._ballot.quality / bar) ** 3
        super().learn(sample, pace, offset)

    def _described(self, patch: Patch, box: Box) -> Sample:
        """Cells are dimmed as far as their colours are not the target's."""
        sample = super()._described(patch, box)
        features = sample.features
        if self._colours and sample.colours is not None:
            chances = self._colours.chances(sample.colours)
            chances /= chances.max() + 1e-6
            if chances.mean() > _LEAST_MASK:
                features *= np.maximum(chances, self._faintest)[:, :, None]
        return sample._replace(features=_groups(self.window.grid.spectrum(features)))

    def _search(self, sample: Sample) -> Sighting:
        planes = self._solver.respond_each(sample.features)
        responses = [self.window.grid.response_map(plane) for plane in planes]
        colour = self._colour_response(sample) if self._colours else np.float32(0)
        peaks = [self.peak((response + colour) * self._within_reach) for response in responses]
        moves = np.array(peaks)[:, :2] * self.window.cell_size(sample.box)
        size, centres = np.array(sample.box[2:]), moves + sample.box.centre

        common = np.maximum(size - abs(moves[:, None] - moves), 0).prod(axis=2)
        agreement = np.exp(-((1 - common / (2 * size.prod() - common)) ** 2))
        jumps = np.square(centres - self._ballot.centres).sum(axis=1) / size.mean() ** 2
        agreements = np.concatenate([self._ballot.agreements[1 - _PERIOD :], [agreement]])
        smoothness = np.concatenate([self._ballot.smoothness[1 - _PERIOD :], [np.exp(-jumps / 2)]])
        best, quality = len(peaks) - 1, 0.0
        if len(agreements) == _PERIOD:
            reliability = _reliability(agreements, smoothness)
            near = [response[self._within_reach] for response in responses[:3]]
            ratios = [(each.max() - each.mean()) / (each.std() + 1e-9) for each in near]
            best -= int(reliability[::-1].argmax())  # a tie goes to the larger set
            quality = float(reliability.mean() * np.mean(ratios)) + 1e-9
        sample = sample._replace(notes=Ballot(centres, agreements, smoothness, quality))
        return self.sighting(sample, responses[-1], peaks[best])


def _reliability(agreements: Array, smoothness: Array) -> Array:
    deviations = np.sqrt(np.square(agreements - agreements.mean(axis=0)).mean(axis=2))
    mean, deviation, smooth = (
        (_RECENCY[:, None] * each).sum(axis=0)
        for each in (agreements.mean(axis=2), deviations, smoothness)
    )
    steady = mean / (deviation + 0.008)
    return np.asarray(_AGREEMENT_SHARE * steady + (1 - _AGREEMENT_SHARE) * smooth)


def _groups(spectrum: Floats) -> list[Floats]:
    """Colour names (grey, if there are none), grey with fHOG 0 to 14, and fHOG 15 to 30."""
    grey = hog.CHANNELS
    first = spectrum[:, :, :16].copy()
    first[:, :, 15] = spectrum[:, :, grey]
    colour = spectrum[:, :, grey + 1 :].copy()
    if not colour.size:
        colour = np.pad(spectrum[:, :, grey:], ((0, 0), (0, 0), (0, LANES - 1)))
    return [colour, first, spectrum[:, :, 15:grey].copy()]
