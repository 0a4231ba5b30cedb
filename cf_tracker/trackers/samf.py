"""SAMF: Li and Zhu, ECCV workshops 2014."""

from __future__ import annotations

from dataclasses import dataclass

from cf_tracker.box import Box
from cf_tracker.features.stack import FeatureSettings
from cf_tracker.filters.dual import KernelFilter, KernelSettings
from cf_tracker.locators.locator import FilterLocator, LoopSettings, PyramidSettings
from cf_tracker.numeric.arrays import Frame
from cf_tracker.trackers.presets import presets
from cf_tracker.tracking.settings import TrackSettings


@dataclass(frozen=True)
class SamfSettings(TrackSettings, KernelSettings, PyramidSettings, FeatureSettings, LoopSettings):
    """Every setting of `samf`."""


PRESETS = presets(
    SamfSettings(
        window=2.5,
        window_squareness=0.0,
        min_window=32,
        max_window=128,
        label_sigma=0.1,
        regularisation=1e-4,
        learning_rate=0.01,
        pyramid_levels=7,
        pyramid_step=1.005,
    ),
    min_window=96,
)


def start(frame: Frame, box: Box, settings: SamfSettings) -> FilterLocator:
    return FilterLocator(
        frame,
        box,
        settings,
        lambda sample, label, window: KernelFilter(sample, label, settings, window.grid),
    )
