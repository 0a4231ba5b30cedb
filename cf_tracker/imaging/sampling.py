"""Cuts patches out of frames, at a cost that depends on the patch and not on the frame.

The kernel sees a frame as plain bytes, so its size, strides and channels never reach the compiler.
"""

from __future__ import annotations

import numpy as np

from cf_tracker.box import Box
from cf_tracker.imaging.toning import TonedFrame, look_up
from cf_tracker.numeric.arrays import Array, Frame, Patch
from cf_tracker.numeric.jit import helper, kernel
from cf_tracker.numeric.lanes import BYTE_LANES, mix_bytes, word

_BYTES = "Array(u1, 1, 'C', readonly=True)"


def sample(
    frame: Frame, region: Box, width: int, height: int, margin: int = 0, smooth_above: float = 2.0
) -> Patch:
    """`region` resized bilinearly to `width` x `height`, plus `margin` more pixels on every side.

    Borders are replicated. Where a patch pixel spans more than `smooth_above` frame pixels, it
    averages four samples, which keeps most aliasing out.
    """
    if type(frame) is TonedFrame:
        patch = sample(np.asarray(frame), region, width, height, margin, smooth_above)
        look_up(patch, frame.table)
        return patch
    left, top, step_x, step_y = region.x, region.y, region.w / width, region.h / height
    left, top = left - margin * step_x, top - margin * step_y
    out = np.empty((height + 2 * margin, width + 2 * margin), np.uint32)
    if not frame.flags.c_contiguous:  # copy only what is needed
        x0 = min(max(int(left) - 1, 0), frame.shape[1] - 1)
        y0 = min(max(int(top) - 1, 0), frame.shape[0] - 1)
        x1, y1 = int(left + step_x * out.shape[1]) + 2, int(top + step_y * out.shape[0]) + 2
        frame, left, top = frame[y0 : max(y1, y0 + 1), x0 : max(x1, x0 + 1)], left - x0, top - y0
    if frame.shape[1] < BYTE_LANES:
        frame = frame.take(np.arange(BYTE_LANES), axis=1, mode="clip")
    taps = 2 if step_x * step_y > smooth_above * smooth_above else 1
    _resample(frame.ravel(), frame.shape[0], frame.shape[1], left, top, step_x, step_y, taps, out)
    return out


def unpacked(patch: Patch) -> Array:
    """The patch as an image of blue, green, red and an unused byte, without a copy."""
    return patch.view(np.uint8).reshape(*patch.shape, 4)


@helper
def _between(start: float, step: float, index: float, length: int) -> tuple[int, int, int]:
    """The two pixels around a position, and the second's weight out of 256."""
    position = min(max(start + step * index - 0.5, 0.0), length - 1.0)
    fixed = int(position * 256 + 0.5)
    return fixed >> 8, min((fixed >> 8) + 1, length - 1), fixed & 255


@kernel(f"void({_BYTES}, i8, i8, f8, f8, f8, f8, i8, u4[:, ::1])")
def _resample(
    pixels: Array,
    rows: int,
    columns: int,
    left: float,
    top: float,
    step_x: float,
    step_y: float,
    taps: int,
    out: Patch,
) -> None:
    """Blend source rows into one line, a vector of bytes at a time, then pick along that line."""
    height, width = out.shape
    if columns < BYTE_LANES:
        raise ValueError("the image is too narrow")
    depth, stride = pixels.size // (rows * columns), pixels.size // rows
    first = min(_between(left, step_x, 0.0, columns)[0], columns - BYTE_LANES)
    span = (_between(left, step_x, width, columns)[1] + 1 - first) * depth
    offsets, weights = np.empty((taps, width), np.uint32), np.empty((taps, 2, width), np.uint64)
    for tap in range(taps):
        for x in range(width):
            before, _, weight = _between(left, step_x, x + (tap + 0.5) / taps, columns)
            offsets[tap, x], weight = (before - first) * depth, weight // taps
            weights[tap, 0, x], weights[tap, 1, x] = 256 // taps - weight, weight
    # With 16 bits a colour, one 64-bit product weighs a whole pixel.
    line, mixed = np.zeros(span + 2 * BYTE_LANES, np.uint16), np.zeros(width + 16, np.uint64)
    colours, target = mixed.view(np.uint16), out.reshape(out.size).view(np.uint8)
    for y in range(height):
        above, below, weight = _between(top, step_y, y + 0.5 / taps, rows)
        a, b, u = above * stride + first * depth, below * stride + first * depth, weight // taps
        above, below, weight = _between(top, step_y, y + 1 - 0.5 / taps, rows)
        c, d, v = above * stride + first * depth, below * stride + first * depth, weight // 2
        for start in range(0, span, BYTE_LANES):
            i = min(start, pixels.size - BYTE_LANES - d)  # never past the image's last byte
            if taps == 1:
                mix_bytes(line, i, pixels, (a, b), (256 - u, u))
            else:
                mix_bytes(line, i, pixels, (a, b, c, d), (128 - u, u, 128 - v, v))
        for tap in range(taps):
            for x in range(width):
                at = np.intp(offsets[tap, x])
                value = word(line, at) * weights[tap, 0, x]
                value += word(line, at + depth) * weights[tap, 1, x]
                mixed[x] = mixed[x] + value if tap else value
        # Spilling into the next row keeps the loop's end from running as scalar code.
        row = np.uintp(4 * y * width)
        for byte in range(np.uintp(4 * min(-(-width // 16) * 16, (height - y) * width))):
            target[row + byte] = np.uint16(colours[byte] + 128) >> 8
    if depth == 1:
        for y in range(height):
            for x in range(width):
                out[y, x] = (out[y, x] & 255) * 0x10101


@kernel("u4[:, ::1](u4[:, ::1], f8[:, ::1], i8, i8)")
def zoomed(patch: Patch, steps: Array, width: int, height: int) -> Patch:
    """The patch's middle at each (x, y) step, `width` x `height`, stacked one above another."""
    rows, columns = patch.shape
    pixels = patch.reshape(patch.size).view(np.uint8)
    out = np.empty((len(steps) * height, width), np.uint32)
    for item in range(len(steps)):
        step_x, step_y = steps[item, 0], steps[item, 1]
        left, top = (columns - step_x * width) / 2, (rows - step_y * height) / 2
        part = out[item * height : (item + 1) * height]
        _resample(pixels, rows, columns, left, top, step_x, step_y, 1, part)
    return out


@kernel("u4[:, ::1](u4[:, ::1], i8)")
def halved(patch: Patch, margin: int) -> Patch:
    """The mean colour of each 2 x 2 block of the patch without its margin."""
    out = np.empty((patch.shape[0] // 2 - margin, patch.shape[1] // 2 - margin), np.uint32)
    for y in range(out.shape[0]):
        upper, lower = patch[2 * y + margin, margin:], patch[2 * y + margin + 1, margin:]
        for x in range(out.shape[1]):
            a, b, c, d = upper[2 * x], upper[2 * x + 1], lower[2 * x], lower[2 * x + 1]
            # Blue and red are a byte apart, so their sums do not run into each other.
            outer = (a & 0xFF00FF) + (b & 0xFF00FF) + (c & 0xFF00FF) + (d & 0xFF00FF) + 0x20002
            green = (a & 0xFF00) + (b & 0xFF00) + (c & 0xFF00) + (d & 0xFF00) + 0x200
            out[y, x] = (outer >> 2) & 0xFF00FF | (green >> 2) & 0xFF00
    return out
