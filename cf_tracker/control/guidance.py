"""The control law with odometry: match the target's velocity, and close what error is left."""

from __future__ import annotations

import cmath
import math

from cf_tracker.control.envelope import Envelope
from cf_tracker.control.height import HOLDING_SPEED, Height
from cf_tracker.control.settings import FollowSettings
from cf_tracker.control.situation import Aim, Vehicle, along, level, limited, unit
from cf_tracker.control.steering import (
    Command,
    clamped,
    closing_speed,
    facing,
    least_distance,
    turn_rate,
)

_GRAVITY = 9.81
_BLENDING, _CALM_BLENDING, _NOISE = 0.1, 0.8, 0.5
"""Seconds in which the wanted velocity is taken up: a large change, and one well under `_NOISE`
m/s. A multirotor shows each flutter of its commands as a tilt; a ground robot only needs calm
when it speeds up."""
_NOISIER = 80.0
"""m/s more for each radian of noise in the attitude, which the target's velocity takes on."""
_INTRUSION = 0.1
"""Share of the distance: a target that is nearer by more is left half as fast again."""
_CLEARANCE = 0.4
"""Metres beyond `min_distance` that it aims for, at least."""
_HALF_TARGET, _BORDER = 0.3, math.radians(2)
"""What is to stay in view around the target's centre: metres, and an angle."""
_CREEP = 0.3
"""m/s² that the view always allows, or a target at the image's edge could never be approached."""
_WALKING, _PATH_MEMORY = 0.5, 0.7
"""The speed from which a target's path has a direction, and the seconds it is averaged over."""


class Guidance:
    """From one enabling to the next."""

    def __init__(self, vehicle: Vehicle) -> None:
        self.envelope = Envelope(vehicle.place)
        self._height = Height(vehicle.pose.position[2])
        self._path = 0j
        self.stop()

    def stop(self) -> None:
        """The last command was zero."""
        self._velocity = self._acceleration = self._achieved = 0j
        self._climb = self._turn = 0.0

    def command(
        self, settings: FollowSettings, vehicle: Vehicle, aim: Aim | None, elapsed: float
    ) -> Command:
        """Without an `aim`, it comes to rest."""
        envelope, heading, wanted = self.envelope, vehicle.heading, facing(settings, vehicle.mount)
        envelope.limit, ground = "", settings.vehicle == "ground"
        goal, bend = (
            self._goal(settings, vehicle, aim, elapsed) if aim and aim.pursued else (0j, 0j)
        )
        warning = _BLENDING + settings.max_acceleration / settings.max_jerk
        goal = envelope.allowed(settings, goal, vehicle, aim, warning)
        if ground:
            # Its wheels take the velocity round with them.
            self._velocity = math.copysign(abs(self._velocity), along(self._velocity, heading))
            self._velocity *= heading
            self._acceleration = along(self._acceleration, heading) * heading
        tilting = aim if not (ground or settings.gimbal or envelope.limit) else None
        self._accelerate(
            settings,
            goal,
            bend * (not envelope.limit),
            vehicle,
            elapsed,
            tilting and _view(vehicle, tilting, wanted),
        )
        late = envelope.allowed(settings, self._velocity, vehicle, aim, 0.0) - self._velocity
        self._velocity += limited(late, settings.max_acceleration * elapsed)

        ray, passing = (math.cos(wanted), math.sin(wanted), 0.0), 0.0
        if aim:
            ray, gap = aim.ray(heading), level(aim.offset)
            if aim.ranged and abs(gap) > 1:
                passing = ((level(aim.velocity) - level(vehicle.velocity)) / gap).imag
        self._turn = turn_rate(settings, ray, wanted, self._turn, elapsed, passing)
        if ground:
            return Command(along(self._velocity, heading), turn=self._turn)
        body = self._velocity / heading
        return Command(body.real, body.imag, self._up(settings, vehicle, aim, elapsed), self._turn)

    def _goal(
        self, settings: FollowSettings, vehicle: Vehicle, aim: Aim, elapsed: float
    ) -> tuple[complex, complex]:
        """A velocity, and the acceleration that circling the target takes."""
        # The vehicle lags its commands, so the error that counts is the one it is heading for.
        velocity = level(aim.velocity)
        gap = level(aim.offset) + settings.response_time * (velocity - level(vehicle.velocity))
        least = least_distance(settings, aim.offset[2])
        distance = max(settings.distance, least and least + _CLEARANCE)
        way = unit(level(aim.offset)) if distance else unit(gap)
        error = along(gap, way) - distance
        closing = closing_speed(settings, error)
        closing += settings.speed_gain / 2 * min(error + _INTRUSION * distance, 0.0)
        around = self._circling(settings, velocity, -way, elapsed) if distance else 0.0
        inward = around**2 / max(distance, 1.0)
        closing += inward * settings.response_time
        return limited(velocity + (closing - 1j * around) * way, settings.max_speed), inward * way

    def _circling(
        self, settings: FollowSettings, velocity: complex, side: complex, elapsed: float
    ) -> float:
        """The speed anticlockwise around the target, from which the vehicle lies to `side`."""
        if abs(velocity) > _WALKING:
            self._path += min(elapsed / _PATH_MEMORY, 1.0) * (unit(velocity) - self._path)
        if settings.station == "orbit":
            return settings.orbit_speed
        if settings.station == "nearest" or abs(self._path) < 0.5:
            return 0.0
        wanted = -self._path * cmath.rect(1, -math.radians(settings.station_angle))
        arc = cmath.phase(wanted / side) * settings.distance
        return clamped(closing_speed(settings, arc), abs(settings.orbit_speed))

    def _accelerate(
        self,
        settings: FollowSettings,
        goal: complex,
        bend: complex,
        vehicle: Vehicle,
        elapsed: float,
        view: tuple[complex, float, float] | None,
    ) -> None:
        change = goal - self._velocity
        # No harder than it can ease off from before the goal.
        most = min(settings.max_acceleration, math.sqrt(settings.max_jerk * abs(change)))
        calm = _CALM_BLENDING / (1 + (abs(change) / (_NOISE + _NOISIER * vehicle.jitter)) ** 2)
        if settings.vehicle == "ground":
            calm *= along(change, vehicle.heading) > 0
        wanted = limited(change / max(_BLENDING + calm, elapsed), most)
        wanted = limited(wanted + bend, settings.max_acceleration)
        if view:
            way, back, forth = view
            now, achieved = along(wanted, way), along(self._achieved, way)
            low, high = min(achieved - back, -_CREEP), max(achieved + forth, _CREEP)
            wanted += (min(max(now, low), high) - now) * way
        self._acceleration += limited(wanted - self._acceleration, settings.max_jerk * elapsed)
        self._velocity = limited(self._velocity + self._acceleration * elapsed, settings.max_speed)
        lag = elapsed / (settings.response_time + elapsed + 1e-9)
        self._achieved += lag * (self._acceleration - self._achieved)

    def _up(
        self, settings: FollowSettings, vehicle: Vehicle, aim: Aim | None, elapsed: float
    ) -> float:
        camera_z = vehicle.pose.applied(vehicle.mount.position)[2]
        target_z = camera_z + aim.offset[2] if aim and aim.pursued else None
        rising = aim.velocity[2] if aim and aim.pursued else 0.0
        climb = self._height.climb(settings, vehicle, target_z, rising, elapsed)
        climb = self._climb + clamped(climb - self._climb, settings.max_acceleration * elapsed)
        climb = self.envelope.allowed_climb(settings, climb, vehicle, self._height.target_z)
        self._climb = clamped(climb, settings.max_vertical_speed or HOLDING_SPEED)
        return self._climb


def _view(vehicle: Vehicle, aim: Aim, azimuth: float) -> tuple[complex, float, float]:
    """A multirotor tilts to accelerate, and takes a body-fixed camera with it.

    Gives the way the camera faces, and how much more acceleration back and forth along that
    would tilt the target to the image's edge.
    """
    way = vehicle.heading * cmath.rect(1, azimuth)
    axis = (vehicle.pose @ vehicle.mount).rotated((0.0, 0.0, 1.0))
    axis_dip, dip = (math.atan2(-each[2], along(level(each), way)) for each in (axis, aim.offset))
    size = _HALF_TARGET * abs(math.cos(dip)) / max(math.hypot(*aim.offset), 1.0) * aim.ranged
    room, below = vehicle.half_field - _BORDER - size, dip - axis_dip
    return way, _GRAVITY * (room - below), _GRAVITY * (room + below)
