"""MCCT-H, multi-cue: Wang, Zhou, Tian, Hong, Wang and Li, CVPR 2018."""

from __future__ import annotations

from dataclasses import dataclass

from cf_tracker.box import Box
from cf_tracker.locators.experts import ExpertLocator, ExpertSettings
from cf_tracker.numeric.arrays import Frame
from cf_tracker.scale.filter import SizeSettings
from cf_tracker.trackers.presets import presets
from cf_tracker.tracking.settings import TrackSettings


@dataclass(frozen=True)
class McctHSettings(TrackSettings, SizeSettings, ExpertSettings):
    """Every setting of `mcct-h`."""


PRESETS = presets(
    McctHSettings(
        window=2.5,
        window_squareness=0.5,
        min_window=150,
        max_window=150,
        learning_rate=0.01,
        scale_samples=33,
        scale_step=1.03,
        label_sigma=0.1,
        histogram_weight=0.3,
        regularisation=0.1,
        size_sigma=33**0.5 / 2,
    )
)


def start(frame: Frame, box: Box, settings: McctHSettings) -> ExpertLocator:
    return ExpertLocator(frame, box, settings)
