"""The selected target's direction and position, from whatever calibration and depth there is."""

from __future__ import annotations

import re
from collections import deque
from dataclasses import dataclass
from typing import Any, NamedTuple

from numpy.typing import NDArray

from cf_tracker.geometry.camera import Camera, Vector
from cf_tracker.geometry.interface import GeometrySettings, TimedFrame, Tracked
from cf_tracker.geometry.ranging import depth_by_size, depth_in
from cf_tracker.stamps import NANOSECONDS, stamp_text

DEPTH_PATIENCE = 0.5
"""Seconds of image time without a matching depth image after which range by size takes over."""

_KEPT_DEPTHS = 4
_KEPT_SIGHTINGS = 30
_KEPT_CAMERAS = 4
_RECTIFIED = re.compile(r"(^|[/_])rect(ified)?([/_]|$)")


class Position(NamedTuple):
    stamp: int
    """Of the image in which the target was there."""
    point: Vector
    """Metres, in the optical frame."""


@dataclass(frozen=True)
class _Sighting:
    stamp: int
    time: float
    size: tuple[int, int]
    track: Tracked


class Geometry:
    def __init__(self, settings: GeometrySettings, image_topic: str) -> None:
        self.settings = settings
        self.problems: dict[str, str] = {}
        """What is wrong with `camera_info` or `depth`, by those names."""
        self._named_rectified = bool(_RECTIFIED.search(image_topic))
        self._cameras: dict[tuple[int, int], Camera] = {}
        self._depths: deque[tuple[int, NDArray[Any]]] = deque(maxlen=_KEPT_DEPTHS)
        self._waiting: deque[_Sighting] = deque(maxlen=_KEPT_SIGHTINGS)
        self._stamps: deque[int] = deque(maxlen=_KEPT_SIGHTINGS)
        self._newest: _Sighting | None = None
        self._depth_due = -1.0

    def add_camera_info(self, info: Any) -> None:
        kind = self.settings.image_geometry
        rectified = kind == "rectified" or (kind == "auto" and self._named_rectified)
        camera = Camera.from_info(info, rectified)
        self._cameras.pop(camera.size, None)
        self._cameras[camera.size] = camera
        if len(self._cameras) > _KEPT_CAMERAS:
            del self._cameras[next(iter(self._cameras))]

    def add_depth(self, depth: NDArray[Any], stamp: int, frame: TimedFrame | None) -> None:
        """`frame` is the newest image."""
        self._depths.append((stamp, depth))
        if frame is None:
            return
        (rows, columns), (width, height) = depth.shape, frame.size
        if abs(columns * height / (rows * width) - 1) > 0.02:
            self._depths.pop()
            raise ValueError(f"{columns}x{rows} depth is not aligned with {width}x{height} images")
        if self._depth_due < 0 or any(self._matches(stamp, each) for each in self._stamps):
            self._depth_due = frame.time + DEPTH_PATIENCE
            self.problems.pop("depth", None)

    def observe(self, frame: TimedFrame, track: Tracked | None) -> None:
        """Note the selected `track` as of the newest `frame`, or that there is none."""
        if frame.stamp not in self._stamps:
            self._stamps.append(frame.stamp)
        old = self._newest
        visible = track is not None and track.visible
        self._newest = (
            _Sighting(frame.stamp, frame.time, frame.size, track) if track and visible else None
        )
        if track is None:
            self.problems.clear()
        if not (old and self._newest and old.track.id == self._newest.track.id):
            self._waiting.clear()
        if self._newest and self._newest != old:
            self._waiting.append(self._newest)

    def bearing(self) -> Vector | None:
        return self._ray(self._newest) if self._newest else None

    def take_position(self) -> Position | None:
        if not self._waiting or not (self._depths or self._has_size()):
            return None
        newest = self._waiting[-1]
        sighting, depth = self._take_pair()
        if sighting is not None:
            self._depth_due = newest.time + DEPTH_PATIENCE
            self.problems.pop("depth", None)
        elif newest.time <= self._depth_due:
            return None
        else:
            sighting = newest
            if self._depths:
                self.problems["depth"] = (
                    f"the last is stamped {stamp_text(self._depths[-1][0])} and the image "
                    f"{stamp_text(newest.stamp)} (see depth_tolerance)"
                )
            if not self._has_size():
                return None
        while self._waiting and self._waiting[0].time <= sighting.time:
            self._waiting.popleft()
        return self._position(sighting, depth)

    def _matches(self, first: int, second: int) -> bool:
        return abs(first - second) <= self.settings.depth_tolerance * NANOSECONDS

    def _has_size(self) -> bool:
        return bool(self.settings.target_width or self.settings.target_height)

    def _take_pair(self) -> tuple[_Sighting, NDArray[Any]] | tuple[None, None]:
        """The newest depth image that has a sighting. It is used once."""
        for index in reversed(range(len(self._depths))):
            stamp, depth = self._depths[index]
            sighting = min(reversed(self._waiting), key=lambda each: abs(each.stamp - stamp))
            if self._matches(sighting.stamp, stamp):
                for _ in range(index + 1):
                    self._depths.popleft()
                return sighting, depth
        return None, None

    def _ray(self, sighting: _Sighting) -> Vector | None:
        camera = self._cameras.get(sighting.size)
        if camera is None:
            if self._cameras:
                sizes = (*next(reversed(self._cameras)), *sighting.size)
                self.problems["camera_info"] = "it is for {}x{}, not {}x{} images".format(*sizes)
            return None
        try:
            ray = camera.ray(*sighting.track.result.box.centre)
        except ValueError as error:
            self.problems["camera_info"] = str(error)
            return None
        self.problems.pop("camera_info", None)
        return ray

    def _position(self, sighting: _Sighting, depth: NDArray[Any] | None) -> Position | None:
        ray, result = self._ray(sighting), sighting.track.result
        if ray is None or ray[2] <= 0:
            return None
        z = None if depth is None else depth_in(depth, result.box, sighting.size)
        if z is None:
            size = self.settings.target_width, self.settings.target_height
            try:
                z = depth_by_size(self._cameras[sighting.size], result, *size)
            except ValueError as error:
                self.problems["camera_info"] = str(error)
        if z is None:
            return None
        return Position(sighting.stamp, (ray[0] * z / ray[2], ray[1] * z / ray[2], z))
