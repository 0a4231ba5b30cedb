"""What `Geometry` reads of its caller's settings, frames and tracks."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol

from cf_tracker.geometry.pose import Pose
from cf_tracker.result import Result


class GeometrySettings(Protocol):
    """`PipelineSettings` declares and describes these."""

    @property
    def image_geometry(self) -> str: ...

    @property
    def target_width(self) -> float: ...

    @property
    def target_height(self) -> float: ...

    @property
    def depth_tolerance(self) -> float: ...

    @property
    def ground_height(self) -> float: ...

    @property
    def fixed_frame(self) -> str: ...

    @property
    def base_frame(self) -> str: ...

    @property
    def mount(self) -> Pose: ...


class TimedFrame(Protocol):
    @property
    def stamp(self) -> int:
        """Nanoseconds, as in the image's header."""

    @property
    def time(self) -> float:
        """Seconds on a clock that only goes forward."""

    @property
    def size(self) -> tuple[int, int]:
        """Width and height."""


class Tracked(Protocol):
    @property
    def id(self) -> str: ...

    @property
    def class_id(self) -> str: ...

    @property
    def guessed(self) -> bool:
        """Whether the box has yet to be seen to fit its object."""

    @property
    def result(self) -> Result: ...

    @property
    def visible(self) -> bool:
        """Whether the box was measured in the newest frame."""


@dataclass(frozen=True)
class Sighting:
    """The selected track in one frame in which it was measured."""

    stamp: int
    time: float
    size: tuple[int, int]
    track: Tracked
    whole: bool
    """The box is believed to fit the whole target, so that its size gives a range."""
