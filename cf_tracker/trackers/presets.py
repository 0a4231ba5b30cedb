"""What the presets of several trackers share."""

from __future__ import annotations

from typing import Any, TypeVar

from cf_tracker.settings import Settings
from cf_tracker.trackers.defaults import SCALE_FILTER

_SettingsT = TypeVar("_SettingsT", bound=Settings)

FAST_SCALE_FILTER: dict[str, Any] = {
    "scale_samples": 17,
    "scale_step": 1.02 ** (33 / 17),
    "size_sigma": 17 / 16,
}
"""fDSST's: the range of DSST's 33 samples, from 17."""


def presets(paper: _SettingsT, **changes: Any) -> dict[str, _SettingsT]:
    """The default is the paper's algorithm with recovery, sub-cell peaks and `changes`."""
    paper = paper.changed(parabolic_start=True)  # our windows have fewer cells than the papers'
    if "size_in_view" in paper.declarations():
        changes["size_in_view"] = SCALE_FILTER["size_in_view"]
    return {"default": paper.changed(recover=True, newton_steps=5, **changes), "paper": paper}
