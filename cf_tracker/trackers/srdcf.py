"""SRDCF, spatially regularised: Danelljan, Häger, Khan and Felsberg, ICCV 2015."""

from __future__ import annotations

from dataclasses import dataclass

from cf_tracker.box import Box
from cf_tracker.features.stack import FeatureSettings
from cf_tracker.filters.gauss_seidel import SweepSettings, SweptFilter
from cf_tracker.locators.locator import FilterLocator, LoopSettings, PyramidSettings
from cf_tracker.numeric.arrays import Frame
from cf_tracker.trackers.presets import presets
from cf_tracker.tracking.settings import TrackSettings


@dataclass(frozen=True)
class SrdcfSettings(TrackSettings, SweepSettings, PyramidSettings, FeatureSettings, LoopSettings):
    """Every setting of `srdcf`."""


PRESETS = presets(
    SrdcfSettings(
        window=4.0, min_window=140, max_window=140, grey_gain=0.0, colour_gain=0.0, pyramid_levels=7
    ),
    lose_below=0.8,  # it stays sure of a neighbour for longer than the others
)


def start(frame: Frame, box: Box, settings: SrdcfSettings) -> FilterLocator:
    return FilterLocator(
        frame,
        box,
        settings,
        lambda sample, label, window: SweptFilter(
            sample, label, settings, window.grid, window.target
        ),
    )
