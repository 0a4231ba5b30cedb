"""CSK: Henriques, Caseiro, Martins and Batista, ECCV 2012."""

from __future__ import annotations

from dataclasses import dataclass

from cf_tracker.box import Box
from cf_tracker.features import pixels
from cf_tracker.filters.dual import KernelFilter, KernelSettings
from cf_tracker.locators.locator import FilterLocator, LoopSettings, transformed
from cf_tracker.numeric.arrays import Frame
from cf_tracker.scale.filter import SizeSettings
from cf_tracker.trackers.defaults import SCALE_FILTER
from cf_tracker.trackers.presets import presets
from cf_tracker.tracking.settings import TrackSettings


@dataclass(frozen=True)
class CskSettings(TrackSettings, SizeSettings, KernelSettings, LoopSettings):
    """Every setting of `csk`."""


PRESETS = presets(
    CskSettings(
        window=2.0,
        window_squareness=0.0,
        min_window=32,
        max_window=96,
        newton_steps=0,
        learning_rate=0.075,
        kernel_sigma=0.2,
    ),
    learning_rate=0.006,  # raw pixels slide off a turning target at the paper's rate
    **SCALE_FILTER,
)


def start(frame: Frame, box: Box, settings: CskSettings) -> FilterLocator:
    return FilterLocator(
        frame,
        box,
        settings,
        lambda sample, label, window: KernelFilter(sample, label, settings, window.grid),
        transformed(lambda patch: pixels.grey(patch, pixels.LINEAR)),
    )
