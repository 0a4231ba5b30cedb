"""Input messages to the follower: all that `follow_node` and the simulator do with a topic."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from cf_tracker import State
from cf_tracker.bridges.messages import STATE_CODES, stamp_from
from cf_tracker.bridges.motion import fix_from, reading_from, vector_from, view_from
from cf_tracker.control.follower import Follower

FROM_TRACKER = ("status", "bearing", "pose", "target", "view")
"""Its outputs that the follower reads."""


class Pilot:
    """Each `on_` method takes one message, or raises a ValueError and changes nothing."""

    def __init__(self, follower: Follower, now: Callable[[], float]) -> None:
        """`now` gives seconds on a steady clock."""
        self._follower, self._now = follower, now

    def on_status(self, status: Any) -> None:
        seen = [
            track
            for track in status.tracks
            if track.id == status.selected_id and track.state == STATE_CODES[State.TRACKING]
        ]
        stamp, repeated = stamp_from(status.header.stamp), any(track.reason for track in seen)
        self._follower.add_status(status.selected_id, bool(seen), stamp, self._now(), repeated)

    def on_bearing(self, message: Any) -> None:
        stamp = stamp_from(message.header.stamp)
        self._follower.add_bearing(vector_from(message.vector), stamp, self._now())

    def on_pose(self, message: Any) -> None:
        stamp = stamp_from(message.header.stamp)
        self._follower.add_position(vector_from(message.pose.position), stamp, self._now())

    def on_target(self, message: Any) -> None:
        self._follower.add_fix(fix_from(message), stamp_from(message.header.stamp), self._now())

    def on_view(self, message: Any) -> None:
        self._follower.orientation.view = view_from(message)

    def on_odom(self, message: Any) -> None:
        self._follower.orientation.add_odometry(reading_from(message), self._now())
