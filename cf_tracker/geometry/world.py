"""The selected target in the fixed frame, and how the camera has turned from frame to frame."""

from __future__ import annotations

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from cf_tracker.box import Box
from cf_tracker.geometry.camera import Camera
from cf_tracker.geometry.estimate import Estimate, Estimator, first_range
from cf_tracker.geometry.interface import Sighting
from cf_tracker.geometry.navigation import Navigation, Placement
from cf_tracker.geometry.pose import Pose
from cf_tracker.geometry.ranging import TOO_CLOSE
from cf_tracker.geometry.silhouette import View
from cf_tracker.numeric.arrays import Array

POSE_PATIENCE = 0.5
"""Seconds of image time for which a box is kept for a pose that is late."""

_NOTICEABLE = 4.0
"""Times the attitude's noise: a smaller turn is better measured in the picture."""
_STILL = 0.02, 0.005
"""Metres and radians within which a camera has not moved."""


class Located(NamedTuple):
    """The target at an image's stamp, in the fixed frame as it was then."""

    stamp: int
    frame: str
    estimate: Estimate


class CameraView(NamedTuple):
    """What a controller needs to know of the camera."""

    stamp: int
    mount: Pose
    from_tf: bool
    half_field: float


class Moment(NamedTuple):
    """One image."""

    stamp: int
    time: float
    camera: Camera
    is_new: bool
    """Its picture has not been seen before."""
    placement: Placement | None


class World:
    def __init__(self, navigation: Navigation) -> None:
        self._navigation = navigation
        self.newest: Moment | None = None
        self._pictured: Pose | None = None
        """The camera's pose at the last new picture."""
        self._id = ""
        self._estimator: Estimator | None = None
        self._waiting: deque[tuple[Moment, Sighting | None]] = deque(maxlen=64)
        self._depths: deque[tuple[Sighting, float]] = deque(maxlen=8)
        self._located: Located | None = None
        self._barred_until = -math.inf

    def advance(self, stamp: int, time: float, camera: Camera | None, is_new: bool) -> Array | None:
        """Go on to the next image. Gives the homography from the last new picture, if known."""
        if camera is None or not stamp:
            self.newest = self._pictured = None
            return None
        old, placement = self.newest, self._navigation.placement(stamp)
        before, pose = self._pictured, placement and placement.pose
        if not is_new and pose and before:
            is_new = _is_still(before, pose)  # then the picture is as it should be
        self.newest = Moment(stamp, time, camera, is_new, placement)
        if not is_new:
            return None
        self._pictured = pose
        if not (old and old.camera == camera and before and pose):
            return None
        if before.angle_to(pose) <= _NOTICEABLE * self._navigation.odometry.jitter:
            return None
        return camera.homography(np.array((pose.inverse() @ before).axes))

    def expected_box(self, track_id: str) -> Box | None:
        """Where the newest image should show that track's target."""
        moment, estimator = self.newest, self._estimator
        if not (moment and moment.placement and estimator and track_id == self._id):
            return None
        pose = moment.placement.pose
        seen = pose and estimator.expected(pose, moment.time)
        return seen and seen.in_image(moment.camera)

    def observe(self, track_id: str, sighting: Sighting | None, live: bool) -> None:
        """Note the selected track in the newest image. Without `live`, the camera has failed."""
        if track_id != self._id:
            self._id, self._estimator, self._located = track_id, None, None
            self._waiting.clear()
            self._depths.clear()
        if track_id and live and self.newest and self._navigation.odometry.last:
            self._waiting.append((self.newest, sighting if self.newest.is_new else None))

    def add_depth(self, sighting: Sighting, depth: float) -> None:
        if depth == TOO_CLOSE:  # whatever else says
            self._estimator, self._barred_until = None, sighting.time + POSE_PATIENCE
        elif sighting.track.id == self._id and self._navigation.odometry.last:
            self._depths.append((sighting, depth))

    def take(self) -> Located | None:
        """The estimate at the newest image that has a pose, once for an image."""
        waiting = self._waiting
        while waiting:
            moment, sighting = waiting[0]
            placement = moment.placement
            if not (placement and placement.pose):
                placement = self._navigation.placement(moment.stamp)
            if placement and placement.pose:
                self._take(moment, sighting, placement.pose)
            elif waiting[-1][0].time - moment.time < POSE_PATIENCE:
                break
            waiting.popleft()
        self._take_depths()
        located, self._located = self._located, None
        return located

    def view(self) -> CameraView | None:
        """Of the newest image, once there is odometry or TF."""
        moment = self.newest
        placement = moment and moment.placement
        if not (moment and placement and (placement.from_tf or placement.pose)):
            return None
        mount, from_tf, _ = placement
        return CameraView(moment.stamp, mount, from_tf, moment.camera.half_field)

    def _take(self, moment: Moment, sighting: Sighting | None, pose: Pose) -> None:
        if sighting and (view := self._view(moment.camera, sighting, pose)):
            self._see(view, moment.time)
        if self._estimator:
            odometry = self._navigation.odometry
            assert odometry.last is not None
            back = odometry.correction(moment.stamp).inverse()
            estimate = _moved(self._estimator.at(moment.time), back)
            self._located = Located(moment.stamp, odometry.last.frame, estimate)

    def _see(self, view: View, time: float) -> None:
        settings = self._navigation.settings
        if self._estimator and self._estimator.see(view, time):
            return
        self._estimator = None
        if time > self._barred_until and first_range(settings, view):
            self._estimator = Estimator(settings, view, time)

    def _take_depths(self) -> None:
        """A depth image may come after its frame's box has been used."""
        while self._depths and self.newest:
            sighting, depth = self._depths[0]
            if self._waiting and self._waiting[0][0].time <= sighting.time:
                return
            self._depths.popleft()
            placement = self._navigation.placement(sighting.stamp)
            if not (placement and placement.pose):
                continue
            if self._estimator:
                self._estimator.range_to(placement.pose, depth, sighting.time)
            elif view := self._view(self.newest.camera, sighting, placement.pose):
                self._see(view._replace(depth=depth), sighting.time)

    def _view(self, camera: Camera, sighting: Sighting, pose: Pose) -> View | None:
        settings, result = self._navigation.settings, sighting.track.result
        whole = sighting.whole and not result.partly_hidden
        stated = bool(settings.target_width or settings.target_height)
        try:
            return View.of(
                camera, result.box, pose, whole, stated, self._navigation.odometry.jitter
            )
        except ValueError:  # the lens model has no ray there, which the bearing reports
            return None


def _is_still(before: Pose, now: Pose) -> bool:
    return math.dist(before.position, now.position) < _STILL[0] and before.angle_to(now) < _STILL[1]


def _moved(estimate: Estimate, pose: Pose) -> Estimate:
    if pose == Pose():
        return estimate
    turn = np.kron(np.eye(2), pose.axes)
    position, velocity, covariance = estimate
    return Estimate(pose.applied(position), pose.rotated(velocity), turn @ covariance @ turn.T)
