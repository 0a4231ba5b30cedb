"""One moving frame's recent poses, to be asked for at an image's stamp."""

from __future__ import annotations

import bisect

from cf_tracker.geometry.pose import Pose
from cf_tracker.stamps import NANOSECONDS

LONGEST_GAP = NANOSECONDS // 2
"""Between two poses, beyond which nothing is known of the time between them."""

_KEPT, _MOST = 3 * NANOSECONDS, 4096
_REACH = 40_000_000
"""Nanoseconds by which the newest pose is carried on. More would invent motion."""


class Trail:
    def __init__(self) -> None:
        self.stamps: list[int] = []
        self.poses: list[Pose] = []

    def is_stale(self, stamp: int) -> bool:
        """Whether a pose with this stamp is a repeat, or was overtaken. A clock step is neither."""
        return bool(self.stamps) and 0 <= self.stamps[-1] - stamp < LONGEST_GAP

    def add(self, stamp: int, pose: Pose) -> None:
        stamps = self.stamps
        if self.is_stale(stamp):
            return
        if stamps and stamp < stamps[-1]:
            del stamps[:], self.poses[:]
        elif len(stamps) >= _MOST or (stamps and stamp - stamps[0] > 2 * _KEPT):
            old = max(bisect.bisect(stamps, stamp - _KEPT), len(stamps) - _MOST // 2)
            del stamps[:old], self.poses[:old]
        stamps.append(stamp)
        self.poses.append(pose)

    def at(self, stamp: int) -> Pose | None:
        stamps, poses = self.stamps, self.poses
        if not stamps or not stamps[0] - _REACH <= stamp <= stamps[-1] + _REACH:
            return None
        if stamp <= stamps[0]:
            return poses[0]
        after = bisect.bisect_left(stamps, stamp)
        before = after - 1
        if after == len(stamps):
            # Two poses that are close together would multiply their noise.
            before, after = max(bisect.bisect(stamps, stamps[-1] - _REACH) - 1, 0), before
        span = stamps[after] - stamps[before]
        if not span or span > LONGEST_GAP:
            return poses[after] if abs(stamps[after] - stamp) <= _REACH else None
        return poses[before].toward(poses[after], (stamp - stamps[before]) / span)
