"""LDES: Li, Zhu, Hoi, Song, Wang and Liu, AAAI 2019."""

from __future__ import annotations

from dataclasses import dataclass

from cf_tracker.box import Box
from cf_tracker.features.stack import FeatureSettings
from cf_tracker.filters.dual import DualFilter
from cf_tracker.filters.ridge import RidgeSettings
from cf_tracker.locators.colours import ColourSettings
from cf_tracker.locators.turning import TurningLocator, TurningSettings
from cf_tracker.numeric.arrays import Frame
from cf_tracker.trackers.presets import presets
from cf_tracker.tracking.settings import TrackSettings


@dataclass(frozen=True)
class LdesSettings(TrackSettings, RidgeSettings, ColourSettings, FeatureSettings, TurningSettings):
    """Every setting of `ldes`."""


PRESETS = presets(
    LdesSettings(
        window=2.5,
        window_squareness=0.5,
        min_window=128,
        max_window=128,
        label_sigma=0.1,
        regularisation=1e-4,
        learning_rate=0.01,
        histogram_weight=0.4,
        histogram_rate=0.01,
    ),
)


def start(frame: Frame, box: Box, settings: LdesSettings) -> TurningLocator:
    return TurningLocator(
        frame,
        box,
        settings,
        lambda sample, label, window: DualFilter(sample, label, settings, window.grid),
    )
