"""Frames whose brightness is corrected as patches are cut from them, at no cost for the rest."""

from __future__ import annotations

from typing import Any

import numpy as np

from cf_tracker.numeric.arrays import Array, Frame, Patch
from cf_tracker.numeric.jit import kernel


class TonedFrame(np.ndarray[Any, Any]):
    table: Array
    """For blue, green and red, the level that each of the 256 stands for."""


def toned(frame: Frame, table: Array | None) -> Frame:
    """`frame` without a copy, to be sampled through `table`."""
    if table is None:
        return frame
    view = frame.view(TonedFrame)
    view.table = table
    return view


@kernel("void(u4[:, ::1], u1[:, ::1])")
def look_up(patch: Patch, table: Array) -> None:
    pixels = patch.reshape(patch.size).view(np.uint8)
    for i in range(patch.size):
        for colour in range(3):
            pixels[4 * i + colour] = table[colour, pixels[4 * i + colour]]
