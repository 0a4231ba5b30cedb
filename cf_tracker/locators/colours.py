"""Staple's colour response: how well a box at each cell of the window fits the target's colours."""

from __future__ import annotations

import copy
from dataclasses import dataclass

from cf_tracker.box import Box
from cf_tracker.features import hog
from cf_tracker.features.histogram import ColourHistogram, box_means
from cf_tracker.filters.solver import CENTRE, Offset, paced
from cf_tracker.imaging.sampling import halved
from cf_tracker.locators.window import Window
from cf_tracker.numeric.arrays import Floats, Patch
from cf_tracker.settings import Settings, setting

_BITS = 5


@dataclass(frozen=True)
class ColourSettings(Settings):
    """How colour histograms help the filter."""

    histogram_weight: float = setting(0.0, "Share of the colour response.", within=(0, 0.95))
    histogram_rate: float = setting(0.04, "Learning rate of the colour histogram.", within=(0, 1))


class Colours:
    """Works on a window's `pixels`, which are at half its resolution."""

    def __init__(self, patch: Patch, window: Window, settings: ColourSettings) -> None:
        self._window, self._settings, self._zoom = window, settings, window.cell / 2
        self._histogram = ColourHistogram(self.pixels(patch), self._box(CENTRE), _BITS)
        self._first_box = self._box((-(window.grid.columns // 2), -(window.grid.rows // 2)))

    @staticmethod
    def pixels(patch: Patch) -> Patch:
        return halved(patch, hog.MARGIN)

    def response(self, pixels: Patch, level: float) -> Floats:
        """A map to add to the response of a filter whose usual peak is `level`."""
        weight = self._settings.histogram_weight
        scores = self._means(pixels, self._first_box)
        scores *= level * weight / (1 - weight)
        return scores

    def chances(self, pixels: Patch) -> Floats:
        """For each cell, the chance that it is part of the target."""
        return self._means(pixels, Box(0, 0, self._zoom, self._zoom))

    def learn(self, pixels: Patch, offset: Offset, pace: float) -> None:
        self._histogram.learn(pixels, self._box(offset), paced(self._settings.histogram_rate, pace))

    def fork(self) -> Colours:
        twin = copy.copy(self)
        twin._histogram = self._histogram.fork()
        return twin

    def _means(self, pixels: Patch, first: Box) -> Floats:
        grid = self._window.grid
        return box_means(self._histogram.sums(pixels), *first, self._zoom, grid.rows, grid.columns)

    def _box(self, offset: Offset) -> Box:
        grid, (rows, columns), zoom = self._window.grid, self._window.target, self._zoom
        x, y = grid.columns / 2 + offset[0], grid.rows / 2 + offset[1]
        return Box.from_centre(x * zoom, y * zoom, columns * zoom, rows * zoom)
