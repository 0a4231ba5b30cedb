"""Default STRCF, with NanoTrack v2 to draw its box and to vouch for it."""

from __future__ import annotations

from dataclasses import asdict, dataclass

from cf_tracker.box import Box
from cf_tracker.locators.hybrid import CELLS, HybridLocator, HybridSettings
from cf_tracker.locators.siamese import Template
from cf_tracker.networks.nano import NanoTrack, nano_track
from cf_tracker.numeric.arrays import Frame
from cf_tracker.trackers import strcf


@dataclass(frozen=True)
class CombinedSettings(HybridSettings, strcf.StrcfSettings):
    """Every setting of `hybrid`."""


_DEFAULT = CombinedSettings(**asdict(strcf.PRESETS["default"])).changed(
    aspect_samples=0,
    temporal_weight=5.5,
    resize_rate=0.75,
    centre_weight=0.4,
    shape_penalty=0.07,
    histogram_weight=0.45,
    size_anchor=0.4,
)
PRESETS = {"default": _DEFAULT, "paper": _DEFAULT.changed(recover=False)}


def load(settings: CombinedSettings) -> NanoTrack:
    return nano_track(settings.model_dir, CELLS)


def start(frame: Frame, box: Box, settings: CombinedSettings) -> HybridLocator:
    network = Template(load(settings), frame, box)
    return HybridLocator(frame, box, settings, network, strcf.start(frame, box, settings))
