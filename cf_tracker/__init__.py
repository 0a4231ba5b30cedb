"""Fast correlation-filter trackers that say when they have lost the target."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from cf_tracker.box import Box
from cf_tracker.decision import Decision, Phase
from cf_tracker.result import Result, State
from cf_tracker.trackers import create_tracker, tracker_names, tracker_settings

if TYPE_CHECKING:
    from cf_tracker.tracker import Tracker

__all__ = [
    "Box",
    "Decision",
    "Phase",
    "Result",
    "State",
    "Tracker",
    "create_tracker",
    "tracker_names",
    "tracker_settings",
]


def __getattr__(name: str) -> Any:
    # Importing `Tracker` loads Numba, which `cf-tracker --help` should not wait for.
    if name == "Tracker":
        from cf_tracker.tracker import Tracker

        return Tracker
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
