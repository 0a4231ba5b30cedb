"""Adaptive part filters, after Liu, Wang and Yang, CVPR 2015."""

from __future__ import annotations

from dataclasses import dataclass

from cf_tracker.box import Box
from cf_tracker.locators.parts import PartSettings, PartsLocator
from cf_tracker.numeric.arrays import Frame
from cf_tracker.trackers import kcf
from cf_tracker.trackers.presets import presets


@dataclass(frozen=True)
class PartsSettings(PartSettings, kcf.KcfSettings):
    """Every setting of `parts`."""


PRESETS = presets(
    PartsSettings(
        window=3.0,
        window_squareness=0.5,
        min_window=96,
        max_window=96,
        label_sigma=0.1,
        regularisation=1e-4,
        grey_gain=0.0,
        colour_gain=0.0,
        learning_rate=0.02,
    )
)


def start(frame: Frame, box: Box, settings: PartsSettings) -> PartsLocator:
    return PartsLocator(frame, box, settings, lambda frame, part: kcf.start(frame, part, settings))
