"""What every solver offers, and the spectrum arithmetic they share."""

from __future__ import annotations

from typing import Any, Protocol

import numpy as np

from cf_tracker.numeric.arrays import Floats
from cf_tracker.numeric.jit import kernel
from cf_tracker.numeric.lanes import LANES, load, splat, total

Offset = tuple[float, float]
"""(x, y) in cells."""
CENTRE = (0.0, 0.0)


class Solver(Protocol):
    """Learns a filter from samples, which are spectra unless it says otherwise.

    See `numeric.fourier` for the layouts.
    """

    def train(self, sample: Any, label: Floats, pace: float, offset: Offset = CENTRE) -> None:
        """Learn that `sample` should give the plane `label`; it counts as `pace` frames.

        The target, and so the label's peak, is `offset` from the sample's centre. That matters
        only to solvers that average samples.
        """

    def respond(self, sample: Any) -> Floats:
        """The (frequencies, 2) spectrum of the filter's response to `sample`."""

    def fork(self) -> Solver:
        """A copy that learns on its own."""


def paced(rate: float, pace: float) -> float:
    """The learning rate that does in one step what `rate` does in `pace` steps."""
    return float(1 - (1 - rate) ** pace)


@kernel("f4[:, ::1](f4[:, :, ::1], f4[:, :, ::1])")
def correlate(left: Floats, right: Floats) -> Floats:
    """The sum over channels of conj(left) * right."""
    if left.shape != right.shape:
        raise ValueError("spectra differ in shape")
    frequencies, _, channels = left.shape
    out = np.empty((frequencies, 2), np.float32)
    if channels == 1:
        for k in range(frequencies):
            p, q, r, s = left[k, 0, 0], left[k, 1, 0], right[k, 0, 0], right[k, 1, 0]
            out[k, 0], out[k, 1] = p * r + q * s, p * s - q * r
        return out
    for k in range(frequencies):
        real = imaginary = splat(0.0)
        for i in range(2 * k * channels, (2 * k + 1) * channels, LANES):
            a, b = load(left, i), load(left, i + channels)
            c, d = load(right, i), load(right, i + channels)
            real, imaginary = real + a * c + b * d, imaginary + a * d - b * c
        out[k, 0], out[k, 1] = total(real), total(imaginary)
    return out
