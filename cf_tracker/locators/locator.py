"""The one update loop: look in a window, find the peak, measure the size, learn.

A tracker takes up one of the loop's optional parts by inheriting its settings: `PyramidSettings`,
`ReuseSettings`, `SizeSettings` or `ColourSettings`.
"""

from __future__ import annotations

import copy
import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import numpy as np

from cf_tracker.box import Box
from cf_tracker.features.stack import FeatureSettings, FeatureStack
from cf_tracker.filters.solver import CENTRE, Offset, Solver
from cf_tracker.locators.colours import Colours, ColourSettings
from cf_tracker.locators.interface import Sighting
from cf_tracker.locators.window import Window, WindowSettings
from cf_tracker.numeric.arrays import Floats, Frame, Patch
from cf_tracker.numeric.fourier import lags
from cf_tracker.numeric.peaks import Peak, find_peak, lesser_peaks, peak_and_clutter
from cf_tracker.scale.estimator import FixedSize, SizeEstimator
from cf_tracker.scale.filter import SizeSettings
from cf_tracker.scale.sizer import Sizer
from cf_tracker.settings import Settings, setting

Features = Callable[[Patch], Any]
"""Describes a window in the form that its solver takes."""
FeatureFactory = Callable[[Patch, Window], Features]
"""Builds that from the first window."""
SolverFactory = Callable[[Any, Floats, Window], Solver]
"""Builds a solver from the first window's description and its label."""

_LESSER = 0.22
"""Share of the best peak that another needs to be proposed."""

_LocatorT = TypeVar("_LocatorT", bound="FilterLocator")


@dataclass(frozen=True)
class LoopSettings(WindowSettings):
    """How the peak is picked."""

    newton_steps: int = setting(5, "Steps that refine the peak between cells.", within=(0, 50))
    parabolic_start: bool = setting(False, "Start them at a parabola's vertex; for sharp peaks.")
    motion_prior: float = setting(
        0.0, "Preference for the window's centre: 1 / variance, in box sides.", within=(0, 4)
    )


@dataclass(frozen=True)
class PyramidSettings(Settings):
    """Scale from the best of several searches."""

    pyramid_levels: int = setting(1, "Window sizes tried; each costs a search.", within=(1, 9))
    pyramid_step: float = setting(1.01, "Ratio between them.", within=(1.001, 1.5))
    pyramid_climb: bool = setting(True, "Try outer sizes only while the peak rises; faster.")


@dataclass(frozen=True)
class ReuseSettings(Settings):
    """Describing one window a frame, not two."""

    reuse_within: float = setting(
        0.0,
        "Learn from the search's samples if the target was this near their centre, and search "
        "again if not; 0 learns from fresh ones.",
        unit="box sides",
        within=(0, 4),
    )


@dataclass(frozen=True)
class LocatorSettings(
    ReuseSettings, ColourSettings, PyramidSettings, SizeSettings, FeatureSettings, LoopSettings
):
    """The loop with all of its optional parts."""


class Sample(NamedTuple):
    """A window around `box`, as the filter and the histogram see it."""

    box: Box
    features: Any
    colours: Patch | None
    notes: Any = None
    """What a subclass carries from a search to `adopt`."""


class FilterLocator:
    """The `Locator` of one filter. Without `make_features`, it sees a `FeatureStack`'s spectrum."""

    angle, network = 0.0, None

    def __init__(
        self,
        frame: Frame,
        box: Box,
        settings: LoopSettings,
        make_solver: SolverFactory,
        make_features: FeatureFactory | None = None,
        sizer: SizeEstimator | None = None,
    ) -> None:
        self._refinement = settings.newton_steps, settings.parabolic_start
        self._reuse_within = settings.reuse_within if isinstance(settings, ReuseSettings) else 0
        self.window = window = Window(box, settings)
        patch = window.patch(frame, box)
        if make_features is None:
            assert isinstance(settings, FeatureSettings)
            make_features = transformed(FeatureStack(patch, settings))
        self._features = make_features(patch, window)
        self._colours = None
        if isinstance(settings, ColourSettings) and settings.histogram_weight:
            self._colours = Colours(patch, window, settings)
        first = self._described(patch, box)
        self._solver = make_solver(first.features, window.centred_label, window)
        if sizer is None and isinstance(settings, SizeSettings):
            sizer = Sizer(frame, box, settings, reuse=self._reuse_within > 0)
        self._sizer = sizer or FixedSize()
        self._pyramid = settings if isinstance(settings, PyramidSettings) else None
        self._prior = None
        if settings.motion_prior:
            squares = lags(window.grid.rows)[:, None] ** 2 + lags(window.grid.columns) ** 2
            sides_squared = squares / np.prod(window.target)
            self._prior = np.exp(-0.5 * settings.motion_prior * sides_squared).astype(np.float32)
        self._level = max(float(self.response(first).max()), 1e-3)
        """The usual peak, which the colour response is scaled to."""

    def look(self, frame: Frame, around: Box) -> Sighting:
        return self._search(self.sample(frame, around))

    def follow(self, frame: Frame, around: Box) -> Sighting:
        """`look`, once more if the target was where the taper dims it, and at other sizes."""
        best = self.look(frame, around)
        if self._reuse_within and not self._is_central(best):
            around = best.box
            best = self.look(frame, around)
        if self._pyramid and self._pyramid.pyramid_levels > 1:
            return self._best_size(frame, around, best, self._pyramid)
        return best

    def at(self, sighting: Sighting, box: Box) -> Sighting:
        """The sighting, with the target taken to be at another place in its window."""
        sample = sighting.sample
        (x, y), (x0, y0) = box.centre, sample.box.centre
        cell_width, cell_height = self.window.cell_size(sample.box)
        return sighting._replace(box=box, offset=((x - x0) / cell_width, (y - y0) / cell_height))

    def second_opinion(self, sighting: Sighting) -> tuple[float, float]:
        return self.quality(self.response(sighting.sample), sighting.offset)

    def rescaled(self, frame: Frame, box: Box) -> Box:
        return self._sizer.rescaled(frame, box)

    def adopt(self, frame: Frame, sighting: Sighting, pace: float, resizing: float) -> Box:
        box = self._sizer.fitted(frame, sighting.box, pace, resizing, sighting.peak)
        if self._is_central(sighting):
            self.learn(sighting.sample, pace, sighting.offset)
        else:
            self.learn(self.sample(frame, box), pace)
        self._level += 0.1 * (max(sighting.peak, 1e-3) - self._level)
        return box

    def fork(self: _LocatorT) -> _LocatorT:
        twin = copy.copy(self)
        twin._solver, twin._sizer = self._solver.fork(), self._sizer.fork()
        twin._colours = self._colours.fork() if self._colours else None
        return twin

    # The loop's steps, for locators that are made of several filters or vary one step.

    def sample(self, frame: Frame, box: Box) -> Sample:
        return self._described(self.window.patch(frame, box), box)

    def response(self, sample: Sample) -> Floats:
        return self.window.grid.response_map(self._solver.respond(sample.features))

    def peak(self, scores: Floats) -> Peak:
        scores = scores if self._prior is None else scores * self._prior
        return find_peak(scores, self.window.grid, *self._refinement)

    def sighting(self, sample: Sample, response: Floats, peak: Peak) -> Sighting:
        dx, dy, score = peak
        cell_width, cell_height = self.window.cell_size(sample.box)
        box = sample.box.moved(dx * cell_width, dy * cell_height)
        others = functools.partial(self._others, sample, response, peak)
        quality = self.quality(response, (dx, dy))
        return Sighting(box, *quality, score, sample, (dx, dy), others=others)

    def quality(self, response: Floats, offset: Offset) -> tuple[float, float]:
        """The response's peak near `offset`, and its RMS elsewhere."""
        rows, columns = self.window.target
        return peak_and_clutter(response, *offset, max(columns / 3, 1), max(rows / 3, 1))

    def learn(self, sample: Sample, pace: float, offset: Offset = CENTRE) -> None:
        """Learn a target that is `offset` from the sample's centre."""
        # Moving the label by the offset is the same as moving the sample back by it.
        label = self.window.centred_label if offset == CENTRE else self.window.label(*offset)
        self._solver.train(sample.features, label, pace, offset)
        if self._colours and sample.colours is not None:
            self._colours.learn(sample.colours, offset, pace)

    def _described(self, patch: Patch, box: Box) -> Sample:
        return Sample(box, self._features(patch), Colours.pixels(patch) if self._colours else None)

    def _search(self, sample: Sample) -> Sighting:
        response = self.response(sample)
        scores = response + self._colour_response(sample) if self._colours else response
        return self.sighting(sample, response, self.peak(scores))

    def _others(self, sample: Sample, response: Floats, best: Peak) -> list[Sighting]:
        rows, columns = self.window.target
        peaks = lesser_peaks(response, best.dx, best.dy, columns / 2, rows / 2, _LESSER)
        return [self.sighting(sample, response, Peak(*peak)) for peak in peaks.tolist()]

    def _colour_response(self, sample: Sample) -> Floats:
        assert self._colours is not None
        assert sample.colours is not None
        return self._colours.response(sample.colours, self._level)

    def _best_size(
        self, frame: Frame, around: Box, middle: Sighting, settings: PyramidSettings
    ) -> Sighting:
        tried = {0: middle}
        for level in sorted(lags(settings.pyramid_levels).tolist(), key=abs)[1:]:
            inner = tried.get(level - 1 if level > 0 else level + 1)
            rising = inner is max(tried.values(), key=_score)
            if abs(level) == 1 or rising or not settings.pyramid_climb:
                size = settings.pyramid_step**level
                tried[level] = self.look(frame, around.scaled(size, size))
        return max(tried.values(), key=_score)

    def _is_central(self, sighting: Sighting) -> bool:
        return sighting.box.sides_to(sighting.sample.box) < self._reuse_within


def _score(sighting: Sighting) -> float:
    return sighting.score


def transformed(describe: Callable[[Patch], Floats]) -> FeatureFactory:
    """Features that are the spectrum of a (rows, columns, channels) map."""
    return lambda _, window: lambda patch: window.grid.spectrum(describe(patch))
