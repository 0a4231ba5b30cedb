"""How the camera sits on the vehicle, whose frame is x forward, y left and z up (REP 103)."""

from __future__ import annotations

import functools
import math
from dataclasses import dataclass

from cf_tracker.geometry.pose import OPTICAL, Pose
from cf_tracker.settings import Settings, setting


@dataclass(frozen=True)
class MountSettings(Settings):
    camera_pitch: float = setting(
        0.0, "How far the camera looks down; 90 is straight down.", unit="deg", within=(-90, 90)
    )
    camera_yaw: float = setting(
        0.0, "How far it is turned to the left.", unit="deg", within=(-180, 180)
    )
    camera_roll: float = setting(
        0.0, "How far it is rolled clockwise, seen from behind.", unit="deg", within=(-180, 180)
    )

    @functools.cached_property
    def mount(self) -> Pose:
        """The optical frame in the vehicle's."""
        angles = self.camera_yaw, self.camera_pitch, self.camera_roll
        return Pose.turned(*map(math.radians, angles)) @ OPTICAL
