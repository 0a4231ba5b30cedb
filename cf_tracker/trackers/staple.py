"""Staple: Bertinetto, Valmadre, Golodetz, Miksik and Torr, CVPR 2016."""

from __future__ import annotations

import math
from dataclasses import dataclass

from cf_tracker.box import Box
from cf_tracker.features.stack import FeatureSettings
from cf_tracker.filters.ridge import RidgeFilter, RidgeSettings
from cf_tracker.locators.colours import ColourSettings
from cf_tracker.locators.locator import FilterLocator, LoopSettings
from cf_tracker.numeric.arrays import Frame
from cf_tracker.scale.filter import SizeSettings
from cf_tracker.trackers.presets import presets
from cf_tracker.tracking.settings import TrackSettings

_WIDEST = 8.0


@dataclass(frozen=True)
class StapleSettings(
    TrackSettings, RidgeSettings, ColourSettings, SizeSettings, FeatureSettings, LoopSettings
):
    """Every setting of `staple`."""


PRESETS = presets(
    StapleSettings(
        window=2.0,
        window_squareness=0.5,
        min_window=150,
        max_window=150,
        learning_rate=0.01,
        scale_samples=33,
        texture=False,
        colour_gain=0.0,
        regularisation=1.0,
        histogram_weight=0.3,
    )
)


def start(frame: Frame, box: Box, settings: StapleSettings) -> FilterLocator:
    # The margin is a multiple of (w + h) / 2, which gives an oblong box a larger window.
    margin = (settings.window - 1) * (box.w + box.h) / 2
    window = math.sqrt((box.w + margin) * (box.h + margin)) / box.side
    settings = settings.changed(window=min(window, _WIDEST))
    return FilterLocator(
        frame, box, settings, lambda sample, label, _: RidgeFilter(sample, label, settings)
    )
