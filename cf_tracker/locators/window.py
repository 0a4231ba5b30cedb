"""The search window: which part of a frame a filter sees around a box, and at what resolution."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from cf_tracker.box import Box
from cf_tracker.features import hog
from cf_tracker.imaging.sampling import sample
from cf_tracker.numeric.arrays import Floats, Frame, Patch
from cf_tracker.numeric.fourier import basis, grid_of, lags, pair_plane
from cf_tracker.numeric.jit import kernel
from cf_tracker.numeric.lanes import LANES
from cf_tracker.numeric.peaks import waves
from cf_tracker.settings import Settings, setting

_LONGEST_SHARE = 0.6
"""Of the window, that a very thin box may fill."""


@dataclass(frozen=True)
class WindowSettings(Settings):
    """Where the filter looks."""

    cell = 1
    """Pixels of the resized window. Features with a choice of cell declare it as a setting."""

    window: float = setting(5.0, "Side of the search window over the box's.", within=(1, 8))
    window_squareness: float = setting(
        1.0, "0 shapes the window like the box; 1 makes it square.", within=(0, 1)
    )
    min_window: int = setting(
        150, "A smaller window is enlarged to this.", unit="px", within=(8, 512)
    )
    max_window: int = setting(
        200, "A larger window is shrunk to this. More is slower.", unit="px", within=(32, 512)
    )
    stretch: float = setting(
        0.0, "0 keeps the box's shape in the window; 1 resizes it to a square.", within=(0, 1)
    )
    smooth_above: float = setting(
        1.5, "Anti-alias when shrinking by more than this. Less is slower.", within=(1, 100)
    )
    label_sigma: float = setting(1 / 16, "Width of the label over the box's.", within=(0.01, 0.5))


class Window:
    """A grid of cells, fixed by the first box. Later boxes are resized to cover the same cells."""

    def __init__(self, box: Box, settings: WindowSettings) -> None:
        self.cell, self._smooth_above = settings.cell, settings.smooth_above
        side = settings.window * box.side
        zoom = min(max(side, settings.min_window), settings.max_window) / side / settings.cell
        # In cells from here on. The aspect limit bounds the grid for a box that is only a line.
        aspect = min(max(box.w / box.h, 1 / 16), 16) ** (1 - settings.stretch)
        width, height = box.side * zoom * math.sqrt(aspect), box.side * zoom / math.sqrt(aspect)
        shape = aspect ** ((1 - settings.window_squareness) / 2)
        share = max(_LONGEST_SHARE, 1 / settings.window)
        columns = max(round(max(side * zoom * shape, width / share)), LANES)
        rows = max(round(max(side * zoom / shape, height / share)), LANES)
        self.grid = grid_of(rows, columns)
        self.target = height, width
        """The box's extent in rows and columns."""
        sigma = settings.label_sigma * math.sqrt(max(int(width), 1) * max(int(height), 1))
        self.sigma = sigma
        """The label's width in cells."""
        self._profiles = [
            (basis(n, lags(n)) @ np.exp(-0.5 * (lags(n) / sigma) ** 2))[::2].repeat(2).astype("f4")
            for n in (rows, columns)
        ]
        self.centred_label = self.label(0, 0)
        self.size = columns * self.cell, rows * self.cell
        """Width and height of a patch, without its margin."""

    def cell_size(self, box: Box) -> tuple[float, float]:
        """Width and height of a cell in the frame, when the window is around `box`."""
        return box.w / self.target[1], box.h / self.target[0]

    def region(self, box: Box) -> Box:
        """What the window covers when it is around `box`."""
        return box.scaled(self.grid.columns / self.target[1], self.grid.rows / self.target[0])

    def patch(self, frame: Frame, box: Box) -> Patch:
        return sample(frame, self.region(box), *self.size, hog.MARGIN, self._smooth_above)

    def label(self, dx: float, dy: float) -> Floats:
        """The spectrum of the wanted response to a target displaced by so many cells."""
        return _label(
            self._profiles[0], self._profiles[1], self.grid.rows, self.grid.columns, dx, dy
        )


@kernel("f4[:, ::1](f4[::1], f4[::1], i8, i8, f8, f8)")
def _label(down: Floats, across: Floats, rows: int, columns: int, dx: float, dy: float) -> Floats:
    along_y, along_x = waves(rows, dy), waves(columns, dx)
    coefficients = np.empty((down.size, across.size), np.float32)
    for k in range(down.size):
        for j in range(across.size):
            coefficients[k, j] = down[k] * along_y[0, k] * across[j] * along_x[0, j]
    return pair_plane(coefficients, False).reshape((coefficients.size // 2, 2))
