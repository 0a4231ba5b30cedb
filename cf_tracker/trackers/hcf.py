"""HCF, hierarchical convolutional features: Ma, Huang, Yang and Yang, ICCV 2015."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from cf_tracker.box import Box
from cf_tracker.features.blocks import BlockTransform, bilinear
from cf_tracker.features.deep import network_blocks
from cf_tracker.filters.dual import DualFilter
from cf_tracker.filters.layered import LayeredFilter
from cf_tracker.filters.ridge import RidgeSettings
from cf_tracker.locators.locator import Features, FilterLocator, LoopSettings, ReuseSettings
from cf_tracker.locators.window import Window
from cf_tracker.networks.resnet import BackboneSettings, ResNet, resnet
from cf_tracker.numeric.arrays import Floats, Frame, Patch
from cf_tracker.scale.filter import SizeSettings
from cf_tracker.settings import setting
from cf_tracker.trackers.defaults import SCALE_FILTER
from cf_tracker.trackers.presets import presets
from cf_tracker.tracking.settings import TrackSettings


@dataclass(frozen=True)
class HcfSettings(
    TrackSettings, SizeSettings, BackboneSettings, RidgeSettings, ReuseSettings, LoopSettings
):
    """Every setting of `hcf`."""

    cell = 4
    layer_ratio: float = setting(
        0.5, "Weight of a layer over that of the next deeper one.", within=(0.1, 10)
    )


PRESETS = presets(
    HcfSettings(
        window=2.8,
        window_squareness=0.5,
        stretch=0.5,
        min_window=144,
        max_window=144,
        label_sigma=0.1,
        regularisation=1e-4,
        learning_rate=0.01,
        reuse_within=4.0,
    ),
    learning_rate=0.003,  # coarse layers slide onto a neighbour at the paper's rate
    **SCALE_FILTER,
)


def start(frame: Frame, box: Box, settings: HcfSettings) -> FilterLocator:
    network = load(settings)

    def features(first: Patch, window: Window) -> Features:
        transforms = [
            BlockTransform(block, window.grid, window.cell, bilinear)
            for block in network_blocks(first, network)
        ]
        return lambda patch: [
            transform(block.values)
            for transform, block in zip(transforms, network_blocks(patch, network), strict=True)
        ]

    def solver(sample: Sequence[Floats], label: Floats, window: Window) -> LayeredFilter:
        layers = [DualFilter(spectrum, label, settings, window.grid) for spectrum in sample]
        return LayeredFilter(layers, settings.layer_ratio, window.grid)

    return FilterLocator(frame, box, settings, solver, features)


def load(settings: BackboneSettings) -> ResNet:
    return resnet(settings)
