"""ECO with hand-crafted features: Danelljan, Bhat, Khan and Felsberg, CVPR 2017."""

from __future__ import annotations

from dataclasses import dataclass

from cf_tracker.box import Box
from cf_tracker.features import pixels
from cf_tracker.features.blocks import Block, gradient_block
from cf_tracker.locators.locator import FilterLocator, ReuseSettings
from cf_tracker.locators.operator import OperatorSettings, operator_locator
from cf_tracker.numeric.arrays import Frame, Patch
from cf_tracker.scale.filter import SizeSettings
from cf_tracker.trackers.presets import FAST_SCALE_FILTER, presets
from cf_tracker.tracking.settings import TrackSettings

_GRADIENT_CELL = 6


@dataclass(frozen=True)
class EcoHcSettings(TrackSettings, ReuseSettings, SizeSettings, OperatorSettings):
    """Every setting of `eco-hc`."""

    cell = 4


PRESETS = presets(
    EcoHcSettings(
        **FAST_SCALE_FILTER,
        size_subdivisions=8,
        reuse_within=4.0,
        centre_penalty=1e-4,
        edge_penalty=1e-2,
        window=4.0,
    )
)


def start(frame: Frame, box: Box, settings: EcoHcSettings) -> FilterLocator:
    def describe(patch: Patch) -> list[Block]:
        names = pixels.named_colours(patch, settings.cell)
        names[:, :, 0] = 0  # grey is not among the paper's features
        gradients = gradient_block(patch, _GRADIENT_CELL, settings.gradient_noise)
        return [gradients, Block(names, settings.cell, settings.cell / 2)]

    return operator_locator(frame, box, settings, describe, channels=(10, 3))
