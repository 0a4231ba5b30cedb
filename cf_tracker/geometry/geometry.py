"""The selected target's direction and position, from whatever calibration and depth there is."""

from __future__ import annotations

import re
from collections import deque
from typing import Any, NamedTuple

from numpy.typing import NDArray

from cf_tracker.geometry.camera import Camera, Vector
from cf_tracker.geometry.interface import GeometrySettings, Sighting, TimedFrame, Tracked
from cf_tracker.geometry.navigation import Navigation
from cf_tracker.geometry.outline import PEOPLE, Outline
from cf_tracker.geometry.ranging import TOO_CLOSE, cut_edges, depth_by_size, depth_in
from cf_tracker.geometry.world import World
from cf_tracker.numeric.arrays import Array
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


class Geometry:
    def __init__(self, settings: GeometrySettings, image_topic: str) -> None:
        self.navigation = Navigation(settings)
        self.world = World(self.navigation)
        self.problems: dict[str, str] = {}
        """What is wrong with `camera_info` or `depth`, by those names."""
        self._named_rectified = bool(_RECTIFIED.search(image_topic))
        self._cameras: dict[tuple[int, int], Camera] = {}
        self._depths: deque[tuple[int, NDArray[Any]]] = deque(maxlen=_KEPT_DEPTHS)
        self._waiting: deque[Sighting] = deque(maxlen=_KEPT_SIGHTINGS)
        self._stamps: deque[int] = deque(maxlen=_KEPT_SIGHTINGS)
        self._newest: Sighting | None = None
        self._depth_due = -1.0
        self._noted: tuple[float, str] | None = None
        """The time and the track that the world was last told of."""
        self._outline, self._outlined = Outline(), ("", (0, 0))

    @property
    def settings(self) -> GeometrySettings:
        return self.navigation.settings

    def add_camera_info(self, info: Any) -> None:
        kind = self.settings.image_geometry
        rectified = kind == "rectified" or (kind == "auto" and self._named_rectified)
        camera = Camera.from_info(info, rectified)
        self._cameras.pop(camera.size, None)
        self._cameras[camera.size] = camera
        if len(self._cameras) > _KEPT_CAMERAS:
            del self._cameras[next(iter(self._cameras))]

    def advance(self, stamp: int, time: float, size: tuple[int, int], is_new: bool) -> Array | None:
        """Go on to the next image, and give the homography of the camera's turn, if it is known."""
        return self.world.advance(stamp, time, self._cameras.get(size), is_new)

    def add_depth(self, depth: NDArray[Any], stamp: int, frame: TimedFrame | None) -> None:
        """`frame` is the newest image."""
        if frame and (cause := _misfit(depth, frame.size)):
            raise ValueError(cause)
        self._depths.append((stamp, depth))
        if frame is None:
            return
        if self._depth_due < 0 or any(self._matches(stamp, each) for each in self._stamps):
            self._depth_due = frame.time + DEPTH_PATIENCE
            self.problems.pop("depth", None)

    def observe(self, frame: TimedFrame, track: Tracked | None, live: bool) -> None:
        """Note the selected `track` as of the newest `frame`, or that there is none.

        Without `live`, the camera has stopped sending new pictures.
        """
        if frame.stamp not in self._stamps:
            self._stamps.append(frame.stamp)
        old, self._newest = self._newest, None
        if track and track.visible:
            known = old and (old.time, old.track) == (frame.time, track)
            self._newest = old if known else self._sighting(frame, track)
        if track is None:
            self.problems.clear()
        if not (old and self._newest and old.track.id == self._newest.track.id):
            self._waiting.clear()
        if self._newest and self._newest is not old:
            self._waiting.append(self._newest)
        noted, self._noted = self._noted, (frame.time, track.id if track else "")
        if noted != self._noted:
            self.world.observe(self._noted[1], self._newest, live or self._newest is not None)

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

    def _sighting(self, frame: TimedFrame, track: Tracked) -> Sighting:
        if self._outlined != (track.id, frame.size) or track.guessed:
            self._outline, self._outlined = Outline(), (track.id, frame.size)
        width, height = self.settings.target_width, self.settings.target_height
        whole, box = not track.guessed, track.result.box
        if any(cut_edges(box, frame.size)):
            pass  # its shape says nothing, and its size gives no range
        # With both sizes, the side that is left whole gives the nearer range.
        elif height and not width:
            whole &= self._outline.is_whole(
                frame.time, box.h, box.w, track.class_id.lower() in PEOPLE
            )
        elif width and not height:
            whole &= self._outline.is_whole(frame.time, box.w, box.h, False)
        return Sighting(frame.stamp, frame.time, frame.size, track, whole)

    def _matches(self, first: int, second: int) -> bool:
        return abs(first - second) <= self.settings.depth_tolerance * NANOSECONDS

    def _has_size(self) -> bool:
        return bool(self.settings.target_width or self.settings.target_height)

    def _take_pair(self) -> tuple[Sighting, NDArray[Any]] | tuple[None, None]:
        """The newest depth image that has a sighting. It is used once."""
        for index in reversed(range(len(self._depths))):
            stamp, depth = self._depths[index]
            sighting = min(reversed(self._waiting), key=lambda each: abs(each.stamp - stamp))
            if self._matches(sighting.stamp, stamp):
                for _ in range(index + 1):
                    self._depths.popleft()
                return sighting, depth
        return None, None

    def _ray(self, sighting: Sighting) -> Vector | None:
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

    def _position(self, sighting: Sighting, depth: NDArray[Any] | None) -> Position | None:
        ray, result = self._ray(sighting), sighting.track.result
        if ray is None or ray[2] <= 0:
            return None
        if depth is not None and (cause := _misfit(depth, sighting.size)):
            self.problems["depth"], depth = cause, None
        z = None if depth is None else depth_in(depth, result.box, sighting.size)
        if z is not None:
            self.world.add_depth(sighting, z)
        if (
            z is None
            and sighting.whole
            and (placement := self.navigation.placement(sighting.stamp))
        ):
            settings, camera = self.settings, self._cameras[sighting.size]
            up = (placement.pose or placement.mount).axes[2]
            try:
                z = depth_by_size(camera, result, settings.target_width, settings.target_height, up)
            except ValueError as error:
                self.problems["camera_info"] = str(error)
        if z is None or z == TOO_CLOSE:
            return None
        return Position(sighting.stamp, (ray[0] * z / ray[2], ray[1] * z / ray[2], z))


def _misfit(depth: NDArray[Any], size: tuple[int, int]) -> str:
    """Why a depth image cannot belong to images of that width and height, if it cannot."""
    (rows, columns), (width, height) = depth.shape, size
    if abs(columns * height / (rows * width) - 1) <= 0.02:
        return ""
    return f"{columns}x{rows} depth is not aligned with {width}x{height} images"
