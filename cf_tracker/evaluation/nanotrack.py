"""NanoTrack v2 in ONNX Runtime, with its author's crops and box updates, as a peer."""

from __future__ import annotations

from pathlib import Path

import cv2

from cf_tracker.box import Box
from cf_tracker.locators.siamese import SiameseSettings, best_cell, toward
from cf_tracker.networks.nano import FULL_CELLS, NanoTrack
from cf_tracker.numeric.arrays import Array, Frame

_LEAST_SIDE = 10.0


class _PaddedNanoTrack(NanoTrack):
    """Crops are whole pixels, and what lies outside the image has its first frame's mean colour."""

    colour: tuple[float, ...] = (0.0, 0.0, 0.0)

    def crop(self, frame: Frame, region: Box, pixels: int) -> Array:
        side = max(round(region.w), 1)
        left, top = (round(middle - side / 2) for middle in region.centre)
        part: Array = frame[max(top, 0) : top + side, max(left, 0) : left + side]
        before = max(-top, 0), max(-left, 0)
        after = [side - gap - length for gap, length in zip(before, part.shape, strict=False)]
        if any(before) or any(after):
            borders = before[0], after[0], before[1], after[1]
            part = cv2.copyMakeBorder(part, *borders, cv2.BORDER_CONSTANT, value=self.colour)
        return cv2.resize(part, (pixels, pixels))


class BareNanoTrack:
    def __init__(self, models: Path | None) -> None:
        self._network = _PaddedNanoTrack(str(models or ""), FULL_CELLS)
        self._settings = SiameseSettings()

    def start(self, frame: Frame, box: Box) -> None:
        self._network.colour = tuple(cv2.mean(frame))
        self._box, self._template = box, self._network.template(frame, box)

    def step(self, frame: Frame) -> tuple[Box, float]:
        """The next box, and the network's log-odds for it."""
        scan = self._network.scan(frame, self._template, self._box)
        cell, merit = best_cell(scan, self._settings)
        drawn, (height, width) = scan.box(cell), frame.shape[:2]
        *_, w, h = toward(self._box, drawn, self._settings.resize_rate * merit)
        w, h = max(min(w, width), _LEAST_SIDE), max(min(h, height), _LEAST_SIDE)
        self._box = Box.from_centre(*drawn.centre, w, h).kept_in(width, height)
        return self._box, float(scan.log_odds[cell])
