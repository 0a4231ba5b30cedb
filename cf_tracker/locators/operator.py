"""ECO's features and solver, which the first frame fits together."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from cf_tracker.box import Box
from cf_tracker.features.blocks import Block, BlockTransform, cubic
from cf_tracker.filters.continuous import ContinuousFilter, ContinuousSettings
from cf_tracker.filters.factorised import factorise
from cf_tracker.filters.normal import NormalEquations
from cf_tracker.filters.penalty import SpatialPenalty
from cf_tracker.locators.locator import FilterLocator, LoopSettings
from cf_tracker.locators.window import Window
from cf_tracker.numeric.arrays import Floats, Frame, Patch
from cf_tracker.numeric.components import principal_axes, second_moments
from cf_tracker.numeric.lanes import LANES
from cf_tracker.numeric.matrix import multiply
from cf_tracker.numeric.spectra import used_channels


@dataclass(frozen=True)
class OperatorSettings(ContinuousSettings, LoopSettings):
    """The continuous operator in the loop."""


def operator_locator(
    frame: Frame,
    box: Box,
    settings: OperatorSettings,
    describe: Callable[[Patch], Sequence[Block]],
    channels: Sequence[int],
) -> FilterLocator:
    """`channels` is how many each block is compressed to."""
    operator: _Operator

    def make_features(first: Patch, window: Window) -> _Operator:
        nonlocal operator
        operator = _Operator(first, window, settings, describe, channels)
        return operator

    return FilterLocator(
        frame, box, settings, lambda sample, *_: operator.solver(sample), make_features
    )


class _Operator:
    """Turns a patch into one spectrum, with each block's compressed channels side by side."""

    def __init__(
        self,
        first: Patch,
        window: Window,
        settings: ContinuousSettings,
        describe: Callable[[Patch], Sequence[Block]],
        channels: Sequence[int],
    ) -> None:
        self._describe, self._settings, self._grid = describe, settings, window.grid
        grid, blocks = window.grid, describe(first)
        self._cells = grid.rows * grid.columns
        self._transforms = [BlockTransform(block, grid, window.cell, cubic) for block in blocks]
        width = sum(channels) + -sum(channels) % LANES
        self._used = [used_channels(block.values) for block in blocks]
        spectra, projections = [], []
        for i, (block, transform) in enumerate(zip(blocks, self._transforms, strict=True)):
            spectra.append(
                transform(np.multiply(block.values, self._gain(block.values, self._used[i])))
            )
            axes = principal_axes(second_moments(block.values, about_mean=True), channels[i]).T
            before = sum(channels[:i])
            projections.append(np.pad(axes, ((0, 0), (before, width - before - channels[i]))))
        penalty = SpatialPenalty(grid, window.target, settings)
        self._equations = NormalEquations(window.centred_label, penalty, grid, width)
        self._fitted, projection = factorise(
            np.concatenate(spectra, axis=2),
            np.ascontiguousarray(np.concatenate(projections), np.float32),
            self._equations,
            self._cells,
            settings.projection_steps,
        )
        self._projections = np.split(projection, np.cumsum([len(p) for p in projections[:-1]]))

    def __call__(self, patch: Patch) -> Floats:
        spectra = []
        for i, (values, *_) in enumerate(self._describe(patch)):
            projection = np.multiply(self._projections[i], self._gain(values, self._used[i]))
            small = multiply(values.reshape(-1, values.shape[2]), projection)
            spectra.append(self._transforms[i](small.reshape(*values.shape[:2], -1)))
        return np.asarray(functools.reduce(np.add, spectra))

    def solver(self, sample: Floats) -> ContinuousFilter:
        return ContinuousFilter(sample, self._fitted, self._equations, self._settings, self._grid)

    def _gain(self, values: Floats, channels: int) -> float:
        """To a mean square of one, and from a DFT to Fourier coefficients."""
        count = values.shape[0] * values.shape[1] * channels
        return 1 / (math.sqrt(np.square(values).sum() / count + 1e-6) * self._cells)
