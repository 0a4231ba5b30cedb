"""KCF: Henriques, Caseiro, Martins and Batista, TPAMI 2015."""

from __future__ import annotations

from dataclasses import dataclass

from cf_tracker.box import Box
from cf_tracker.features.stack import FeatureSettings
from cf_tracker.filters.dual import KernelFilter, KernelSettings
from cf_tracker.locators.locator import FilterLocator, LoopSettings
from cf_tracker.numeric.arrays import Frame
from cf_tracker.scale.filter import SizeSettings
from cf_tracker.trackers.defaults import SCALE_FILTER
from cf_tracker.trackers.presets import presets
from cf_tracker.tracking.settings import TrackSettings


@dataclass(frozen=True)
class KcfSettings(TrackSettings, SizeSettings, KernelSettings, FeatureSettings, LoopSettings):
    """Every setting of `kcf`."""


PRESETS = presets(
    KcfSettings(
        window=2.5,
        window_squareness=0.0,
        min_window=32,
        max_window=112,
        label_sigma=0.1,
        regularisation=1e-4,
        grey_gain=0.0,
        colour_gain=0.0,
        newton_steps=0,
        learning_rate=0.02,
    ),
    min_window=96,
    max_window=144,
    **SCALE_FILTER,
)


def start(frame: Frame, box: Box, settings: KcfSettings) -> FilterLocator:
    return FilterLocator(
        frame,
        box,
        settings,
        lambda sample, label, window: KernelFilter(sample, label, settings, window.grid),
    )
