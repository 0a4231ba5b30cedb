"""CN, adaptive colour attributes: Danelljan, Khan, Felsberg and van de Weijer, CVPR 2014."""

from __future__ import annotations

from dataclasses import dataclass

from cf_tracker.box import Box
from cf_tracker.features import pixels
from cf_tracker.filters.compressed import CompressedFilter, Compression
from cf_tracker.filters.dual import KernelFilter, KernelSettings
from cf_tracker.locators.locator import FilterLocator, LoopSettings
from cf_tracker.locators.window import Window
from cf_tracker.numeric.arrays import Floats, Frame, Patch
from cf_tracker.scale.filter import SizeSettings
from cf_tracker.trackers.defaults import SCALE_FILTER
from cf_tracker.trackers.presets import presets
from cf_tracker.tracking.settings import TrackSettings

_GREY_AND_TWO_COLOURS = Compression(components=2, kept=1, about_mean=True, renewal=0.15)


@dataclass(frozen=True)
class CnSettings(TrackSettings, SizeSettings, KernelSettings, LoopSettings):
    """Every setting of `cn`."""


PRESETS = presets(
    CnSettings(
        window=2.0,
        window_squareness=0.0,
        min_window=32,
        max_window=64,
        newton_steps=0,
        learning_rate=0.075,
        kernel_sigma=0.2,
    ),
    learning_rate=0.006,  # raw pixels slide off a turning target at the paper's rate
    **SCALE_FILTER,
)


def start(frame: Frame, box: Box, settings: CnSettings) -> FilterLocator:
    def solver(sample: Floats, label: Floats, window: Window) -> CompressedFilter:
        return CompressedFilter(
            sample,
            window.grid,
            settings.learning_rate,
            _GREY_AND_TWO_COLOURS,
            lambda small: KernelFilter(small, label, settings, window.grid, weighted=True),
        )

    return FilterLocator(frame, box, settings, solver, lambda *_: _describe)


def _describe(patch: Patch) -> Floats:
    return pixels.named_colours(patch, 1)
