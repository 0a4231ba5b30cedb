"""The one update loop: look in a window, find the peak, measure the size, learn."""

from __future__ import annotations

import math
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
from cf_tracker.numeric.peaks import find_peak, peak_quality
from cf_tracker.scale.filter import SizeFilter, SizeSettings
from cf_tracker.settings import setting
from cf_tracker.short_term.window import Window, WindowSettings

SolverFactory = Callable[[Floats, Floats, Window], Solver]
"""Builds a solver from the first sample and its label."""


@dataclass(frozen=True)
class LocatorSettings(SizeSettings, WindowSettings):
    """How the parts work together."""

    pyramid_levels: int = setting(1, "Window sizes tried; each costs a search.", within=(1, 9))
    pyramid_step: float = setting(1.01, "Ratio between them.", within=(1.001, 1.5))
    newton_steps: int = setting(5, "Steps that refine the peak between cells.", within=(0, 50))
    histogram_weight: float = setting(0.0, "Share of the colour response.", within=(0, 1))
    histogram_rate: float = setting(0.04, "Learning rate of the colour histogram.", within=(0, 1))
    reuse_within: float = setting(
        0.0,
        "Learn from the search sample, saving another, if the target was this near its centre.",
        unit="box sides",
        within=(0, 4),
    )
    prior: float = setting(0.0, "Experimental.", within=(0, 1000))
    size_every: int = setting(1, "Experimental.", within=(0, 1000))
    size_reuse: bool = setting(False, "Experimental.")
    aspect_gain: float = setting(1.0, "Experimental.", within=(0, 1000))
    scale_gain: float = setting(1.0, "Experimental.", within=(0, 1000))
    colour_size: float = setting(0.0, "Experimental.", within=(0, 1000))
    colour_level: float = setting(0.5, "Experimental.", within=(0, 1000))


class Sample(NamedTuple):
    """A window around `box`, as the filter and the histogram see it."""

    box: Box
    spectrum: Floats
    colours: Patch | None


class Sighting(NamedTuple):
    """The best place in one window, and the evidence for it."""

    box: Box
    score: float
    peak: float
    rival: float
    clutter: float
    colour: float
    colour_around: float
    sample: Sample


class FilterLocator:
    """Follows one target from frame to frame; whether to believe and learn is up to the caller."""

    def __init__(
        self, frame: Frame, box: Box, settings: LocatorSettings, make_solver: SolverFactory
    ) -> None:
        self._settings = settings
        self._window = window = Window(box, settings)
        self._features = FeatureStack(window.patch(frame, box), settings)
        first = self._sample(frame, box)
        self._solver = make_solver(first.spectrum, window.label(0, 0), window)
        self._histogram = None
        if first.colours is not None:
            self._histogram = ColourHistogram(first.colours, self._in_colours(0, 0))
        self._factors = [settings.pyramid_step**k for k in sorted(lags(settings.pyramid_levels).tolist(), key=abs)]
        self._size_filters = [
            SizeFilter(frame, box, settings, count, steps)
            for count, steps in (
                (settings.scale_samples, (settings.scale_step, settings.scale_step)),
                (settings.aspect_samples, (settings.aspect_step, 1 / settings.aspect_step)),
            )
            if count >= 3
        ]
        self._turn = 0
        self._level = 1.0
        self._prior = np.exp(-0.5 * settings.prior * (lags(window.grid.rows)[:, None] ** 2 + lags(window.grid.columns) ** 2) / (window.target[0] * window.target[1])).astype(np.float32)
        self._level = max(self.look(frame, box).peak, 1e-3)

    def look(self, frame: Frame, around: Box) -> Sighting:
        """Search the window around a box. Changes nothing."""
        sightings = (self._search(self._sample(frame, around.scaled(f, f))) for f in self._factors)
        return max(sightings, key=lambda sighting: sighting.score)

    def follow(self, frame: Frame, around: Box) -> Sighting:
        sighting = self.look(frame, around)
        if self._settings.reuse_within and not self._is_central(sighting):
            return self.look(frame, sighting.box)
        return sighting

    def adopt(self, frame: Frame, sighting: Sighting, pace: float) -> Box:
        """Take a sighting as the target: fit the box's size to it, and learn it."""
        settings, box = self._settings, sighting.box
        self._turn += 1
        active = [f for i, f in enumerate(self._size_filters) if (self._turn + i) % settings.size_every == 0]
        for size_filter in active:
            new = size_filter.measure(frame, box)
            gain = settings.scale_gain if size_filter is self._size_filters[0] else settings.aspect_gain
            box = box.scaled((new.w / box.w) ** gain, (new.h / box.h) ** gain)
        if settings.colour_size:
            box = self._colour_size(sighting, box)
        box = bounded(box, frame)
        for size_filter in active:
            size_filter.learn(frame, box, pace * settings.size_every, settings.size_reuse)
        sample = sighting.sample if self._is_central(sighting) else self._sample(frame, box)
        dx, dy = self._offset(sample, box)
        self._solver.train(sample.spectrum, self._window.label(dx, dy), pace)
        if self._histogram and sample.colours is not None:
            rate = paced(settings.histogram_rate, pace)
            self._histogram.learn(sample.colours, self._in_colours(dx, dy), rate)
        self._level += 0.1 * (max(sighting.peak, 1e-3) - self._level)
        return box

    def _colour_size(self, sighting, box):
        s = self._settings
        sums = self._histogram.sums(sighting.sample.colours)
        b = self._in_colours(*self._offset(sighting.sample, box))
        def tot(fx, fy):
            c = b.scaled(fx, fy)
            return float(box_means(sums, *c, 1, 1, 1)[0, 0]) * fx * fy
        core = tot(0.6, 0.6) / 0.36
        out = (tot(2.2, 2.2) - tot(1.4, 1.4)) / (2.2**2 - 1.4**2)
        contrast = max(core - out, 0)
        level = out + s.colour_level * contrast
        ex = (tot(1.2, 1) - tot(0.8, 1)) / 0.4 - level
        ey = (tot(1, 1.2) - tot(1, 0.8)) / 0.4 - level
        return box.scaled(math.exp(s.colour_size * contrast * ex), math.exp(s.colour_size * contrast * ey))

    def _sample(self, frame: Frame, box: Box) -> Sample:
        patch = self._window.patch(frame, box)
        colours = halved(patch, hog.MARGIN) if self._settings.histogram_weight else None
        return Sample(box, self._window.grid.spectrum(self._features(patch)), colours)

    def _search(self, sample: Sample) -> Sighting:
        grid, (rows, columns) = self._window.grid, self._window.target
        response = grid.response_map(self._solver.respond(sample.spectrum).reshape(grid.plane_shape))
        mixed, colour, around = response, 0.0, 0.0
        if self._histogram and sample.colours is not None:
            corner = self._in_colours(-(grid.columns // 2), -(grid.rows // 2))
            sums = self._histogram.sums(sample.colours)
            means = box_means(sums, *corner, self._settings.cell / 2, grid.rows, grid.columns)
            weight = self._settings.histogram_weight
            mixed = response + means * (self._level * weight / (1 - weight))
        if self._settings.prior:
            mixed = mixed * self._prior
        dx, dy, score = find_peak(mixed, grid, self._settings.newton_steps)
        peak, rival, clutter = peak_quality(response, dx, dy, max(columns / 3, 1), max(rows / 3, 1))
        if self._histogram and sample.colours is not None:
            b = self._in_colours(dx, dy)
            colour = float(box_means(sums, *b, 1, 1, 1)[0, 0])
            around = (4 * float(box_means(sums, *b.scaled(2, 2), 1, 1, 1)[0, 0]) - colour) / 3
        cell_width, cell_height = self._window.cell_size(sample.box)
        box = sample.box.moved(dx * cell_width, dy * cell_height)
        return Sighting(box, score, peak, rival, clutter, colour, around, sample)

    def _offset(self, sample: Sample, box: Box) -> tuple[float, float]:
        """Cells from the sample's centre to the box's."""
        (x, y), (x0, y0) = box.centre, sample.box.centre
        cell_width, cell_height = self._window.cell_size(sample.box)
        return (x - x0) / cell_width, (y - y0) / cell_height

    def _is_central(self, sighting: Sighting) -> bool:
        distance = math.dist(sighting.box.centre, sighting.sample.box.centre)
        return distance < self._settings.reuse_within * sighting.box.side

    def _in_colours(self, dx: float, dy: float) -> Box:
        """The box, displaced by so many cells, in the pixels of `Sample.colours`."""
        grid, (rows, columns), zoom = self._window.grid, self._window.target, self._settings.cell / 2
        x, y = grid.columns / 2 + dx, grid.rows / 2 + dy
        return Box.from_centre(x * zoom, y * zoom, columns * zoom, rows * zoom)


def bounded(box: Box, frame: Frame) -> Box:
    height, width = frame.shape[:2]
    x, y = box.centre
    return Box.from_centre(min(max(x, 0), width), min(max(y, 0), height), min(max(box.w, 4), 2 * width), min(max(box.h, 4), 2 * height))
