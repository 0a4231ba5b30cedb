"""The one update loop: look in a window, find the peak, measure the size, learn."""

from __future__ import annotations

import copy
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cf_tracker.box import Box
from cf_tracker.features import hog
from cf_tracker.features.histogram import ColourHistogram, box_means
from cf_tracker.features.stack import FeatureStack
from cf_tracker.filters.solver import Solver, paced
from cf_tracker.imaging.sampling import halved
from cf_tracker.numeric.arrays import Floats, Frame, Patch
from cf_tracker.numeric.fourier import lags
from cf_tracker.numeric.peaks import find_peak, peak_and_clutter
from cf_tracker.scale.filter import SizeSettings
from cf_tracker.scale.sizer import Sizer
from cf_tracker.settings import setting
from cf_tracker.short_term.interface import Sighting
from cf_tracker.short_term.window import Window, WindowSettings

SolverFactory = Callable[[Floats, Floats, Window], Solver]
"""Builds a solver from the first sample and its label."""

_HISTOGRAM_BITS = 5


@dataclass(frozen=True)
class LocatorSettings(SizeSettings, WindowSettings):
    """How the parts work together."""

    pyramid_levels: int = setting(1, "Window sizes tried; each costs a search.", within=(1, 9))
    pyramid_step: float = setting(1.01, "Ratio between them.", within=(1.001, 1.5))
    newton_steps: int = setting(5, "Steps that refine the peak between cells.", within=(0, 50))
    histogram_weight: float = setting(0.0, "Share of the colour response.", within=(0, 0.95))
    histogram_rate: float = setting(0.04, "Learning rate of the colour histogram.", within=(0, 1))
    motion_prior: float = setting(
        0.0, "Preference for the window's centre: 1 / variance, in box sides.", within=(0, 4)
    )
    reuse_within: float = setting(
        0.0,
        "Learn from the search's samples if the target was this near their centre, and search "
        "again if not; 0 learns from fresh ones.",
        unit="box sides",
        within=(0, 4),
    )


class Sample(NamedTuple):
    """A window around `box`, as the filter and the histogram see it."""

    box: Box
    spectrum: Floats
    colours: Patch | None


class FilterLocator:
    """The `Locator` of one filter."""

    angle = 0.0

    def __init__(
        self, frame: Frame, box: Box, settings: LocatorSettings, make_solver: SolverFactory
    ) -> None:
        self._settings = settings
        self._window = window = Window(box, settings)
        self._features = FeatureStack(window.patch(frame, box), settings)
        first = self._sample(frame, box)
        self._solver = make_solver(first.spectrum, window.label(0, 0), window)
        self._sizer = Sizer(frame, box, settings, reuse=settings.reuse_within > 0)
        self._histogram = None
        if first.colours is not None:
            self._histogram = ColourHistogram(
                first.colours, self._in_colours(0, 0), _HISTOGRAM_BITS
            )
        levels = sorted(lags(settings.pyramid_levels).tolist(), key=abs)
        self._other_sizes = [settings.pyramid_step**level for level in levels[1:]]
        rows, columns = window.grid.rows, window.grid.columns
        sides_squared = (lags(rows)[:, None] ** 2 + lags(columns) ** 2) / np.prod(window.target)
        self._prior = np.exp(-0.5 * settings.motion_prior * sides_squared).astype(np.float32)
        self._first_cell = self._in_colours(-(columns // 2), -(rows // 2))
        self._level = max(float(self._response(first).max()), 1e-3)
        """The usual peak, which the colour response is scaled to."""

    def look(self, frame: Frame, around: Box) -> Sighting:
        best = self._search(self._sample(frame, around))
        for size in self._other_sizes:
            other = self._search(self._sample(frame, around.scaled(size, size)))
            best = other if other.score > best.score else best
        return best

    def follow(self, frame: Frame, around: Box) -> Sighting:
        """`look`, and once more if the target was where the window's taper dims it."""
        sighting = self.look(frame, around)
        if self._settings.reuse_within and not self._is_central(sighting):
            return self.look(frame, sighting.box)
        return sighting

    def second_opinion(self, sighting: Sighting) -> tuple[float, float]:
        return self._quality(self._response(sighting.sample), *sighting.offset)

    def rescaled(self, frame: Frame, box: Box) -> Box:
        return self._sizer.rescaled(frame, box)

    def adopt(self, frame: Frame, sighting: Sighting, pace: float, resizing: float) -> Box:
        box = self._sizer.fitted(frame, sighting.box, pace, resizing)
        sample, offset = sighting.sample, sighting.offset
        if not self._is_central(sighting):
            sample, offset = self._sample(frame, box), (0.0, 0.0)
        # Moving the label by the offset is the same as moving the sample back by it.
        self._solver.train(sample.spectrum, self._window.label(*offset), pace)
        if self._histogram and sample.colours is not None:
            rate = paced(self._settings.histogram_rate, pace)
            self._histogram.learn(sample.colours, self._in_colours(*offset), rate)
        self._level += 0.1 * (max(sighting.peak, 1e-3) - self._level)
        return box

    def fork(self) -> FilterLocator:
        twin = copy.copy(self)
        twin._solver, twin._sizer = self._solver.fork(), self._sizer.fork()
        twin._histogram = self._histogram.fork() if self._histogram else None
        return twin

    def _sample(self, frame: Frame, box: Box) -> Sample:
        patch = self._window.patch(frame, box)
        colours = halved(patch, hog.MARGIN) if self._settings.histogram_weight else None
        return Sample(box, self._window.grid.spectrum(self._features(patch)), colours)

    def _response(self, sample: Sample) -> Floats:
        grid = self._window.grid
        return grid.response_map(self._solver.respond(sample.spectrum).reshape(grid.plane_shape))

    def _search(self, sample: Sample) -> Sighting:
        settings, grid = self._settings, self._window.grid
        scores = response = self._response(sample)
        if self._histogram and sample.colours is not None:
            sums = self._histogram.sums(sample.colours)
            scores = box_means(sums, *self._first_cell, settings.cell / 2, grid.rows, grid.columns)
            scores *= self._level * settings.histogram_weight / (1 - settings.histogram_weight)
            scores += response
        dx, dy, score = find_peak(scores * self._prior, grid, settings.newton_steps)
        cell_width, cell_height = self._window.cell_size(sample.box)
        box = sample.box.moved(dx * cell_width, dy * cell_height)
        return Sighting(box, *self._quality(response, dx, dy), score, sample, (dx, dy))

    def _quality(self, response: Floats, dx: float, dy: float) -> tuple[float, float]:
        rows, columns = self._window.target
        return peak_and_clutter(response, dx, dy, max(columns / 3, 1), max(rows / 3, 1))

    def _is_central(self, sighting: Sighting) -> bool:
        return sighting.box.sides_to(sighting.sample.box) < self._settings.reuse_within

    def _in_colours(self, dx: float, dy: float) -> Box:
        """The box, displaced by so many cells, in the pixels of `Sample.colours`."""
        grid, (rows, columns), zoom = (
            self._window.grid,
            self._window.target,
            self._settings.cell / 2,
        )
        x, y = grid.columns / 2 + dx, grid.rows / 2 + dy
        return Box.from_centre(x * zoom, y * zoom, columns * zoom, rows * zoom)
