"""The algorithms by name. Each module gives its `PRESETS` and a `start` that builds its locator."""

from __future__ import annotations

import functools
import importlib
from types import ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cf_tracker.settings import Settings
    from cf_tracker.tracker import Tracker

# Imported on first use, so that a tracker never pays for another's kernels.
_MODULES = {
    "strcf": "strcf",
    "dsst": "dsst",
    "hybrid": "hybrid",
    "siamese": "siamese",
    "mosse": "mosse",
    "csk": "csk",
    "kcf": "kcf",
    "cn": "cn",
    "stc": "stc",
    "samf": "samf",
    "fdsst": "fdsst",
    "ldes": "ldes",
    "cflb": "cflb",
    "bacf": "bacf",
    "srdcf": "srdcf",
    "autotrack": "autotrack",
    "drcf": "drcf",
    "staple": "staple",
    "mcct-h": "mcct_h",
    "parts": "parts",
    "eco-hc": "eco_hc",
    "hcf": "hcf",
    "eco": "eco",
}


def tracker_names() -> tuple[str, ...]:
    """The names that `create_tracker` accepts, the recommended one first."""
    return tuple(_MODULES)


def tracker_settings(name: str, preset: str = "default") -> Settings:
    """A tracker's settings under a preset, with their declarations."""
    presets: dict[str, Settings] = _module(name).PRESETS
    if not isinstance(preset, str) or preset not in presets:
        raise ValueError(f"unknown preset {preset!r}; there are {', '.join(presets)}")
    return presets[preset]


def create_tracker(name: str = "strcf", preset: str = "default", **settings: Any) -> Tracker:
    """A tracker with every kernel compiled. `settings` override those of the preset."""
    chosen: Any = tracker_settings(name, preset).changed(**settings)
    from cf_tracker.tracker import Tracker
    from cf_tracker.tracking.judge import Judge

    module = _module(name)
    if hasattr(module, "load"):  # weights: a missing file shows now, and not in the first frame
        module.load(chosen)
    start = functools.partial(module.start, settings=chosen)
    return Tracker(
        chosen, start, Judge if chosen.recover else getattr(module, "PAPER_JUDGE", Judge)
    )


def _module(name: str) -> ModuleType:
    if not isinstance(name, str) or name not in _MODULES:
        raise ValueError(f"unknown tracker {name!r}; there are {', '.join(_MODULES)}")
    return importlib.import_module(f"{__name__}.{_MODULES[name]}")
