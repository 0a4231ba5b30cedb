"""The limits that hold whatever else is wanted: a least distance, a least height, a greatest range.

Each caps the speed toward its boundary at what the vehicle can still brake from.
"""

from __future__ import annotations

import math

from cf_tracker.control.settings import FollowSettings
from cf_tracker.control.situation import Aim, Vehicle, along, level, limited, unit
from cf_tracker.control.steering import least_distance

_SLOWER = 1.4
"""Times `response_time`: the vehicle may be slower than it is said to be."""
_MARGIN = 0.15
"""Metres kept inside each boundary."""
_BEND = 1.5
"""Times its lag, for which a vehicle keeps straight on before it takes a bend."""
_RETURN = 1.0
"""Speed for each metre outside, in 1/s."""


class Envelope:
    def __init__(self, home: complex) -> None:
        self._home, self._floor = home, -math.inf
        self.limit = ""
        """The parameter that last held the vehicle back, if one did."""

    def allowed(
        self,
        settings: FollowSettings,
        velocity: complex,
        vehicle: Vehicle,
        aim: Aim | None,
        warning: float,
    ) -> complex:
        """The nearest horizontal velocity that leaves `warning` seconds before it must brake."""
        if settings.vehicle == "ground":
            velocity = along(velocity, vehicle.heading) * vehicle.heading
        outward = vehicle.place - self._home
        # The range is a circle, so a vehicle that runs along it nears it too.
        lag = _SLOWER * settings.response_time + warning
        passing = along(level(vehicle.velocity), 1j * unit(outward))
        reach = math.hypot(abs(outward), _BEND * lag * passing)
        boundaries = [("max_range", unit(outward), settings.max_range - reach, 0.0)]
        if aim and aim.ranged and (least := least_distance(settings, aim.offset[2])):
            gap = level(aim.offset)
            receding = along(level(aim.velocity), unit(gap))
            # Only a target that is being followed is trusted to keep its distance.
            receding = receding if aim.pursued else min(receding, 0.0)
            boundaries.append(("min_distance", unit(gap), abs(gap) - least, receding))
        # Where they conflict, the last one wins.
        for name, way, room, receding in boundaries * 2:
            closing = along(level(vehicle.velocity), way) - receding
            excess = along(velocity, way) - receding - _speed(settings, room, closing, warning)
            if excess > 1e-9:
                velocity, self.limit = velocity - _yielding(settings, vehicle, way) * excess, name
        return limited(velocity, settings.max_speed)

    def allowed_climb(
        self, settings: FollowSettings, climb: float, vehicle: Vehicle, target_z: float | None
    ) -> float:
        """Without the target's height, its last one holds."""
        self._floor = self._floor if target_z is None else target_z
        room = vehicle.pose.position[2] - self._floor - settings.min_height
        if room == math.inf:
            return climb
        least = -_speed(settings, room, -vehicle.velocity[2], 0.0)
        self.limit = "min_height" if climb < least else self.limit
        return max(climb, least)


def _yielding(settings: FollowSettings, vehicle: Vehicle, way: complex) -> complex:
    """The change of velocity that adds one to the speed along `way`."""
    if settings.vehicle != "ground":
        return way
    # It cannot slide along a boundary; and side-on to one, no speed would help.
    share = along(vehicle.heading, way)
    return vehicle.heading * share / max(share * share, 0.04)


def _speed(settings: FollowSettings, room: float, closing: float, warning: float) -> float:
    """Toward a boundary that is `room` metres off, for a vehicle that nears it at `closing`."""
    room -= _MARGIN + max(closing, 0.0) * _SLOWER * settings.response_time
    if room < 0:
        return _RETURN * room
    braking, delay = settings.max_acceleration, warning + 1 / _RETURN / 2
    return math.sqrt((braking * delay) ** 2 + 2 * braking * room) - braking * delay
