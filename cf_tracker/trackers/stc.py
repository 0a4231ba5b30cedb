"""STC, spatio-temporal context: Zhang, Zhang, Liu, Zhang and Yang, ECCV 2014."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from cf_tracker.box import Box
from cf_tracker.features import pixels
from cf_tracker.filters.deconvolution import DeconvolutionFilter
from cf_tracker.filters.ridge import RidgeSettings
from cf_tracker.locators.locator import Features, FilterLocator, LoopSettings
from cf_tracker.locators.window import Window
from cf_tracker.numeric.arrays import Floats, Frame, Patch
from cf_tracker.numeric.fourier import lags
from cf_tracker.scale.filter import SizeSettings
from cf_tracker.scale.peak_ratio import PeakRatio, PeakRatioSettings
from cf_tracker.trackers.defaults import SCALE_FILTER
from cf_tracker.trackers.presets import presets
from cf_tracker.tracking.settings import TrackSettings


@dataclass(frozen=True)
class StcSettings(TrackSettings, SizeSettings, PeakRatioSettings, RidgeSettings, LoopSettings):
    """Every setting of `stc`."""


PRESETS = presets(
    StcSettings(
        window=2.0,
        window_squareness=0.0,
        min_window=32,
        max_window=96,
        label_sigma=0.1,
        newton_steps=0,
        learning_rate=0.075,
        regularisation=0.01,
    ),
    zoom_rate=0.0,
    **SCALE_FILTER,
)


def start(frame: Frame, box: Box, settings: StcSettings) -> FilterLocator:
    def solver(sample: Floats, label: Floats, window: Window) -> DeconvolutionFilter:
        label = window.grid.plane(np.exp(-_distances(window) / window.sigma))
        return DeconvolutionFilter(sample, label, settings)

    sizer = PeakRatio(settings) if settings.zoom_rate else None
    return FilterLocator(frame, box, settings, solver, _context, sizer)


def _context(_: Patch, window: Window) -> Features:
    """Grey levels about their mean, weighted toward the target."""
    focus = np.exp(-0.5 * (_distances(window) / (sum(window.target) / 2)) ** 2)[:, :, None]

    def describe(patch: Patch) -> Floats:
        grey = pixels.grey(patch, pixels.LINEAR)
        return window.grid.spectrum((grey - grey.mean()) * focus)

    return describe


def _distances(window: Window) -> Floats:
    distances: Floats = np.hypot(lags(window.grid.rows)[:, None], lags(window.grid.columns))
    return distances.astype(np.float32)
