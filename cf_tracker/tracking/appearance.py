"""What the target looks like, now and in the past, apart from any filter."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from cf_tracker.box import Box
from cf_tracker.features import colour_names, hog
from cf_tracker.features.histogram import ColourHistogram, box_means, vote
from cf_tracker.imaging.sampling import halved, sample
from cf_tracker.numeric.arrays import Floats, Frame, Patch
from cf_tracker.numeric.jit import kernel
from cf_tracker.numeric.matrix import blend
from cf_tracker.tracking import thumbnail
from cf_tracker.tracking.motion import share
from cf_tracker.tracking.surroundings import BOX, SIDE, context

CELLS = 6
"""Across a view, each way."""
_CELL = 4
_CHANNELS = hog.CHANNELS + 1 + colour_names.CHANNELS
_ORIENTATIONS = 27
_GREY = hog.CHANNELS
_CORE = BOX.scaled(2 / 3, 2 / 3)
_PALETTE_BITS = 3

_KEYFRAMES = 12
_KEYFRAME_INTERVAL = 1.0
_RECENT_MEMORY, _HISTOGRAM_MEMORY, _PALETTE_MEMORY = 1.0, 3.0, 15.0
"""Seconds."""

_taper = np.hanning(CELLS + 2)[1:-1] ** 0.7
_WEIGHTS = np.tile(np.outer(_taper, _taper).ravel() / _taper.mean() ** 2, _CHANNELS).astype("f4")
"""Favours a view's middle, where the background is least; the mean is one."""


def described(frame: Frame, region: Box, rows: int, columns: int) -> tuple[Floats, Patch]:
    """(channels, cells) fHOG, grey and colour names of a region, and each cell's colour."""
    patch = sample(frame, region, columns * _CELL, rows * _CELL, hog.MARGIN)
    planes = np.empty((_CHANNELS, rows * columns), np.float32)
    hog.describe(patch, 1, _CELL, 1.0, planes)
    colours = halved(halved(patch, hog.MARGIN), 0)
    colour_names.describe(colours, 0, 1, colour_names.table(), planes[_GREY:])
    return planes, colours


def palette(around: Patch) -> Floats:
    """The shares of some coarse colours in the box of a context patch, at the even indices."""
    counts = np.zeros((1 << 3 * _PALETTE_BITS, 2), np.float32)
    vote(around, *BOX, 0.0, 1.0, _PALETTE_BITS, counts)
    return counts.ravel()


class View(NamedTuple):
    """One box, at a fixed resolution."""

    planes: Floats
    context: Patch
    palette: Floats
    thumbnail: Floats

    @classmethod
    def of(cls, frame: Frame, box: Box) -> View:
        around = context(frame, box)
        planes = described(frame, box, CELLS, CELLS)[0]
        return cls(planes, around, palette(around), thumbnail.thumbnail(around))


class Likeness(NamedTuple):
    """How much a view looks like the target; each is about 1 at best."""

    shape: float
    """Correlation of its gradients with the last second's."""
    old_shape: float
    """The same with the best earlier keyframe's."""
    lopsidedness: float
    """How much worse one half fits that keyframe than the other half does; 0 at best."""
    palette: float
    """Bhattacharyya coefficient of its colours and the long-term ones."""
    contrast: float
    """The mean chance that a pixel of its middle is the target's, less its surroundings'."""
    picture: float
    """Correlation of its pixels with the last second's."""
    roughness_change: float
    brightness_change: float
    """Both are absolute differences of logarithms from the last second's; 0 at best."""


class Appearance:
    """The recent mean view, keyframes back to the first view, and colour statistics."""

    def __init__(self, view: View) -> None:
        self.histogram = ColourHistogram(view.context, BOX, bits=4)
        self._views = np.stack([view.planes, view.planes])
        """The recent mean, then the keyframes in order."""
        self._palette, self._thumbnail = view.palette.copy(), view.thumbnail.copy()
        self._age, self._since_keyframe = 1.0, 0.0

    @property
    def template(self) -> Floats:
        recent: Floats = self._views[0]
        return recent

    def likeness(self, view: View) -> Likeness:
        sums = self.histogram.sums(view.context)
        fill = box_means(sums, *_CORE, 1.0, 1, 1).item()
        inside = box_means(sums, *BOX, 1.0, 1, 1).item() * BOX.area
        outside = (sums.item(-1) - inside) / (SIDE * SIDE - BOX.area)
        return Likeness(
            *_compare(self._views, view.planes, _WEIGHTS),
            self.palette_match(view.palette),
            fill - outside,
            *thumbnail.compare(self._thumbnail, view.thumbnail),
        )

    def palette_match(self, shares: Floats) -> float:
        return _bhattacharyya(self._palette, shares)

    def learn(self, view: View, elapsed: float, sure: bool) -> None:
        rate = share(elapsed, _RECENT_MEMORY)
        blend(self._views[0].ravel(), view.planes.ravel(), rate)
        blend(self._thumbnail, view.thumbnail, rate)
        self.histogram.learn(view.context, BOX, share(elapsed, _HISTOGRAM_MEMORY))
        self._age = min(self._age + elapsed, _PALETTE_MEMORY)
        blend(self._palette, view.palette, share(elapsed, self._age))
        self._since_keyframe += elapsed
        if sure and self._since_keyframe > _KEYFRAME_INTERVAL:
            self._since_keyframe = 0.0
            views = self._views
            if len(views) > _KEYFRAMES:  # drop the one that adds least to its predecessor
                novelty = np.square(np.diff(views[1:], axis=0)).sum(axis=(1, 2))
                views = np.delete(views, 2 + novelty.argmin(), axis=0)
            self._views = np.concatenate([views, views[:1]])


@kernel("f8(f4[::1], f4[::1])")
def _bhattacharyya(first: Floats, second: Floats) -> float:
    total = np.float32(0)
    for i in range(first.size // 2):
        total += np.sqrt(first[2 * i] * second[2 * i])
    return float(total)


@kernel("UniTuple(f8, 3)(f4[::1], f4[::1], f4[::1])")
def _moments(first: Floats, second: Floats, weights: Floats) -> tuple[float, float, float]:
    """Weighted sums of squares and of products, about the means."""
    a = b = aa = bb = ab = np.float32(0)
    for i in range(first.size):
        p, q = first[i] * weights[i], second[i] * weights[i]
        a, b, aa, bb, ab = a + p, b + q, aa + p * first[i], bb + q * second[i], ab + p * second[i]
    n = first.size
    return float(aa - a * a / n), float(bb - b * b / n), float(ab - a * b / n)


@kernel("UniTuple(f8, 3)(f4[:, :, ::1], f4[:, ::1], f4[::1])")
def _compare(views: Floats, view: Floats, weights: Floats) -> tuple[float, float, float]:
    """The first three fields of `Likeness`."""
    gradients = view.reshape(view.size)[: _ORIENTATIONS * CELLS * CELLS]
    shape, old_shape, best = 0.0, -1.0, 1
    for item in range(max(len(views) - 1, 2)):  # the newest keyframe is too like the recent mean
        aa, bb, ab = _moments(gradients, views[item].reshape(view.size), weights)
        correlation = ab / math.sqrt(max(aa * bb, 0) + 1e-3)
        if item == 0:
            shape = correlation
        elif correlation > old_shape:
            old_shape, best = correlation, item
    gaps = np.zeros(CELLS * CELLS, np.float32)
    for channel in range(_CHANNELS):
        for i in range(CELLS * CELLS):
            gaps[i] += (view[channel, i] - views[best, channel, i]) ** 2
    down = across = 0.0
    for i in range(CELLS * CELLS):
        down += gaps[i] if i // CELLS < CELLS // 2 else -gaps[i]
        across += gaps[i] if i % CELLS < CELLS // 2 else -gaps[i]
    return shape, old_shape, max(abs(down), abs(across)) / (CELLS * CELLS)
