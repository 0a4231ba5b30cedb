"""Undoes sudden changes of the whole picture's tone and colour, so that memories stay valid.

Exposure, glare and white balance change the target just as they change everything else. The
correction then fades, slowly enough for the memories to follow.
"""

from __future__ import annotations

from collections import deque

import numpy as np

from cf_tracker.imaging.toning import toned
from cf_tracker.numeric.arrays import Array, Frame
from cf_tracker.numeric.jit import kernel
from cf_tracker.tracking.motion import share
from cf_tracker.tracking.observation import Observation

_ROWS, _COLUMNS = 16, 24
"""Pixels that are compared from frame to frame."""
_NOTICEABLE, _LARGE = 5.0, 15.0
"""Levels by which they change on average in one direction."""
_ONE_WAY = 0.6
"""That change's least share of all their change; a moving camera changes them both ways."""
_CLIPPED = 250
_SAME_VIEW = 0.5
"""The correlation with the frame before that shows the same things in the same places."""
_EXPLAINED = 0.7
"""A correction must leave less than this share of the change."""
_BLANK = 2.0
"""Levels of spread under which a picture shows nothing."""
_MOST_GAIN = 5.0
_FADING, _PLAIN_MEMORY = 20.0, 5.0
"""Seconds."""
_LEVELS = np.arange(256.0)


class Exposure:
    def __init__(self, frame: Frame) -> None:
        self._before = _probes(frame)
        self._plain = _tone(self._before)
        """The usual tone of the frames that showed the target, and needed no correction."""
        self._curves: Array | None = None
        self._unfaded = 0.0
        self._time = 0.0
        self._tables: deque[tuple[float, Array | None]] = deque([(0.0, None)], maxlen=32)
        """When each correction began to hold, for detections that were made on an earlier frame."""
        self.changed = False
        """The last frame shows the same view as the one before, in quite another tone or colour."""

    def corrected(self, observation: Observation, seen: bool = True) -> Observation:
        """The next frame, and its detections' frame, as if the tone had not changed.

        `seen` says whether the target was reported in the frame before.
        """
        frame, elapsed, detections, *_ = observation
        self._time += elapsed
        self._measure(frame, elapsed, seen)
        if self._curves is None:
            return observation
        if detections:
            then = self._time - detections.age + 1e-6
            table = next((each for since, each in reversed(self._tables) if since <= then), None)
            detections = detections._replace(frame=toned(detections.frame, table))
        return observation._replace(frame=toned(frame, self._tables[-1][1]), detections=detections)

    def _measure(self, frame: Frame, elapsed: float, seen: bool) -> None:
        now, self.changed = _probes(frame), False
        change, spread, colour, old_colour = _summary(self._before, now)
        if spread < _BLANK:
            return
        before, self._before = self._before, now
        recoloured = max(colour, old_colour) > 1 + 6 * min(colour, old_colour)
        if (recoloured or change > _NOTICEABLE) and _correlation(before, now) > _SAME_VIEW:
            self.changed = recoloured  # which no correction undoes
            if not recoloured and (step := _correction(before, now)) is not None:
                self.changed = change > _LARGE
                old = np.tile(_LEVELS, (3, 1)) if self._curves is None else self._curves
                self._use(
                    np.array([np.interp(s, _LEVELS, c) for s, c in zip(step, old, strict=True)])
                )
        if self._curves is None:
            # What hides the target may fill the picture, and seem to change its tone as it leaves.
            self._plain += seen * share(elapsed, _PLAIN_MEMORY) * (_tone(now) - self._plain)
        elif (not seen or abs(now - before).mean() > _LARGE) and _is_back(
            self._curves, self._plain, now
        ):
            self._use(np.tile(_LEVELS, (3, 1)))
            self.changed = recoloured
        self._unfaded += elapsed
        if self._curves is not None and self._unfaded > 0.2:
            self._use(self._curves + share(self._unfaded, _FADING) * (_LEVELS - self._curves))

    def _use(self, curves: Array) -> None:
        self._unfaded = 0.0
        self._curves = curves if abs(curves - _LEVELS).max() > _NOTICEABLE else None
        table = None if self._curves is None else curves.round().clip(0, 255).astype(np.uint8)
        self._tables.append((self._time, table))


def _probes(frame: Frame) -> Array:
    """(3, pixels) blue, green and red on an even grid."""
    return _picked(frame if frame.ndim == 3 else frame[:, :, None])


@kernel("f4[:, ::1](Array(u1, 3, 'A', readonly=True))")
def _picked(frame: Frame) -> Array:
    height, width, depth = frame.shape
    out = np.empty((3, _ROWS * _COLUMNS), np.float32)
    for row in range(_ROWS):
        y = (2 * row + 1) * height // (2 * _ROWS)
        for column in range(_COLUMNS):
            x = (2 * column + 1) * width // (2 * _COLUMNS)
            for colour in range(3):
                out[colour, row * _COLUMNS + column] = frame[y, x, min(colour, depth - 1)]
    return out


@kernel("UniTuple(f8, 4)(f4[:, ::1], f4[:, ::1])")
def _summary(before: Array, now: Array) -> tuple[float, float, float, float]:
    """The largest change of a colour's mean or spread; green's spread; both amounts of colour."""
    change = spread = 0.0
    for colour in (0, 2, 1):
        spread = float(now[colour].std())
        shift = abs(now[colour].mean() - before[colour].mean())
        tonal = shift + abs(spread - before[colour].std())
        if tonal > _ONE_WAY * np.abs(now[colour] - before[colour]).mean():
            change = max(change, tonal)
    return change, spread, float((now[2] - now[0]).std()), float((before[2] - before[0]).std())


@kernel("f8[:, ::1](f4[:, ::1])")
def _tone(pixels: Array) -> Array:
    """Each colour's mean and spread."""
    tone = np.empty((3, 2))
    for colour in range(3):
        tone[colour, 0], tone[colour, 1] = pixels[colour].mean(), pixels[colour].std()
    return tone


def _is_back(curves: Array, plain: Array, now: Array) -> bool:
    """Whether a picture has its `plain` tone again, whatever else has changed in it."""
    undone = np.take_along_axis(curves, now.astype(int), axis=1).astype(np.float32)
    raw, corrected = (abs(_tone(each) - plain).sum(axis=1).mean() for each in (now, undone))
    return bool(corrected > max(2 * raw, _NOTICEABLE))


def _correlation(before: Array, now: Array) -> float:
    a, b = before[1] - before[1].mean(), now[1] - now[1].mean()
    return float((a * b).sum() / np.sqrt((a * a).sum() * (b * b).sum() + 1e-6))


def _correction(before: Array, now: Array) -> Array | None:
    """(3, 256): the level that each one had a frame ago; None if the change is not one of tone."""
    curves = np.array([_curve(a, b) for a, b in zip(before, now, strict=True)])
    undone = np.take_along_axis(curves, now.astype(int), axis=1)
    left, change = (np.median(abs(each - before).sum(axis=0)) for each in (undone, now))
    return curves if left < _EXPLAINED * change else None


def _curve(before: Array, now: Array) -> Array:
    """A line through the medians of the darker and the brighter pixels, which ignore movers."""
    clipped = now >= _CLIPPED
    usable = ~clipped & (before < _CLIPPED)
    if usable.sum() < 30:
        return _LEVELS
    pairs = np.array([before[usable], now[usable]])
    # Ranking by either frame alone would flatten the line wherever the picture has moved.
    order = (pairs / (pairs.std(axis=1, keepdims=True) + 1)).sum(axis=0).argsort()
    part = len(order) * 2 // 5
    dark, bright = (np.median(pairs[:, each], axis=1) for each in (order[:part], order[-part:]))
    # With little contrast to go by, the change is taken to be one of gain.
    rise = bright - dark + 4 * (dark + bright + 2) / (dark + bright + 2).mean()
    gain = min(max(rise[0] / max(rise[1], 1e-3), 1 / _MOST_GAIN), _MOST_GAIN)
    middle = (dark + bright) / 2
    curve: Array = middle[0] + gain * (_LEVELS - middle[1])
    if clipped.sum() >= 10:
        curve[_CLIPPED:] = max(np.median(before[clipped]), curve[_CLIPPED])
    return curve
