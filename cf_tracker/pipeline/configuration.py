"""Everything that decides a pipeline's results, built from one flat set of named values."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from cf_tracker import Tracker, create_tracker, tracker_names, tracker_settings
from cf_tracker.settings import Settings, setting

_SettingsT = TypeVar("_SettingsT", bound=Settings)

GIVE_UP_AFTER = 10.0
"""Seconds. The library searches for ever by default; a vehicle should be told when to stop."""


@dataclass(frozen=True)
class PipelineSettings(Settings):
    tracker: str = setting("strcf", "The tracking algorithm.", choices=tracker_names())
    preset: str = setting(
        "default",
        "The tracker's starting settings: ours, or the published ones.",
        choices=("default", "paper"),
    )
    auto_start: str = setting(
        "once",
        "When a detection starts a track: for the first target only, never, or whenever there is "
        "no target.",
        choices=("once", "never", "always"),
    )
    detection_min_score: float = setting(
        0.5, "Detections that score less are ignored.", within=(0.0, 1.0)
    )
    detection_classes: tuple[str, ...] = setting(
        (), "Classes that may start a track; empty for any.", items=str
    )
    history_seconds: float = setting(
        2.0,
        "How long frames are kept, so that a late detection or request starts in its own frame.",
        unit="s",
        within=(0.0, 30.0),
    )
    history_megabytes: int = setting(
        128,
        "The most memory that kept frames may take; the newest is always kept.",
        unit="MB",
        within=(0, 4096),
    )
    stamp_tolerance: float = setting(
        0.04,
        "When the frame with a detection's or request's stamp was skipped, the nearest frame "
        "within this time stands in.",
        unit="s",
        within=(0.0, 1.0),
    )


@dataclass(frozen=True)
class Configuration:
    pipeline: PipelineSettings
    tracker: Settings

    @classmethod
    def from_values(cls, values: Mapping[str, Any]) -> Configuration:
        """Defaults, changed by the `values` that name a setting. A bad value is a ValueError."""
        pipeline = overridden(PipelineSettings(), values)
        preset = tracker_settings(pipeline.tracker, pipeline.preset)
        return cls(pipeline, overridden(preset, {"give_up_after": GIVE_UP_AFTER, **values}))

    def create_tracker(self) -> Tracker:
        settings = dataclasses.asdict(self.tracker)
        return create_tracker(self.pipeline.tracker, preset=self.pipeline.preset, **settings)


def overridden(settings: _SettingsT, values: Mapping[str, Any]) -> _SettingsT:
    """`settings` with those of a parameter file's `values` that it declares."""
    changes = {}
    for name, declaration in settings.declarations().items():
        if name not in values:
            continue
        value = values[name]
        if declaration.many and declaration.kind is str and isinstance(value, (list, tuple)):
            # YAML reads the class list [0, 2] as numbers, and ROS can only write [""] for none.
            value = [str(item) if type(item) is int else item for item in value if item != ""]
        changes[name] = value
    return settings.changed(**changes)
