"""fDSST: Danelljan, Häger, Khan and Felsberg, TPAMI 2017."""

from __future__ import annotations

from dataclasses import dataclass

from cf_tracker.box import Box
from cf_tracker.features.stack import FeatureStack, StackSettings
from cf_tracker.filters.compressed import CompressedFilter, Compression
from cf_tracker.filters.ridge import RidgeFilter, RidgeSettings
from cf_tracker.locators.locator import FilterLocator, LoopSettings
from cf_tracker.locators.window import Window
from cf_tracker.numeric.arrays import Floats, Frame
from cf_tracker.scale.filter import SizeSettings
from cf_tracker.trackers.presets import FAST_SCALE_FILTER, presets
from cf_tracker.tracking.settings import TrackSettings


@dataclass(frozen=True)
class FdsstSettings(TrackSettings, RidgeSettings, SizeSettings, StackSettings, LoopSettings):
    """Every setting of `fdsst`."""


PRESETS = presets(
    FdsstSettings(
        **FAST_SCALE_FILTER,
        size_subdivisions=2,
        window=3.0,
        window_squareness=0.0,
        min_window=32,
        max_window=160,
        colour_gain=0.0,
    ),
    min_window=96,
)


def start(frame: Frame, box: Box, settings: FdsstSettings) -> FilterLocator:
    def solver(sample: Floats, label: Floats, window: Window) -> CompressedFilter:
        return CompressedFilter(
            sample,
            window.grid,
            settings.learning_rate,
            Compression(components=18),
            lambda small: RidgeFilter(small, label, settings),
        )

    return FilterLocator(
        frame, box, settings, solver, lambda first, _: FeatureStack(first, settings)
    )
