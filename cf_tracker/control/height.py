"""A multirotor's climb, by odometry."""

from __future__ import annotations

from cf_tracker.control.settings import FollowSettings
from cf_tracker.control.situation import Vehicle
from cf_tracker.control.steering import clamped

HOLDING_SPEED = 1.0
"""Metres a second, while `max_vertical_speed` is 0."""

_FLAT = 0.6
"""Metres by which the target must rise or fall before the ground counts as sloping."""
_MEMORY, _SETTLING = 0.5, 1.0
"""Seconds: over which the target's height is averaged, and after which that is its first one."""


class Height:
    """Keeps `height` above the target. Without a vertical speed it keeps the first height instead,
    and on a slope the first height above the target."""

    def __init__(self, height: float) -> None:
        self.target_z: float | None = None
        self._wanted, self._first_z, self._seen_for = height, 0.0, 0.0
        self._sloping = False

    def climb(
        self,
        settings: FollowSettings,
        vehicle: Vehicle,
        target_z: float | None,
        rising: float,
        elapsed: float,
    ) -> float:
        """The target's height and climb; the first is None while it is not followed."""
        height, tied = vehicle.pose.position[2], self._sloping or settings.max_vertical_speed > 0
        if target_z is not None:
            self._take(settings, target_z, elapsed, vehicle.mount.position[2])
        elif tied:
            self._wanted = max(self._wanted, height - _FLAT)  # it does not go on down blindly
        error = self._wanted - height - settings.response_time / 2 * vehicle.velocity[2]
        limit = settings.max_vertical_speed or HOLDING_SPEED
        return clamped(settings.speed_gain * error + tied * rising, limit)

    def _take(self, settings: FollowSettings, z: float, elapsed: float, camera_z: float) -> None:
        mean = z if self.target_z is None else self.target_z
        self.target_z = mean = mean + min(elapsed / _MEMORY, 1.0) * (z - mean)
        self._seen_for += elapsed
        if settings.max_vertical_speed:
            self._wanted, self._first_z = mean + settings.height - camera_z, mean
        elif self._seen_for < _SETTLING:
            self._first_z = mean
        elif self._sloping or abs(mean - self._first_z) > _FLAT:
            self._wanted += mean - self._first_z
            self._sloping, self._first_z = True, mean
