"""DRCF, dual regularisation by saliency: Fu, Xu, Lin, Guo, Liu and Zhang, TGRS 2020."""

from __future__ import annotations

from dataclasses import dataclass

from cf_tracker.box import Box
from cf_tracker.features.saliency import salient_cells
from cf_tracker.features.stack import FeatureSettings
from cf_tracker.filters.admm import Admm
from cf_tracker.filters.masked import MaskedFilter, MaskedSettings
from cf_tracker.locators.locator import FilterLocator, LoopSettings, ReuseSettings
from cf_tracker.locators.window import Window
from cf_tracker.numeric.arrays import Floats, Frame
from cf_tracker.scale.filter import SizeSettings
from cf_tracker.trackers.presets import presets
from cf_tracker.tracking.settings import TrackSettings

_SALIENT_ABOVE = 20
"""Pixels. A smaller target has no outline to find."""
_LEAST_SHARE = 0.25
"""Of the box. With less, it is something else in the window that stands out."""


@dataclass(frozen=True)
class DrcfSettings(
    TrackSettings, MaskedSettings, ReuseSettings, SizeSettings, FeatureSettings, LoopSettings
):
    """Every setting of `drcf`."""


PRESETS = presets(
    DrcfSettings(
        label_sigma=0.062,
        reuse_within=4.0,
        learning_rate=0.0193,
        penalty_growth=0.1,
        scale_samples=33,
        scale_step=1.0385,
    )
)


def start(frame: Frame, box: Box, settings: DrcfSettings) -> FilterLocator:
    def solver(sample: Floats, label: Floats, window: Window) -> MaskedFilter:
        admm = Admm(window.grid, window.target, settings.support)
        salient = salient_cells(window.patch(frame, box), window.grid.rows, window.grid.columns)
        mask = salient[admm.support]
        usable = min(box.w, box.h) > _SALIENT_ABOVE and mask.mean() > _LEAST_SHARE
        return MaskedFilter(sample, label, settings, window.grid, admm, mask if usable else None)

    return FilterLocator(frame, box, settings, solver)
