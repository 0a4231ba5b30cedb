"""DSST: Danelljan, Häger, Khan and Felsberg, BMVC 2014."""

from __future__ import annotations

from dataclasses import dataclass

from cf_tracker.box import Box
from cf_tracker.filters.ridge import RidgeFilter, RidgeSettings
from cf_tracker.numeric.arrays import Frame
from cf_tracker.recovery.supervisor import SupervisorSettings
from cf_tracker.short_term.locator import FilterLocator, LocatorSettings


@dataclass(frozen=True)
class DsstSettings(SupervisorSettings, RidgeSettings, LocatorSettings):
    """Every setting of `dsst`."""


PRESETS = {
    "default": DsstSettings(
        window=3.0, window_squareness=0.7, min_window=96, max_window=112, channels=16,
        pool_colour=True, smooth_above=3.0, histogram_weight=0.3, reuse_within=0.3,
        scale_samples=9, scale_step=1.05, size_sigma=0.8, size_subdivisions=16, size_reuse=True,
        size_upsample=True,
    ),
    "paper": DsstSettings(
        cell=1,
        texture=False,
        colour_gain=0.0,
        window=2.0,
        window_squareness=0.0,
        min_window=8,
        max_window=512,
        newton_steps=0,
        scale_samples=33,
    ),
}


def start(frame: Frame, box: Box, settings: DsstSettings) -> FilterLocator:
    return FilterLocator(
        frame, box, settings, lambda sample, label, _: RidgeFilter(sample, label, settings)
    )
