"""A pretrained network's feature maps."""

from __future__ import annotations

from cf_tracker.features.blocks import Block
from cf_tracker.features.hog import MARGIN
from cf_tracker.imaging.sampling import unpacked
from cf_tracker.networks.resnet import STRIDES, ResNet
from cf_tracker.numeric.arrays import Patch


def network_blocks(patch: Patch, network: ResNet) -> list[Block]:
    """One for each stage, the shallowest first."""
    stages = network(unpacked(patch)[MARGIN:-MARGIN, MARGIN:-MARGIN])
    return [Block(values, stride, 0.5) for values, stride in zip(stages, STRIDES, strict=True)]
