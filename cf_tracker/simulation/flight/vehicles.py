"""How a vehicle answers velocity commands. A horizontal vector is a complex number, x + yj."""

from __future__ import annotations

import cmath
import math

from cf_tracker.control.gimbal import Pointing
from cf_tracker.control.situation import along, limited
from cf_tracker.control.steering import Command, clamped
from cf_tracker.geometry.camera import Vector
from cf_tracker.geometry.pose import Pose

_GRAVITY = 9.81
_GAIN, _DRAG = 1.8, 0.25
"""Acceleration for each m/s: of the velocity's error, and of the velocity."""
_MOST_THRUST = 5.7
"""m/s², sideways."""
_LAG, _WHEEL_LAG, _GIMBAL_LAG = 0.15, 0.3, 0.08
"""Seconds."""
_GIMBAL_RATE = 3.0
"""Radians a second."""


class Multirotor:
    """It tilts to accelerate."""

    def __init__(self, altitude: float) -> None:
        self.place = self.velocity = self._thrust = 0j
        self.z, self.climb, self.yaw, self.turn = altitude, 0.0, 0.0, 0.0

    @property
    def pose(self) -> Pose:
        lean = self._lean() / cmath.rect(1, self.yaw)
        rotation = Pose.turned(self.yaw, math.atan(lean.real), -math.atan(lean.imag)).rotation
        return Pose((self.place.real, self.place.imag, self.z), rotation)

    @property
    def twist(self) -> tuple[Vector, Vector]:
        """In its own frame."""
        velocity = self.velocity.real, self.velocity.imag, self.climb
        return self.pose.inverse().rotated(velocity), (0.0, 0.0, self.turn)

    def step(self, command: Command, seconds: float) -> None:
        self.turn += seconds / _LAG * (command.turn - self.turn)
        self.yaw += self.turn * seconds
        self._drive(complex(command.forward, command.left), command.up, seconds)
        self.place += self.velocity * seconds
        self.z += self.climb * seconds

    def _drive(self, wanted: complex, up: float, seconds: float) -> None:
        error = wanted * cmath.rect(1, self.yaw) - self.velocity
        thrust = limited(_GAIN * error + _DRAG * self.velocity, _MOST_THRUST)
        self._thrust += seconds / _LAG * (thrust - self._thrust)
        self.velocity += (self._thrust - _DRAG * self.velocity) * seconds
        self.climb += _GAIN * (up - self.climb) * seconds

    def _lean(self) -> complex:
        """The horizontal part of its z axis, over the vertical part."""
        return self._thrust / _GRAVITY


class GroundRobot(Multirotor):
    """It drives where it faces, and leans with the ground."""

    def __init__(self, gradient: complex) -> None:
        super().__init__(0.0)
        self._gradient, self._speed = gradient, 0.0

    def _drive(self, wanted: complex, up: float, seconds: float) -> None:
        self._speed += seconds / _WHEEL_LAG * (wanted.real - self._speed)
        self.velocity = cmath.rect(self._speed, self.yaw)
        self.climb = along(self.velocity, self._gradient)

    def _lean(self) -> complex:
        return -self._gradient


class Gimbal:
    """It keeps its camera level, and turns with the vehicle's heading."""

    def __init__(self, pitch: float) -> None:
        self.pitch, self.yaw = pitch, 0.0

    def step(self, wanted: Pointing, seconds: float) -> None:
        if math.isfinite(wanted.pitch + wanted.yaw):
            errors = wanted.pitch - self.pitch, math.remainder(wanted.yaw - self.yaw, math.tau)
            pitch_rate, yaw_rate = (each / _GIMBAL_LAG for each in errors)
        else:
            pitch_rate, yaw_rate = wanted.pitch_rate, wanted.yaw_rate
        self.pitch += clamped(pitch_rate, _GIMBAL_RATE) * seconds
        self.yaw += clamped(yaw_rate, _GIMBAL_RATE) * seconds

    def on(self, vehicle: Pose) -> Pose:
        """Its frame in the vehicle's."""
        level = Pose(vehicle.position, Pose.turned(vehicle.yaw + self.yaw, self.pitch).rotation)
        return vehicle.inverse() @ level
