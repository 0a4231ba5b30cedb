"""Runs the scale and aspect filters, each when it is due."""

from __future__ import annotations

import copy

from cf_tracker.box import Box
from cf_tracker.numeric.arrays import Frame
from cf_tracker.scale.filter import SizeFilter, SizeSettings

_ASPECT_GAIN = 0.6
"""Limbs and turns make the aspect filter noisy, so it moves the box only part of the way."""


class Sizer:
    """A `SizeEstimator`. With `reuse`, the filters learn from the samples they measured."""

    def __init__(self, frame: Frame, box: Box, settings: SizeSettings, reuse: bool) -> None:
        scale, aspect = settings.scale_step, settings.aspect_step
        self._interval, self._reuse = settings.size_interval, reuse
        self._in_view = settings.size_in_view
        self._filters = [
            (SizeFilter(frame, box, settings, count, steps), gain)
            for count, steps, gain in (
                (settings.scale_samples, (scale, scale), 1.0),
                (settings.aspect_samples, (aspect, 1 / aspect), _ASPECT_GAIN),
            )
            if count >= 3
        ]
        self._waited = [self._interval - 1.0, 0.0]
        """Frames since each ran; they take turns."""

    def fitted(self, frame: Frame, box: Box, pace: float, share: float, peak: float) -> Box:
        box = box.kept_in(frame.shape[1], frame.shape[0])
        for index, (size_filter, gain) in enumerate(self._filters if share else ()):
            self._waited[index] += pace
            if round(self._waited[index]) < self._interval:
                continue
            measurement = size_filter.measure(frame, box)
            shift = measurement.shift * gain * share
            box = size_filter.resized(box, shift).kept_in(frame.shape[1], frame.shape[0])
            # Beyond the frame's edge lies only its smeared border, which has no size.
            if box.share_within(frame.shape[1], frame.shape[0]) >= self._in_view:
                reused = measurement._replace(shift=shift) if self._reuse else None
                size_filter.learn(frame, box, self._waited[index], reused)
            self._waited[index] = 0.0
        return box

    def rescaled(self, frame: Frame, box: Box) -> Box:
        for size_filter, _ in self._filters[:1]:
            box = size_filter.resized(box, size_filter.measure(frame, box).shift)
        return box.kept_in(frame.shape[1], frame.shape[0])

    def fork(self) -> Sizer:
        twin = copy.copy(self)
        twin._filters = [(size_filter.fork(), gain) for size_filter, gain in self._filters]
        twin._waited = self._waited.copy()
        return twin
