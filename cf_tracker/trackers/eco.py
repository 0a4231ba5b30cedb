"""ECO with deep features: Danelljan, Bhat, Khan and Felsberg, CVPR 2017."""

from __future__ import annotations

from dataclasses import dataclass

from cf_tracker.box import Box
from cf_tracker.features.blocks import Block, gradient_block
from cf_tracker.features.deep import network_blocks
from cf_tracker.locators.locator import FilterLocator, ReuseSettings
from cf_tracker.locators.operator import OperatorSettings, operator_locator
from cf_tracker.networks.resnet import BackboneSettings, ResNet, resnet
from cf_tracker.numeric.arrays import Frame, Patch
from cf_tracker.scale.filter import SizeSettings
from cf_tracker.trackers.presets import FAST_SCALE_FILTER, presets
from cf_tracker.tracking.settings import TrackSettings


@dataclass(frozen=True)
class EcoSettings(TrackSettings, BackboneSettings, ReuseSettings, SizeSettings, OperatorSettings):
    """Every setting of `eco`."""

    cell = 4


PRESETS = presets(
    EcoSettings(
        **FAST_SCALE_FILTER,
        size_subdivisions=8,
        reuse_within=4.0,
        centre_penalty=1e-4,
        edge_penalty=1e-2,
        window=4.0,
        min_window=160,
        max_window=160,
        label_sigma=1 / 12,
        sample_weight=0.01,
        projection_steps=5,
    )
)


def start(frame: Frame, box: Box, settings: EcoSettings) -> FilterLocator:
    network = load(settings)

    def describe(patch: Patch) -> list[Block]:
        shallow, _, deep = network_blocks(patch, network)
        return [gradient_block(patch, settings.cell, settings.gradient_noise), shallow, deep]

    return operator_locator(frame, box, settings, describe, channels=(10, 16, 64))


def load(settings: BackboneSettings) -> ResNet:
    return resnet(settings)
