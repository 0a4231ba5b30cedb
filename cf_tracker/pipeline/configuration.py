"""Everything that decides a pipeline's results, built from one flat set of named values."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from cf_tracker import create_tracker, tracker_names, tracker_settings
from cf_tracker.box import MIN_SIDE
from cf_tracker.geometry.mount import MountSettings
from cf_tracker.settings import Settings, setting

if TYPE_CHECKING:
    # Importing it loads Numba, which the follower and the painter do without.
    from cf_tracker import Tracker

_SettingsT = TypeVar("_SettingsT", bound=Settings)

GIVE_UP_AFTER = 10.0
"""Seconds. The library searches for ever by default; a vehicle should be told when to stop."""

MAX_TARGETS = 32


@dataclass(frozen=True)
class PipelineSettings(MountSettings):
    tracker: str = setting("strcf", "The tracking algorithm.", choices=tracker_names())
    preset: str = setting(
        "default",
        "The tracker's starting settings: ours, or the published ones.",
        choices=("default", "paper"),
    )
    auto_start: str = setting(
        "once",
        "When a detection starts a track: for the first target only, never, or whenever there is "
        "room.",
        choices=("once", "never", "always"),
    )
    max_targets: int = setting(
        1,
        "Targets tracked at once. A request beyond it replaces a lost target, or the oldest.",
        within=(1, MAX_TARGETS),
    )
    initial_box: tuple[float, ...] = setting(
        (), "Left, top, width and height of a target in the first frame, in pixels.", items=float
    )
    click_size: float = setting(
        64.0,
        "Side of the box that a click starts on when no detection is under it.",
        unit="px",
        within=(MIN_SIDE, 2048.0),
    )
    detection_min_score: float = setting(
        0.5, "Detections that score less are ignored.", within=(0.0, 1.0)
    )
    detection_classes: tuple[str, ...] = setting(
        (), "Classes that may start a track; empty for any.", items=str
    )
    detection_size: tuple[int, ...] = setting(
        (),
        "Width and height of the detector's coordinates, if they are not the image's pixels.",
        within=(0, 16384),
        items=int,
    )
    detection_fit: str = setting(
        "stretch",
        "How the detector fitted the image to detection_size: stretched, or padded on both sides.",
        choices=("stretch", "letterbox"),
    )
    history_seconds: float = setting(
        2.0,
        "How long frames are kept, so that a late detection or request starts in its own frame.",
        unit="s",
        within=(0.0, 30.0),
    )
    history_megabytes: int = setting(
        66,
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
    restart_on_time_jump: bool = setting(
        False, "For looping bags: when stamps jump back, end every track and start as configured."
    )
    image_geometry: str = setting(
        "auto",
        "Whether the image still has its lens distortion. auto is rectified if the topic's name "
        "has the word rect.",
        choices=("auto", "raw", "rectified"),
    )
    target_width: float = setting(
        0.0, "The target's real width, for range by size; 0 if unknown.", unit="m", within=(0, 1000)
    )
    target_height: float = setting(
        0.0,
        "Its real height. Alone, it is that of an upright target; with both, the nearer range is "
        "taken.",
        unit="m",
        within=(0, 1000),
    )
    depth_tolerance: float = setting(
        0.02,
        "The most by which the stamps of an image and its depth image may differ.",
        unit="s",
        within=(0.0, 1.0),
    )

    ground_height: float = setting(
        0.0,
        "Of the ground at the fixed frame's origin. Ignored if the other ranges contradict it.",
        unit="m",
        within=(-10000, 10000),
    )
    fixed_frame: str = setting("odom", "The frame whose TF stands in while no odom has arrived.")
    base_frame: str = setting("base_link", "The vehicle's frame in TF, unless odom names one.")
    target_frame: str = setting("target", "The TF frame to publish; empty for none.")

    def __post_init__(self) -> None:
        super().__post_init__()
        # An empty list has no type in ROS, so zeros stand for it.
        for name in ("initial_box", "detection_size"):
            if not any(getattr(self, name)):
                object.__setattr__(self, name, ())
        box, size = self.initial_box, self.detection_size
        if box and not (len(box) == 4 and math.isfinite(sum(box)) and min(box[2:]) >= MIN_SIDE):
            raise ValueError(
                f"initial_box must be x, y and two sides of at least {MIN_SIDE:g}, not {list(box)}"
            )
        if size and not (len(size) == 2 and all(size)):
            raise ValueError(f"detection_size must be a width and a height, not {list(size)}")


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

    def rehearse(self) -> None:
        """Tables and models are made on first use, which must not hold up a camera's frames."""
        noise = np.random.default_rng(0).integers(0, 256, (128, 128, 3), np.uint8)
        tracker = self.create_tracker()
        tracker.init(noise, (40, 40, 48, 48))
        tracker.update(noise)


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
