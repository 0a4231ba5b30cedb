"""Grey level and colour names: how much each cell looks like each of eleven basic colours."""

from __future__ import annotations

import functools

import cv2
import numpy as np

from cf_tracker.numeric.arrays import Floats, Patch
from cf_tracker.numeric.jit import kernel
from cf_tracker.numeric.lanes import LANES, load, splat, store

CHANNELS = 10
"""Eleven shares that are centred have ten degrees of freedom."""

_PROTOTYPES_RGB = {
    "black": (15, 15, 15),
    "blue": (40, 80, 200),
    "brown": (120, 75, 40),
    "grey": (128, 128, 128),
    "green": (60, 150, 60),
    "orange": (245, 140, 25),
    "pink": (245, 150, 185),
    "purple": (130, 50, 160),
    "red": (200, 25, 30),
    "white": (245, 245, 245),
    "yellow": (240, 225, 45),
}
_SOFTNESS = 18.0
"""Distance in CIELAB over which one name gives way to the next."""
_RMS_LENGTH = 0.75
"""Of a row, as in the published table, which the papers' regularisation weights assume."""


@functools.cache
def table() -> Floats:
    """A row of two vectors for each 15-bit colour, blue fastest; columns past ten are zero."""
    levels = np.arange(4, 256, 8)
    colours = np.stack(np.meshgrid(levels, levels, levels, indexing="ij"), axis=-1).reshape(-1, 3)
    rgb = np.concatenate([list(_PROTOTYPES_RGB.values()), colours]).astype(np.float32) / 255
    lab = cv2.cvtColor(rgb[None], cv2.COLOR_RGB2Lab)[0]
    prototypes, lab = (
        lab[: len(_PROTOTYPES_RGB)],
        np.ascontiguousarray(lab[len(_PROTOTYPES_RGB) :].T),
    )
    distance = np.stack([np.square(lab - colour[:, None]).sum(axis=0) for colour in prototypes])
    shares = np.exp(np.maximum((distance.min(axis=0) - distance) / (2 * _SOFTNESS**2), -30))
    roots = np.sqrt(shares / shares.sum(axis=0))
    # Helmert's contrasts: an orthonormal basis of what is left when the mean is taken away.
    order = np.arange(1, CHANNELS + 1, dtype=np.float32)[:, None]
    names = (roots.cumsum(axis=0)[:-1] - order * roots[1:]) / np.sqrt(order * (order + 1))
    rows = np.zeros((len(colours), 2 * LANES), np.float32)
    rows[:, :CHANNELS] = names.T * (_RMS_LENGTH / np.sqrt(np.square(names).sum(axis=0).mean()))
    return rows


@kernel("void(u4[:, ::1], i8, i8, f4[:, ::1], f4[:, ::1])")
def describe(patch: Patch, margin: int, cell: int, names: Floats, out: Floats) -> None:
    """Write each cell's mean grey into `out[0]`, and its mean names into any further rows."""
    rows, columns = (patch.shape[0] - 2 * margin) // cell, (patch.shape[1] - 2 * margin) // cell
    if out.shape[1] != rows * columns or out.shape[0] > CHANNELS + 1:
        raise ValueError("patch and feature sizes do not fit")
    share = np.float32(1 / (cell * cell))
    means = np.empty((columns, 2 * LANES), np.float32)
    for row in range(rows):
        for column in range(columns):
            low = high = splat(0.0)
            luma = np.int64(0)
            for y in range(margin + row * cell, margin + (row + 1) * cell):
                for x in range(margin + column * cell, margin + (column + 1) * cell):
                    pixel = np.int64(patch[np.uintp(y), np.uintp(x)])
                    blue, green, red = pixel & 255, pixel >> 8 & 255, pixel >> 16 & 255
                    luma += 114 * blue + 587 * green + 299 * red
                    at = (red >> 3 << 10 | green >> 3 << 5 | blue >> 3) * 2 * LANES
                    low, high = low + load(names, at), high + load(names, at + LANES)
            out[0, np.uintp(row * columns + column)] = luma * share / 255000 - 0.5
            store(means, column * 2 * LANES, low * splat(share))
            store(means, column * 2 * LANES + LANES, high * splat(share))
        for channel in range(out.shape[0] - 1):
            for column in range(columns):
                out[channel + 1, np.uintp(row * columns + column)] = means[column, channel]
