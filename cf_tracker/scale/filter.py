"""DSST's one-dimensional filter over a row of resized samples, for scale or for aspect ratio.

Its spectra are never formed channel by channel. The numerator is linear in the samples, so their
running mean stands for it, and one circular correlation of that mean gives the summed response.
"""

from __future__ import annotations

import copy
import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cf_tracker.box import Box
from cf_tracker.features import hog
from cf_tracker.features.stack import GradientSettings
from cf_tracker.filters.solver import paced
from cf_tracker.imaging.sampling import sample, zoomed
from cf_tracker.numeric.arrays import Floats, Frame
from cf_tracker.numeric.fourier import basis, inverse_basis, lags
from cf_tracker.numeric.jit import kernel
from cf_tracker.numeric.lanes import BYTE_LANES
from cf_tracker.numeric.matrix import blend, multiply
from cf_tracker.settings import setting

_CELL = 4
_OVERSAMPLING = 1.5
"""Of the one patch that all samples are cut from, so that cutting them blurs little."""
_REGULARISATION = 0.01
_CENTRED_NORM = 5.0
"""About that of an unscaled sample, which the regularisation assumes."""


@dataclass(frozen=True)
class SizeSettings(GradientSettings):
    """How the size filters sample and learn."""

    scale_samples: int = setting(0, "Samples of the scale filter; under 3, off.", within=(0, 65))
    scale_step: float = setting(1.02, "Ratio between its samples.", within=(1.001, 1.5))
    aspect_samples: int = setting(0, "Samples of the aspect filter; under 3, off.", within=(0, 65))
    aspect_step: float = setting(1.04, "Ratio between its samples' widths.", within=(1.001, 1.5))
    size_sigma: float = setting(1.436, "Width of their label.", unit="samples", within=(0.1, 10))
    size_area: int = setting(
        512, "Area of one sample. More is slower.", unit="px", within=(64, 4096)
    )
    size_context: float = setting(1.0, "A sample's size over the box's.", within=(0.5, 3))
    size_rate: float = setting(0.025, "Their learning rate.", within=(0, 1))
    size_subdivisions: int = setting(1, "Sizes told apart between two samples.", within=(1, 64))
    size_enlarge: bool = setting(False, "Enlarge a smaller target to that area.")
    size_centring: float = setting(
        0.0,
        "Share of the samples' mean taken from each. More follows fast zooms, and drifts.",
        within=(0, 1),
    )
    size_anchor: float = setting(
        0.0, "The first frame is mixed back in at this times their rate.", within=(0, 1)
    )
    size_in_view: float = setting(
        0.0, "Share of the box that must be in the image for them to learn.", within=(0, 1)
    )
    size_interval: int = setting(1, "Frames between two runs of each.", within=(1, 30))


class Measurement(NamedTuple):
    """The samples around a box, and how many steps from it the best fit lies."""

    samples: Floats
    shift: float


class SizeFilter:
    """Estimates one way of resizing the box: each sample is `steps` wider and taller."""

    def __init__(
        self, frame: Frame, box: Box, settings: SizeSettings, count: int, steps: tuple[float, float]
    ) -> None:
        self._settings, self._count, self._steps = settings, count, steps
        shrink = math.sqrt(settings.size_area / box.area)
        if not settings.size_enlarge:
            shrink = min(shrink, 1.0)
        longest = settings.size_area // (2 * _CELL * _CELL)
        columns, rows = (max(min(round(side * shrink / _CELL), longest), 2) for side in box[2:])
        self._planes = np.empty((hog.CHANNELS, count * rows * columns), np.float32)
        inner = np.array([columns, rows]) * _CELL
        self._sample_size = (inner + 2 * hog.MARGIN).tolist()
        self._zooms = _OVERSAMPLING * np.array(steps) ** lags(count)[:, None]
        patch_size = np.maximum(np.ceil(self._zooms.max(axis=0) * self._sample_size), BYTE_LANES)
        self._patch_size = patch_size.astype(int).tolist()
        self._reach = (settings.size_context * patch_size / (inner * _OVERSAMPLING)).tolist()

        offsets = lags(count)
        self._taper = np.hanning(count + 2)[1:-1].astype(np.float32)
        self._basis = basis(count, offsets)
        label = self._basis @ np.exp(-0.5 * (offsets / settings.size_sigma) ** 2)
        fine = settings.size_subdivisions
        self._shifts = np.arange(offsets[0] * fine, offsets[-1] * fine + 1) / fine
        self._shifts = self._shifts[np.argsort(abs(self._shifts), kind="stable")]  # ties: no change
        self._readout = inverse_basis(count, self._shifts) * label[::2].repeat(2).astype(np.float32)
        self._template = self._describe(frame, box)
        self._energy = _cross_spectrum(self._template, self._template, self._basis)
        self._first = self._template.flatten()

    def measure(self, frame: Frame, box: Box) -> Measurement:
        samples = self._describe(frame, box)
        cross = _cross_spectrum(self._template, samples, self._basis)
        return Measurement(samples, self._shifts.item(_best(cross, self._energy, self._readout)))

    def resized(self, box: Box, shift: float) -> Box:
        return box.scaled(self._steps[0] ** shift, self._steps[1] ** shift)

    def learn(self, frame: Frame, box: Box, pace: float, reuse: Measurement | None) -> None:
        """Learn `box` from fresh samples, or from a measurement's, shifted to match it."""
        samples = _shifted(*reuse, self._taper) if reuse else self._describe(frame, box)
        rate = paced(self._settings.size_rate, pace)
        blend(self._template.ravel(), samples.ravel(), rate)
        blend(self._template.ravel(), self._first, rate * self._settings.size_anchor)
        blend(self._energy, _cross_spectrum(samples, samples, self._basis), rate)

    def fork(self) -> SizeFilter:
        twin = copy.copy(self)
        twin._template, twin._energy = self._template.copy(), self._energy.copy()
        return twin

    def _describe(self, frame: Frame, box: Box) -> Floats:
        patch = sample(frame, box.scaled(*self._reach), *self._patch_size)
        stack = zoomed(patch, self._zooms, *self._sample_size)
        hog.describe(stack, self._count, _CELL, self._settings.gradient_noise, self._planes)
        samples = _by_sample(self._planes, self._taper)
        if self._settings.size_centring:
            _centre(samples, self._taper, self._settings.size_centring)
        return samples


@kernel("f4[:, ::1](f4[:, ::1], f4[::1])")
def _by_sample(planes: Floats, taper: Floats) -> Floats:
    """(channels, samples x cells) as tapered (samples, channels x cells)."""
    cells = planes.shape[1] // taper.size
    out = np.empty((taper.size, len(planes) * cells), np.float32)
    for item in range(taper.size):
        weight = taper[item]
        for channel in range(len(planes)):
            source, target = np.uintp(item * cells), np.uintp(channel * cells)
            for cell in range(cells):
                out[item, target + np.uintp(cell)] = (
                    planes[channel, source + np.uintp(cell)] * weight
                )
    return out


@kernel("void(f4[:, ::1], f4[::1], f4)")
def _centre(samples: Floats, taper: Floats, share: float) -> None:
    """Even out the samples' energies and remove what they have in common.

    That common part, times the taper, matches itself best where it is: it resists every change.
    """
    count, length = samples.shape
    common = np.zeros(length, np.float32)
    for i in range(count):
        energy = np.float32(1e-3)
        for j in range(length):
            energy += samples[i, j] * samples[i, j]
        gain = np.float32(_CENTRED_NORM) * taper[i] / np.sqrt(energy)
        for j in range(length):
            samples[i, j] *= gain
            common[j] += samples[i, j]
    for i in range(count):
        weight = share * taper[i] / taper.sum()
        for j in range(length):
            samples[i, j] -= weight * common[j]


@kernel("f4[::1](f4[:, ::1], f4[:, ::1], f4[:, ::1])")
def _cross_spectrum(template: Floats, samples: Floats, waves: Floats) -> Floats:
    """The sum over features of conj(DFT(template)) DFT(samples), as (real, imaginary) pairs."""
    count = len(template)
    out = np.zeros(len(waves), np.float32)
    for index in range(count):
        correlation = np.float32(0)
        for i in range(count):
            j = np.uintp((i + index - count // 2 + count) % count)
            for feature in range(template.shape[1]):
                correlation += template[i, feature] * samples[j, feature]
        for k in range(len(waves)):
            out[k] += waves[k, index] * correlation
    return out


@kernel("i8(f4[::1], f4[::1], f4[:, ::1])")
def _best(cross: Floats, energy: Floats, readout: Floats) -> int:
    """The row of `readout` with the highest response."""
    response = np.zeros(len(readout), np.float32)
    for k in range(cross.size):
        value = cross[k] / (energy[k - k % 2] + _REGULARISATION)
        for row in range(len(readout)):
            response[row] += readout[row, k] * value
    return int(response.argmax())


@kernel("f4[:, ::1](f4[:, ::1], f8, f4[::1])")
def _shifted(samples: Floats, shift: float, taper: Floats) -> Floats:
    """The samples as they would be around a box `shift` steps on, by cubic interpolation."""
    count = len(samples)
    mix = np.zeros((count, count), np.float32)
    whole = math.floor(shift)
    t = shift - whole
    weights = (
        t * (t * (2 - t) - 1) / 2,
        (t * t * (3 * t - 5) + 2) / 2,
        t * (t * (4 - 3 * t) + 1) / 2,
        t * t * (t - 1) / 2,
    )
    for i in range(count):
        for tap in range(4):
            j = min(max(i + whole + tap - 1, 0), count - 1)
            mix[i, j] += weights[tap] * taper[i] / taper[j]
    return multiply(mix, samples)
