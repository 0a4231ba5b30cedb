"""Follows a target with the Siamese network alone."""

from __future__ import annotations

import copy
import functools
from dataclasses import dataclass

import numpy as np

from cf_tracker.box import Box
from cf_tracker.locators.interface import Network, Sighting
from cf_tracker.networks.nano import FULL_CELLS, NanoTrack, Scan, padded_side
from cf_tracker.numeric.arrays import Floats, Frame
from cf_tracker.settings import Settings, setting


@dataclass(frozen=True)
class SiameseSettings(Settings):
    """How the network's answer becomes a box."""

    model_dir: str = setting(
        "", "Folder that holds `nanotrackv2/`; if empty, where `cf-tracker models fetch` puts it."
    )
    shape_penalty: float = setting(
        0.15, "Distrust of a box whose size or aspect differs from the last.", within=(0, 2)
    )
    centre_weight: float = setting(
        0.49, "Preference for places near the last one, against the score.", within=(0, 0.95)
    )
    resize_rate: float = setting(
        0.385, "Share of the way to the network's size that the box goes.", within=(0, 1)
    )


class Template:
    """The network with one target's first view."""

    def __init__(self, network: NanoTrack, frame: Frame, box: Box) -> None:
        self._network, self._template = network, network.template(frame, box)
        self.features = network.features

    def scan(self, frame: Frame, around: Box) -> Scan:
        return self._network.scan(frame, self._template, around)


def best_cell(scan: Scan, settings: SiameseSettings, cell: int | None = None) -> tuple[int, float]:
    """The likeliest cell, or the given one; and its chance less the penalty for a new shape."""
    box = scan.around
    widths, heights = scan.edges[2:] - scan.edges[:2]
    growth = padded_side(widths, heights) / padded_side(box.w, box.h)
    change = np.exp(abs(np.log(growth)) + abs(np.log(widths / heights * (box.h / box.w))))
    merit = np.exp(settings.shape_penalty * (1 - change)) * _chances(scan)
    weight = settings.centre_weight
    if cell is None:
        cell = int(((1 - weight) * merit + weight * _centrality(len(merit))).argmax())
    return cell, float(merit[cell])


def toward(box: Box, wanted: Box, share: float) -> Box:
    """`box` with its sides that share of the way to `wanted`'s."""
    return box.scaled(1 + share * (wanted.w / box.w - 1), 1 + share * (wanted.h / box.h - 1))


class SiameseLocator:
    """Compares each frame with the first; it learns nothing."""

    angle = 0.0

    def __init__(self, settings: SiameseSettings, template: Template) -> None:
        self._settings, self._template = settings, template

    @property
    def network(self) -> Network:
        return self

    def features(self, frame: Frame, box: Box) -> Floats:
        return self._template.features(frame, box)

    def proposals(self, frame: Frame, around: Box) -> list[Sighting]:
        return [self.look(frame, around)]

    def look(self, frame: Frame, around: Box) -> Sighting:
        scan = self._template.scan(frame, around)
        cell, merit = best_cell(scan, self._settings)
        drawn, chances = scan.box(cell), _chances(scan)
        elsewhere = np.hypot(*(scan.places - scan.places[:, cell, None])) > drawn.side
        clutter = float(np.sqrt(np.square(chances[elsewhere]).sum() / len(chances)))
        box = Box.from_centre(*drawn.centre, around.w, around.h)
        log_odds = float(scan.log_odds[cell])
        return Sighting(box, float(chances[cell]), clutter + _FLOOR, merit, drawn, (0, 0), log_odds)

    follow = look

    def second_opinion(self, sighting: Sighting) -> tuple[float, float]:
        return sighting.peak, sighting.clutter

    def rescaled(self, frame: Frame, box: Box) -> Box:
        return self.adopt(frame, self.look(frame, box), 1.0, 1.0)

    def adopt(self, frame: Frame, sighting: Sighting, pace: float, resizing: float) -> Box:
        share = self._settings.resize_rate * sighting.score * resizing
        return toward(sighting.box, sighting.sample, share).kept_in(frame.shape[1], frame.shape[0])

    def fork(self) -> SiameseLocator:
        return copy.copy(self)


_FLOOR = 0.08
"""Added to the clutter. The scores saturate, so their ratio would dwarf any filter's."""


def _chances(scan: Scan) -> Floats:
    return (0.5 + 0.5 * np.tanh(scan.log_odds / 2)).astype(np.float32)


@functools.cache
def _centrality(cells: int) -> Floats:
    """The published Hann window over a full crop, or its middle."""
    side = round(cells**0.5)
    taper = np.hanning(FULL_CELLS + 1)[(FULL_CELLS - side) // 2 :][:side]
    return np.outer(taper, taper).ravel().astype(np.float32)
