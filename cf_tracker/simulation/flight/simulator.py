"""The vehicle, its sensors and the people around it, one tick at a time."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cf_tracker.box import Box
from cf_tracker.control.gimbal import Pointing
from cf_tracker.control.settings import FollowSettings
from cf_tracker.control.situation import along, level
from cf_tracker.control.steering import Command
from cf_tracker.geometry.camera import Camera, Vector
from cf_tracker.geometry.pose import OPTICAL, Pose
from cf_tracker.numeric.arrays import Frame
from cf_tracker.pipeline import Detection
from cf_tracker.simulation.detector import Detector
from cf_tracker.simulation.flight.landscape import Landscape
from cf_tracker.simulation.flight.mission import Mission, cast, roofs
from cf_tracker.simulation.flight.vehicles import Gimbal, GroundRobot, Multirotor
from cf_tracker.stamps import NANOSECONDS

TICK = 0.01
"""Seconds. Odometry comes with each."""
FPS = 20
SIZE, FIELD_OF_VIEW = (640, 480), 80.0
USUAL_HEIGHT = 1.7
"""Metres, of a target whose `target_height` is not set."""
DRONE = {"camera_pitch": 30.0, "distance": 5.0, "max_speed": 8.0, "max_acceleration": 3.0}
"""The follower's parameters for a multirotor that keeps up with a runner."""

_EPOCH = 1000 * NANOSECONDS
_LATENCIES, _DETECTOR_LATENCY = (0.08, 0.15), 0.1
"""Seconds: the camera's, and the detector's after that. It takes every other frame."""
_ROBOT_CAMERA = 0.6
"""Metres above the ground."""
_ATTITUDE_NOISE, _ATTITUDE_MEMORY = math.radians(1), 1.0
"""Half of its variance is new in each message, and half wanders over so many seconds."""
_DRIFT = 0.05
"""Metres, over the root of the seconds."""


class Shot(NamedTuple):
    stamp: int
    image: Frame
    target: Box | None
    """Its true box, if at least half of it shows."""


class Sensed(NamedTuple):
    """What the vehicle's sensors deliver in one tick."""

    stamp: int
    pose: Pose
    twist: tuple[Vector, Vector]
    gimbal: Pose | None
    """The optical frame in the vehicle's."""
    shot: Shot | None
    detections: tuple[Sequence[Detection], int] | None


class Truth(NamedTuple):
    time: float
    camera: Vector
    target: Vector
    """Its centre."""
    pitch: float
    """Of the vehicle, in radians nose down."""
    forward: float
    """Its speed along its heading."""

    @property
    def distance(self) -> float:
        return abs(level(self.target) - level(self.camera))


class Simulator:
    """The vehicle is as `settings` describe it. Set `command` and `pointing` between ticks."""

    def __init__(self, mission: Mission, settings: FollowSettings, target_height: float) -> None:
        self.command, self.pointing = Command(), Pointing()
        self.ticks = 0
        self._mission, self._random = mission, np.random.default_rng([mission.seed, 3])
        self._height = (target_height or USUAL_HEIGHT) * (0.9 if mission.rough else 1.0)
        grounded, pitch = settings.vehicle == "ground", math.radians(settings.camera_pitch)
        altitude = mission.altitude or _altitude(settings)
        self.vehicle = GroundRobot(mission.gradient) if grounded else Multirotor(altitude)
        self._mount = settings.mount._replace(position=(0.0, 0.0, altitude * grounded))
        ahead = 1.5 * settings.distance
        facing = 0.0 if grounded or settings.gimbal else math.radians(settings.camera_yaw)
        self.vehicle.yaw = -facing
        aimed = math.atan2(altitude - self._height / 2, ahead)
        self._gimbal = Gimbal(pitch or aimed) if settings.gimbal else None

        self._walkers = cast(mission, complex(ahead), self._height)
        focal = SIZE[0] / 2 / math.tan(math.radians(FIELD_OF_VIEW) / 2)
        camera = Camera(SIZE, (focal, focal), (SIZE[0] / 2, SIZE[1] / 2))
        self.roofs = roofs(mission, self._walkers[0])
        self._landscape = Landscape(mission, camera, self._walkers, self.roofs)
        self._detector = Detector(mission.seed, *SIZE)
        self._latency = round(self._random.uniform(*_LATENCIES) / TICK)
        self._shots: deque[tuple[int, Shot]] = deque()
        self._detected: deque[tuple[int, tuple[Sequence[Detection], int]]] = deque()
        self._tilt, self._drift = np.zeros(3), np.zeros(3)

    @property
    def time(self) -> float:
        return self.ticks * TICK

    @property
    def is_over(self) -> bool:
        return self.time >= self._mission.seconds

    def truth(self) -> Truth:
        vehicle, pose = self.vehicle, self.vehicle.pose
        place = self._walkers[0].place(self.time)
        target = place.real, place.imag, along(place, self._mission.gradient) + self._height / 2
        pitch = -math.asin(pose.rotated((1.0, 0.0, 0.0))[2])
        camera = pose.applied(self._mount.position)
        return Truth(self.time, camera, target, pitch, vehicle.twist[0][0])

    def tick(self) -> Sensed:
        self.vehicle.step(self.command, TICK)
        self.ticks += 1
        pose, gimbal = self.vehicle.pose, None
        if self._gimbal:
            self._gimbal.step(self.pointing, TICK)
            gimbal = (self._gimbal.on(pose) @ OPTICAL)._replace(position=self._mount.position)
        stamp = _EPOCH + self.ticks * round(TICK * NANOSECONDS)
        index, between = divmod(self.ticks, round(1 / FPS / TICK))
        if not between:
            self._expose(pose @ (gimbal or self._mount), stamp, index)
        shots, detected = self._shots, self._detected
        return Sensed(
            stamp,
            self._measured(pose),
            self.vehicle.twist,
            gimbal,
            shots.popleft()[1] if shots and shots[0][0] <= self.ticks else None,
            detected.popleft()[1] if detected and detected[0][0] <= self.ticks else None,
        )

    def _expose(self, camera: Pose, stamp: int, index: int) -> None:
        image, people = self._landscape.picture(camera, self.time, index)
        target = people[0].box if 0 in people and people[0].visibility >= 0.5 else None
        due = self.ticks + self._latency
        self._shots.append((due, Shot(stamp, image, target)))
        if index % 2:
            found = self._detector.detect(self.time, people, {})
            self._detected.append((due + round(_DETECTOR_LATENCY / TICK), (found, stamp)))

    def _measured(self, pose: Pose) -> Pose:
        if not self._mission.rough:
            return pose
        white, wander, drift = self._random.standard_normal((3, 3))
        kept = math.exp(-TICK / _ATTITUDE_MEMORY)
        self._tilt = kept * self._tilt + math.sqrt(1 - kept * kept) * wander
        self._drift += _DRIFT * math.sqrt(TICK) * drift
        error = Pose.turned(*((self._tilt + white) * _ATTITUDE_NOISE / math.sqrt(2)).tolist())
        x, y, z = (self._drift + pose.position).tolist()
        return Pose((x, y, z), (pose @ error).rotation)


def _altitude(settings: FollowSettings) -> float:
    if settings.vehicle == "ground":
        return _ROBOT_CAMERA
    if settings.max_vertical_speed or settings.gimbal or not settings.distance:
        return max(settings.height + USUAL_HEIGHT / 2, 2.0)
    dip = math.radians(min(max(settings.camera_pitch, 5.0), 65.0))
    return settings.distance * math.tan(dip) + USUAL_HEIGHT / 2
