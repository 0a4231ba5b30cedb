"""When a vehicle may move: only towards the target it was enabled for, and on fresh news of it."""

from __future__ import annotations

import math
from collections import deque
from typing import NamedTuple

from cf_tracker.control.steering import Command, FollowSettings, steer
from cf_tracker.geometry.camera import Vector
from cf_tracker.stamps import NANOSECONDS

MAX_AGE = 0.3
"""Seconds, since a measurement's arrival and since its image's stamp."""

MAX_REPEATS = 1.0
"""Seconds for which it acts on a picture that does not change: long enough to set off."""
MAX_OUTAGE = 3.0
"""Seconds without a working camera and tracker, after which only an operator resumes."""

_MOVING = 0.2, 0.1
"""Metres and radians a second at which a live camera's picture must change."""
_KEPT = 64


class _Measurement(NamedTuple):
    vector: Vector
    stamp: int
    arrival: float


class _Stopwatch:
    """Counts the time that passes on both clocks, so neither a pause nor a step adds any."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self._last: tuple[float, int] | None = None

    def advance(self, now: float, clock: int) -> None:
        then, before = self._last or (now, clock)
        if not clock or clock != before or self._last is None:
            self.seconds += min(now - then, abs(clock - before) / NANOSECONDS or math.inf)
            self._last = now, clock


class Follower:
    """Reads no clock: `now` is seconds on a steady one, and stamps are nanoseconds or zero."""

    def __init__(self, settings: FollowSettings) -> None:
        self.settings = settings
        self.activity = "disabled"
        """What the last command was for, in words."""
        self._bound_id = self._selected_id = ""
        self._tracking = False
        self._status_at = self._commanded_at = -math.inf
        self._confirmed: deque[int] = deque(maxlen=_KEPT)
        self._bearings: deque[_Measurement] = deque(maxlen=_KEPT)
        self._positions: deque[_Measurement] = deque(maxlen=_KEPT)
        self._last: Command | None = None
        self._outage = _Stopwatch()
        self._stamp, self._news_at = 0, -math.inf
        """Of the last status; and when the last new measurement, or the operator's word, came."""
        self._repeated = self._frozen = self._halted = False

    def enable(self, now: float) -> str:
        """Bind to the selected track and return its id, or raise a ValueError with the reason."""
        if now - self._status_at >= MAX_AGE:
            raise ValueError("no status is arriving from the tracker")
        if not self._selected_id:
            raise ValueError("no target is selected")
        self._bound_id, self._news_at = self._selected_id, now
        self._outage, self._frozen, self._halted = _Stopwatch(), False, False
        return self._bound_id

    def disable(self, reason: str) -> None:
        self._bound_id, self.activity = "", f"disabled: {reason}"

    def add_status(
        self, selected_id: str, tracking: bool, stamp: int, now: float, repeated: bool = False
    ) -> None:
        """`repeated`: the selected target is `tracking`, but in a picture that was seen before."""
        if tracking and not repeated:
            self._news_at, self._frozen = now, False
        # Without stamps, only a tracked target shows that pictures still arrive.
        if (stamp != self._stamp if stamp else tracking) and not self._frozen:
            self._outage.seconds = 0.0
        self._stamp, self._repeated = stamp, tracking and repeated
        if self._bound_id and selected_id not in ("", self._bound_id):
            self.disable(f"the selected target changed to {selected_id}")
        if selected_id != self._selected_id or not tracking:
            self._confirmed.clear()
            self._bearings.clear()
            self._positions.clear()
        self._selected_id, self._tracking, self._status_at = selected_id, tracking, now
        if tracking:
            self._confirmed.append(stamp)

    def add_bearing(self, ray: Vector, stamp: int, now: float) -> None:
        self._bearings.append(_Measurement(ray, stamp, now))

    def add_position(self, point: Vector, stamp: int, now: float) -> None:
        self._positions.append(_Measurement(point, stamp, now))

    def command(self, now: float, clock: int) -> Command | None:
        """What to send, or None for silence. `clock` is the present on the stamps' clock."""
        elapsed, self._commanded_at = min(now - self._commanded_at, 2 / self.settings.rate), now
        if not self._bound_id:
            in_control, self._last = self._last is not None, None
            return Command() if in_control else None
        last, self._last = self._last or Command(), Command()
        bearing = self._fresh(self._bearings, now, clock)
        unchanged = now - self._news_at if self._repeated else 0.0
        moving = math.hypot(*last[:3]) > _MOVING[0] or abs(last.turn) > _MOVING[1]
        self._frozen |= moving and unchanged > MAX_REPEATS / 2
        self._outage.advance(now, clock)
        self._halted |= self._outage.seconds > MAX_OUTAGE
        if self._halted:
            self.activity = (
                f"halted: the camera or the tracker failed for {MAX_OUTAGE:g} s; enable it again"
            )
        elif now - self._status_at >= MAX_AGE:
            self.activity = "holding: no status from the tracker"
        elif not self._tracking:
            self.activity = "holding: the target is not seen"
        elif unchanged > MAX_REPEATS:
            self.activity = "holding: the camera's picture does not change"
        elif bearing is None:
            self.activity = (
                f"holding: no bearing under {MAX_AGE:g} s old; check the camera, its camera_info, "
                "and that its stamps are on this node's clock"
            )
        else:
            point = self._fresh(self._positions, now, clock)
            self.activity = f"following {self._bound_id}" if point else "no range: turning only"
            self._last = steer(self.settings, bearing, point, last, elapsed)
        return self._last

    def _fresh(self, measurements: deque[_Measurement], now: float, clock: int) -> Vector | None:
        # Measurements carry no id, so one counts only once a status has vouched for its frame.
        for vector, stamp, arrival in reversed(measurements):
            if stamp in self._confirmed:
                age = max(now - arrival, abs(clock - stamp) / NANOSECONDS if stamp else 0.0)
                return vector if age < MAX_AGE and math.isfinite(sum(vector)) else None
        return None
