"""NanoTrack v2 alone: Honglin Chu, after SiamBAN and LightTrack."""

from __future__ import annotations

from dataclasses import dataclass

from cf_tracker.box import Box
from cf_tracker.locators.siamese import SiameseLocator, SiameseSettings, Template
from cf_tracker.networks.nano import FULL_CELLS, NanoTrack, nano_track
from cf_tracker.numeric.arrays import Frame
from cf_tracker.tracking.settings import TrackSettings


@dataclass(frozen=True)
class NetworkSettings(TrackSettings, SiameseSettings):
    """Every setting of `siamese`."""


PRESETS = {"default": NetworkSettings(recover=True), "paper": NetworkSettings()}


def load(settings: NetworkSettings) -> NanoTrack:
    return nano_track(settings.model_dir, FULL_CELLS)


def start(frame: Frame, box: Box, settings: NetworkSettings) -> SiameseLocator:
    return SiameseLocator(settings, Template(load(settings), frame, box))
