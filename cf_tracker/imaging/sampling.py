"""Cuts patches out of frames, at a cost that depends on the patch and not on the frame.

Kernels see only patches, so a frame's size, strides and channels never reach the compiler.
"""

from __future__ import annotations

import cv2
import numpy as np

from cf_tracker.box import Box
from cf_tracker.numeric.arrays import Array, Frame, Patch
from cf_tracker.numeric.jit import kernel

_WARP = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
_PACKING = {(): cv2.COLOR_GRAY2BGRA, (3,): cv2.COLOR_BGR2BGRA}


def sample(
    frame: Frame, region: Box, width: int, height: int, margin: int = 0, smooth_above: float = 2.0
) -> Patch:
    """`region` resized to `width` x `height`, plus `margin` more pixels on every side.

    Borders are replicated. Where a patch pixel spans more than `smooth_above` frame pixels, it
    averages four bilinear samples, which keeps most aliasing out.
    """
    step_x, step_y = region.w / width, region.h / height
    left, top = region.x - margin * step_x, region.y - margin * step_y
    width, height = width + 2 * margin, height + 2 * margin
    if step_x * step_y > smooth_above * smooth_above:
        return halved(_warped(frame, left, top, step_x / 2, step_y / 2, 2 * width, 2 * height), 0)
    return _warped(frame, left, top, step_x, step_y, width, height)


def _warped(
    frame: Frame, left: float, top: float, step_x: float, step_y: float, width: int, height: int
) -> Patch:
    # OpenCV copies an image with unusual strides, so it is shown only the part it needs.
    rows, columns = frame.shape[:2]
    x0, y0 = min(max(int(left) - 1, 0), columns - 1), min(max(int(top) - 1, 0), rows - 1)
    x1, y1 = max(int(left + step_x * width) + 2, x0 + 1), max(int(top + step_y * height) + 2, y0 + 1)
    to_frame = np.array(
        [[step_x, 0, left - x0 + (step_x - 1) / 2], [0, step_y, top - y0 + (step_y - 1) / 2]]
    )
    part = frame[y0:y1, x0:x1]
    pixels = cv2.warpAffine(part, to_frame, (width, height), None, _WARP, cv2.BORDER_REPLICATE)
    if pixels.shape[2:] in _PACKING:
        pixels = cv2.cvtColor(pixels, _PACKING[pixels.shape[2:]])
    return _packed(pixels)


def _packed(pixels: Array) -> Patch:
    return pixels.view(np.uint32).reshape(pixels.shape[:2])


def unpacked(patch: Patch) -> Array:
    """The patch as a BGRA image, without a copy."""
    return patch.view(np.uint8).reshape(*patch.shape, 4)


def remapped(patch: Patch, x: Array, y: Array) -> Patch:
    """The patch's values at pixel positions (x, y), two float32 arrays of one shape."""
    return _packed(cv2.remap(unpacked(patch), x, y, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE))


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
