"""MOSSE: Bolme, Beveridge, Draper and Lui, CVPR 2010."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from cf_tracker.box import Box
from cf_tracker.features import hog, pixels
from cf_tracker.filters.ridge import RidgeFilter, RidgeSettings
from cf_tracker.imaging.warping import turned
from cf_tracker.locators.locator import FilterLocator, LoopSettings, transformed
from cf_tracker.locators.window import Window
from cf_tracker.numeric.arrays import Floats, Frame, Patch
from cf_tracker.scale.filter import SizeSettings
from cf_tracker.trackers.defaults import SCALE_FILTER
from cf_tracker.trackers.presets import presets
from cf_tracker.tracking.judge import PeakJudge
from cf_tracker.tracking.settings import TrackSettings

PAPER_JUDGE = PeakJudge

_WARPS, _WARP = 8, 0.1
"""The first frame is also learned turned and stretched, by up to so much."""


@dataclass(frozen=True)
class MosseSettings(TrackSettings, SizeSettings, RidgeSettings, LoopSettings):
    """Every setting of `mosse`."""


PRESETS = presets(
    MosseSettings(
        window=1.0,
        window_squareness=0.0,
        stretch=1.0,
        min_window=40,
        max_window=40,
        label_sigma=2 / 40,
        newton_steps=0,
        learning_rate=0.125,
        regularisation=1.0,
    ),
    window=2.0,
    min_window=64,
    max_window=64,
    label_sigma=0.06,
    learning_rate=0.015,  # raw pixels slide off a turning target at the paper's rate
    **SCALE_FILTER,
)


def start(frame: Frame, box: Box, settings: MosseSettings) -> FilterLocator:
    def solver(sample: Floats, label: Floats, window: Window) -> RidgeFilter:
        ridge = RidgeFilter(sample, label, settings)
        warps = np.random.default_rng(0).uniform(-_WARP, _WARP, (_WARPS, 3)).tolist()
        for seen, (angle, wider, taller) in enumerate(warps, start=1):
            region = window.region(box).scaled(1 + wider, 1 + taller)
            patch = turned(frame, region, angle, *window.size, hog.MARGIN)
            ridge.mix(window.grid.spectrum(_describe(patch)), label, 1 / (seen + 1))
        return ridge

    return FilterLocator(frame, box, settings, solver, transformed(_describe))


def _describe(patch: Patch) -> Floats:
    return pixels.standardised(pixels.grey(patch, pixels.LOGARITHMIC))
