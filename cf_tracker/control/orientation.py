"""What the follower knows of its own vehicle, and where that puts the tracker's measurements."""

from __future__ import annotations

import math

from cf_tracker.control.news import MAX_AGE, Fix, is_fresh
from cf_tracker.control.settings import FollowSettings
from cf_tracker.control.situation import Aim, Vehicle
from cf_tracker.geometry.camera import Vector
from cf_tracker.geometry.odometry import Odometry, Reading
from cf_tracker.geometry.pose import Pose
from cf_tracker.geometry.world import CameraView
from cf_tracker.stamps import NANOSECONDS

_USUAL_HALF_FIELD = math.radians(25)
_DRIFT, _COASTING = 1.0, 1.5
"""A vehicle that is stopped stays within so many metres, plus so many seconds of its speed."""


class Orientation:
    def __init__(self) -> None:
        self.view: CameraView | None = None
        """The tracker's latest word on the camera."""
        self.displaced = False
        """Odometry came back from an outage in another place, so earlier places mean nothing."""
        self._odometry, self._arrival = Odometry(), -math.inf

    def add_odometry(self, reading: Reading, now: float) -> None:
        odometry, jump, outage = self._odometry, self._odometry.jump, None
        if odometry.last and now - self._arrival >= MAX_AGE:
            reach = _DRIFT + _COASTING * math.hypot(*odometry.velocity())
            outage = odometry.trail.poses[-1].position, reach
        odometry.add(reading)
        if odometry.last is not reading:
            return
        self._arrival = now
        if outage:
            moved = math.dist(outage[0], odometry.trail.poses[-1].position) > outage[1]
            self.displaced |= moved or odometry.jump is not jump

    def mount(self, settings: FollowSettings) -> Pose | None:
        """The camera's pose on the vehicle; None for a gimbal that TF does not report."""
        if self.view and self.view.from_tf:
            return self.view.mount
        if settings.gimbal:
            return None
        return self.view.mount if self.view else settings.mount

    def vehicle(self, settings: FollowSettings, now: float, clock: int) -> Vehicle | None:
        """At `clock`; None without fresh odometry."""
        odometry, last = self._odometry, self._odometry.last
        if last is None or not is_fresh(last.stamp, self._arrival, now, clock):
            return None
        pose, velocity = odometry.trail.poses[-1], odometry.velocity()
        pose = pose._replace(position=_ahead(pose.position, velocity, clock - last.stamp))
        half_field = self.view.half_field if self.view else _USUAL_HALF_FIELD
        mount = self.mount(settings) or settings.mount
        return Vehicle(pose, velocity, mount, half_field, odometry.jitter)

    def aim_at(self, vehicle: Vehicle, fix: Fix, stamp: int, clock: int) -> Aim:
        """Carried on from its image's stamp to the present."""
        correction = self._odometry.correction(stamp)
        velocity = correction.rotated(fix.velocity)
        position = _ahead(correction.applied(fix.position), velocity, clock - stamp)
        return Aim(_from_camera(vehicle, position), velocity, ranged=True)

    def aim_along(self, vehicle: Vehicle, seen: Vector, stamp: int, ranged: bool) -> Aim:
        """From a ray or a point in the optical frame of the image with `stamp`."""
        camera = (self._odometry.trail.at(stamp) or vehicle.pose) @ vehicle.mount
        if not ranged:
            return Aim(camera.rotated(seen))
        return Aim(_from_camera(vehicle, camera.applied(seen)), ranged=True, pursued=True)


def _ahead(position: Vector, velocity: Vector, nanoseconds: int) -> Vector:
    (x, y, z), (u, v, w), seconds = position, velocity, nanoseconds / NANOSECONDS
    return x + u * seconds, y + v * seconds, z + w * seconds


def _from_camera(vehicle: Vehicle, position: Vector) -> Vector:
    (x, y, z), (a, b, c) = position, vehicle.pose.applied(vehicle.mount.position)
    return x - a, y - b, z - c
