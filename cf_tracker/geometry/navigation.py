"""Where the camera was at an image's stamp, from odometry, TF and the mount."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

from cf_tracker.geometry.interface import GeometrySettings
from cf_tracker.geometry.odometry import Odometry, Reading
from cf_tracker.geometry.pose import OPTICAL, Pose
from cf_tracker.geometry.transforms import Transforms
from cf_tracker.stamps import NANOSECONDS, stamp_text

_REMEMBERED = 5 * NANOSECONDS
"""For how long a fault is named."""


class Placement(NamedTuple):
    """Of the optical frame, at one stamp."""

    mount: Pose
    """In the vehicle's frame."""
    from_tf: bool
    pose: Pose | None
    """In the steady frame; None without odometry for that time."""


class Navigation:
    def __init__(self, settings: GeometrySettings) -> None:
        self.settings = settings
        self.odometry = Odometry()
        self.camera_frame = ""
        self.told_mount = OPTICAL
        """It serves while TF does not reach the camera, and the settings' mount is level."""
        self._tree = Transforms()
        self._has_topic = False
        """Odometry has come on its own topic, so TF's is not used."""
        self._faults: dict[str, tuple[int, str]] = {}

    def add_odometry(self, reading: Reading) -> None:
        self.odometry.add(reading)
        self._has_topic = True

    def add_transform(
        self, parent: str, child: str, stamp: int | None, read: Callable[[], Pose]
    ) -> None:
        """`stamp` is None for a static one. Of those that move, only the camera's are `read`."""
        tree = self._tree
        tree.connect(parent, child)
        if stamp is None:
            tree.add(child, read(), None)
        elif child in tree.lineage(self.camera_frame) or child in tree.lineage(self._body):
            tree.add(child, pose := read(), stamp)
            if parent == self.settings.fixed_frame and not self._has_topic:
                self._add_from_tf(stamp, child, pose)

    def reaches(self, stamp: int) -> bool:
        """Whether the poses so far reach that stamp, so that later ones would change nothing."""
        last = self.odometry.last
        if last is None or last.stamp < stamp:
            return False
        return not self._tree.lags(self.camera_frame, self._body, stamp)

    def placement(self, stamp: int) -> Placement | None:
        """None if TF reaches the camera, but not at that time."""
        mount, from_tf = self.settings.mount, self._tree.joins(self.camera_frame, self._body)
        if from_tf:
            found = self._tree.pose(self.camera_frame, self._body, stamp)
            if found is None:
                self._note("tf", stamp, f"no transform to {self.camera_frame} at the image's stamp")
                return None
            from_tf = not _faces_up(found)
            if not from_tf:
                cause = f"{self.camera_frame} is not an optical frame (z forward, y down)"
                self._note("tf", stamp, f"{cause}, so the mount's parameters are used")
            mount = found if from_tf else mount
        if not from_tf and mount == OPTICAL:
            mount = self.told_mount
        vehicle = self.odometry.trail.at(stamp)
        if vehicle is None and (last := self.odometry.last):
            self._note("odom", stamp, _absence(last.stamp, stamp))
        return Placement(mount, from_tf, vehicle and vehicle @ mount)

    def problems(self, stamp: int) -> dict[str, str]:
        """What has lately been wrong with `odom` or `tf`, by those names."""
        faults = dict(self._faults)
        if (jump := self.odometry.jump) and abs(stamp - jump.stamp) < _REMEMBERED:
            size = f"{jump.metres:.1f} m and {math.degrees(jump.radians):.0f} degrees"
            faults["odom"] = jump.stamp, f"it jumped by {size} at {stamp_text(jump.stamp)}"
        return {name: text for name, (at, text) in faults.items() if abs(stamp - at) < _REMEMBERED}

    @property
    def _body(self) -> str:
        stated = self.odometry.last.child if self._has_topic and self.odometry.last else ""
        return stated or self.settings.base_frame

    def _add_from_tf(self, stamp: int, child: str, pose: Pose) -> None:
        """`child` is the vehicle's frame, or one that carries it, such as `base_footprint`."""
        if child in self._tree.lineage(self._body) and (
            inner := self._tree.pose(self._body, child, stamp)
        ):
            self.odometry.add(Reading(stamp, self.settings.fixed_frame, self._body, pose @ inner))

    def _note(self, name: str, stamp: int, text: str) -> None:
        self._faults[name] = stamp, text


def _faces_up(mount: Pose) -> bool:
    """As a camera's body frame does, if it is taken for its optical one: z up and y level."""
    _, down, ahead = mount.axes[2]
    return ahead > 0.2 and abs(down) < 0.1


def _absence(last: int, stamp: int) -> str:
    behind = (stamp - last) / NANOSECONDS
    if behind > 0:
        return f"it is late or missing: the newest is {behind:.2f} s older than the image"
    return f"it has a gap at the image's stamp, or is on another clock ({-behind:.2f} s ahead)"
