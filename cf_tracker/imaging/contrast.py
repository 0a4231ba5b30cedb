"""Eight bits from deeper pixels, steadily over time and by what lies around the targets.

A *window* is the range of pixel values that is mapped in proportion. In a grey image it gets the
middle levels, and a *tail* of levels on each side is shared out among the values beyond it. So
nothing far from a target changes how that target looks, and yet nothing is clipped flat.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import cv2
import numpy as np

from cf_tracker.box import Box
from cf_tracker.numeric.arrays import Array, Frame
from cf_tracker.result import Result, State

_TAIL = 40
_WINDOW = 256 - 2 * _TAIL
"""Levels of the output."""
_GAP = 4
"""The most levels that a tail spends on a range of values which no sample has."""
_STEPS = 4
"""Entries of the look-up table for each level of the window. It then spans 90 windows."""
_ENTRIES = 2**16

_FRAME_SAMPLES, _BOX_SAMPLES = 8000, 1000
_SURROUNDINGS = 2.5
"""Times a target's box, each way."""
_LEAST_COUNTS, _LEAST_FLOAT = 32.0, 1e-3
"""The narrowest window. A narrower one would turn a blank view's noise into texture."""
_MARGIN = 0.05
"""Of the first window's width, added at each end so that noise does not move it."""
_SLACK = 3.0
"""How many times wider than needed the window may be before it narrows."""
_SETTLING = 1.0
"""Seconds: the time constant with which the window moves."""
_JUMP = 0.015
"""Of the window's width. When all values move alike by more in one frame, so does the window."""
_OUTWARD = np.array([-1.0, 1.0])


class Contrast:
    """Maps the frames of one camera, in order."""

    def __init__(self) -> None:
        self._kind: object = None
        self._time = 0.0
        self._window = np.zeros(2)
        self._scene = np.zeros(3)
        """The last frame's dark, middle and bright values."""

    def to_bytes(self, pixels: Array, time: float, targets: Sequence[Result] = ()) -> Frame:
        """The frame at `time`, in seconds. `targets` are the results for the frame before.

        Pixels of eight bits are returned as they are.
        """
        if pixels.dtype == np.uint8:
            return pixels
        samples = _samples(pixels, _FRAME_SAMPLES)
        if not samples.size:
            return np.zeros(pixels.shape, np.uint8)
        colour = pixels.ndim == 3
        # Colour has no tails, which would change its hues, so its window reaches further.
        scene = _ranked(samples, 0.05, 0.5, 0.995 if colour else 0.95)
        kind = pixels.dtype, pixels.shape[2:]
        if kind != self._kind:
            margin = 0.0 if colour else _MARGIN * (scene[2] - scene[0])
            self._window = _allowed(scene[::2] + margin * _OUTWARD, pixels)
        else:
            self._follow_jump(scene)
            self._settle(self._needed(pixels, scene, targets), time - self._time)
            self._window = _allowed(self._window, pixels)
        self._kind, self._time, self._scene = kind, time, scene
        low, high = self._window.tolist()
        if colour:
            return _scaled(pixels, 0.0, 255 / high, cv2.CV_8U)
        return _with_tails(pixels, samples, low, high)

    def _follow_jump(self, scene: Array) -> None:
        """A thermal camera's shutter recalibration shifts every value, and should not show."""
        change = scene - self._scene
        if abs(change[1]) > max(_JUMP * np.ptp(self._window), np.ptp(change)):
            self._window += change[1]

    def _needed(self, pixels: Array, scene: Array, targets: Sequence[Result]) -> Array:
        """The lowest and highest value that the window should hold."""
        parts = [
            _ranked(samples, share, 1 - share)
            for target in targets
            if target.state is State.TRACKING
            for scale, share in ((1.0, 0.05), (_SURROUNDINGS, 0.15))
            if (samples := _samples_in(pixels, target.box.scaled(scale, scale))).size
        ]
        if parts:
            return np.array([np.min(parts), np.max(parts)])
        # A hidden target should look the same when it returns, unless the scene is another by then.
        common = np.ptp(scene.clip(*self._window))
        same_scene = 2 * common > min(np.ptp(scene), np.ptp(self._window))
        return self._window if targets and same_scene else scene[::2]

    def _settle(self, needed: Array, elapsed: float) -> None:
        """Move towards the nearest window that holds what is `needed` and is not far too wide."""
        spare = np.array([needed[0] - self._window[0], self._window[1] - needed[1]]).clip(0)
        allowed = (_SLACK - 1) * np.ptp(needed)
        if spare.sum() > allowed:
            spare *= allowed / spare.sum()
        goal = needed + spare * _OUTWARD
        self._window += (goal - self._window) * -math.expm1(-max(elapsed, 0.0) / _SETTLING)


def _allowed(window: Array, pixels: Array) -> Array:
    """`window`, but not too narrow. Colour keeps its black, and is never amplified."""
    floating = pixels.dtype.kind == "f"
    if pixels.ndim == 3:
        return np.array([0.0, max(window[1], _LEAST_FLOAT if floating else 255.0)])
    # A large float has coarse steps.
    least = max(_LEAST_FLOAT, 1e-5 * abs(window).max()) if floating else _LEAST_COUNTS
    return np.asarray(window + max(least - np.ptp(window), 0.0) / 2 * _OUTWARD)


def _samples(pixels: Array, count: int) -> Array:
    """The finite values on a grid of about `count` pixels, in ascending order."""
    stride = max(math.isqrt(pixels.shape[0] * pixels.shape[1] // count), 1)
    values = pixels[::stride, ::stride].astype(np.float32).ravel()
    return np.sort(values[np.isfinite(values)]).astype(float)


def _samples_in(pixels: Array, box: Box) -> Array:
    x, y, w, h = map(round, box.intersection(Box(0, 0, pixels.shape[1], pixels.shape[0])))
    return _samples(pixels[y : y + h, x : x + w], _BOX_SAMPLES)


def _ranked(samples: Array, *shares: float) -> Array:
    return samples[[round(share * (samples.size - 1)) for share in shares]]


def _scaled(pixels: Array, zero: float, gain: float, depth: int) -> Array:
    """(`pixels` - `zero`) x `gain`, saturated to OpenCV's `depth`. NaN counts as the lowest."""
    if pixels.dtype.kind == "f":
        # OpenCV wraps what does not fit 32 bits.
        low, high = np.clip([zero, zero + _ENTRIES / gain], -1e38, 1e38).astype(np.float32)
        pixels = np.fmax(pixels, low)
        np.minimum(pixels, high, out=pixels)
    return np.asarray(cv2.addWeighted(pixels, gain, pixels, 0.0, -zero * gain, dtype=depth))


def _with_tails(pixels: Array, samples: Array, low: float, high: float) -> Frame:
    gain = _WINDOW / (high - low)
    below = _tail((low - samples[samples < low][::-1]) * gain)
    above = _tail((samples[samples > high] - high) * gain)
    # Where each output level but the first begins, in the window's levels from its low end.
    begins = np.concatenate([-below[::-1], np.arange(_WINDOW + 1), _WINDOW + above])
    entries = np.ceil(begins * _STEPS + _ENTRIES // 2).clip(0, _ENTRIES).astype(int)
    table = np.arange(256, dtype=np.uint8).repeat(np.diff(entries, prepend=0, append=_ENTRIES))
    zero = low - _ENTRIES // 2 / (gain * _STEPS)
    return table.take(_scaled(pixels, zero, gain * _STEPS, cv2.CV_16U))


def _tail(distances: Array) -> Array:
    """How far beyond the window each level of a tail begins, given how far the samples lie."""
    known = np.concatenate([[0.0], distances])
    spent = np.diff(known, prepend=0.0).clip(max=_GAP).cumsum()
    wanted = np.arange(1, _TAIL) * max(spent[-1] / _TAIL, 1.0)
    return np.asarray(np.interp(wanted, spent, known) + (wanted - spent[-1]).clip(0))
