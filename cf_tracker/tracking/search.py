"""Proposes places where an unseen target may be, a tile of bounded size at a time."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from cf_tracker.box import Box
from cf_tracker.features.histogram import box_means
from cf_tracker.numeric.arrays import Floats, Frame
from cf_tracker.numeric.jit import kernel
from cf_tracker.numeric.lanes import LANES, load, splat, store
from cf_tracker.tracking.appearance import CELLS, Appearance, described

_TILE = 72
"""Cells each way, at most, or as many in another shape."""
_SIZES, _LATER_SIZES = (1.0, 0.72, 1.0, 1.4), (1.0, 0.72, 1.0, 1.4, 1.0, 1.9)
"""Of the last trusted size, tried in turn; the second after `_LATER` seconds unseen."""
_LATER = 1.0
_NEAR = 4.0
_WIDENING = 12.0
"""Box sides searched at first, and more for each second unseen."""
_COLOUR_WEIGHT = 0.7
_MIN_SCORE = 0.3
_PEAKS = 2
_CROP_STRIDE = 2.6
"""Box sides."""


class _Tile(NamedTuple):
    region: Box
    rows: int
    columns: int


class Search:
    """One in three tiles is where the target is expected; the others sweep outward from there."""

    def __init__(self, appearance: Appearance) -> None:
        self._appearance = appearance
        self._turn = self._sweeps = 0
        self._sweep: Iterator[_Tile] = iter(())

    def proposals(
        self, frame: Frame, places: Sequence[Box], unseen: float, tiles: int, peaks: int = _PEAKS
    ) -> list[Box]:
        """The likeliest boxes in the next tiles, best first. `places` have the target's size."""
        scored = []
        for _ in range(tiles):
            scored += self._scan(frame, self._next_tile(frame, places, unseen), peaks)
        return [box for score, box in sorted(scored, reverse=True) if score > _MIN_SCORE]

    def _next_tile(self, frame: Frame, places: Sequence[Box], unseen: float) -> _Tile:
        self._turn += 1
        visit, sweeping = divmod(self._turn, 3)
        sizes = _LATER_SIZES if unseen > _LATER else _SIZES
        if not sweeping:
            size = sizes[visit // len(places) % len(sizes)]
            return next(_tiles(frame, places[visit % len(places)].scaled(size, size), _NEAR))
        tile = next(self._sweep, None)
        if tile is None:
            size, self._sweeps = sizes[self._sweeps % len(sizes)], self._sweeps + 1
            self._sweep = _tiles(frame, places[0].scaled(size, size), _NEAR + _WIDENING * unseen)
            tile = next(self._sweep)
        return tile

    def _scan(self, frame: Frame, tile: _Tile, peaks: int) -> list[tuple[float, Box]]:
        planes, colours = described(frame, *tile)
        scores = _match(planes, self._appearance.template, tile.rows, tile.columns)
        sums = self._appearance.histogram.sums(colours)
        for side, sign in ((CELLS - 1, 1), (CELLS * 5 / 3, -1)):
            corner = (CELLS - side) / 2
            means = box_means(sums, corner, corner, side, side, 1.0, *scores.shape)
            scores += sign * _COLOUR_WEIGHT * means
        left, top = tile.region[:2]
        width, height = tile.region.w / tile.columns, tile.region.h / tile.rows
        found, half = [], CELLS // 2
        for _ in range(peaks):
            y, x = divmod(int(scores.argmax()), scores.shape[1])
            box = Box(left + x * width, top + y * height, CELLS * width, CELLS * height)
            found.append((float(scores[y, x]), box))
            scores[max(y - half, 0) : y + half + 1, max(x - half, 0) : x + half + 1] = -np.inf
        return found


def crops() -> Iterator[tuple[int, float, float, float]]:
    """Where a network looks, in turn: the index of a place, sides right and down of it, and a size.

    Every other crop is on a place, and the rest go round it.
    """
    ring = [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, -1), (1, -1), (-1, 1)]
    sizes = itertools.cycle(_LATER_SIZES[:-1])
    for turn, (right, down) in enumerate(itertools.cycle(ring)):
        yield turn, 0.0, 0.0, next(sizes)
        yield turn // len(ring), _CROP_STRIDE * right, _CROP_STRIDE * down, 1.0


def _tiles(frame: Frame, box: Box, reach: float) -> Iterator[_Tile]:
    """Overlapping tiles of the frame within `reach` sides of `box`, the nearest first."""
    height, width = frame.shape[:2]
    margin = 2 * reach * box.side
    wanted = Box.from_centre(*box.centre, box.w + margin, box.h + margin)
    area = wanted.intersection(Box(-box.w / 4, -box.h / 4, width + box.w / 2, height + box.h / 2))
    cell = np.array(box[2:]) / CELLS
    places_x, places_y = np.maximum(np.ceil(area[2:] / cell) - CELLS, 1)
    count_x = math.ceil(places_x / (_TILE - CELLS))
    stride_x = math.ceil(places_x / count_x)
    count_y = math.ceil(places_y / (_TILE * _TILE // (stride_x + CELLS) - CELLS))
    stride_y = math.ceil(places_y / count_y)
    shape = np.array([stride_x, stride_y]) + CELLS
    corners = area[:2] + np.mgrid[:count_x, :count_y].reshape(2, -1).T * (shape - CELLS) * cell
    distances = np.square(corners + shape * cell / 2 - box.centre).sum(axis=1)
    for index in distances.argsort(kind="stable"):
        region = Box(*corners[index].tolist(), *(shape * cell).tolist())
        yield _Tile(region, stride_y + CELLS, stride_x + CELLS)


@kernel("f4[:, ::1](f4[:, ::1], f4[:, ::1], i8, i8)")
def _match(planes: Floats, template: Floats, rows: int, columns: int) -> Floats:
    """Normalised correlation with the template, both less the tile's mean features."""
    channels, cells = planes.shape
    block = 4 * LANES
    # One channel at a time stays in the fastest cache; the padding is read and never used.
    centred = np.zeros(cells + block + CELLS, np.float32)
    products, energy = np.zeros(cells + block, np.float32), np.zeros(cells, np.float32)
    norm = np.float32(1e-6)
    for channel in range(channels):
        mean = np.float32(0)
        for i in range(cells):
            mean += planes[channel, i]
        mean /= np.float32(cells)
        for i in range(cells):
            centred[i] = planes[channel, i] - mean
            energy[i] += centred[i] * centred[i]
        weights = template[channel] - mean
        for i in range(CELLS * CELLS):
            norm += weights[i] * weights[i]
        for start in range(0, (rows - CELLS + 1) * columns, 4 * LANES):
            a = b = c = d = splat(0.0)
            for y in range(CELLS):
                for x in range(CELLS):
                    at, weight = start + y * columns + x, splat(weights[y * CELLS + x])
                    a, b = a + weight * load(centred, at), b + weight * load(centred, at + LANES)
                    c = c + weight * load(centred, at + 2 * LANES)
                    d = d + weight * load(centred, at + 3 * LANES)
            for part, total in enumerate((a, b, c, d)):
                store(products, start + part * LANES, load(products, start + part * LANES) + total)
    out = np.empty((rows - CELLS + 1, columns - CELLS + 1), np.float32)
    for row in range(out.shape[0]):
        strip = np.zeros(columns, np.float32)
        for y in range(CELLS):
            line = energy[(row + y) * columns :]
            for column in range(columns):
                strip[column] += line[column]
        line = products[row * columns :]
        for column in range(out.shape[1]):
            local = np.float32(1e-3)
            for x in range(CELLS):
                local += strip[column + x]
            out[row, column] = line[column] / np.sqrt(local * norm)
    return out
