"""When a vehicle may move: only towards the target it was enabled for, and on fresh news of it."""

from __future__ import annotations

import math
from enum import IntEnum

from cf_tracker.control.gimbal import Pointing, centre, point_at
from cf_tracker.control.guidance import Guidance
from cf_tracker.control.news import MAX_AGE, Channel, Fix
from cf_tracker.control.orientation import Orientation
from cf_tracker.control.settings import FollowSettings
from cf_tracker.control.situation import Aim, Vehicle
from cf_tracker.control.steering import Command, steer
from cf_tracker.geometry.camera import Vector
from cf_tracker.stamps import NANOSECONDS

MAX_REPEATS = 1.0
"""Seconds for which it acts on a picture that does not change: long enough to set off."""
MAX_OUTAGE = 3.0
"""Seconds without a working camera and tracker, after which only an operator resumes."""

_MOVING = 0.2, 0.1
"""Metres and radians a second at which a live camera's picture must change."""
_SURE, _SURE_UNSEEN = 0.2, 0.7
"""The doubt up to which a target is followed, as a share of its distance plus a metre."""


class Mode(IntEnum):
    """The values are those of `FollowState.msg`."""

    DISABLED = 0
    FOLLOWING = 1
    PREDICTING = 2
    LOOKING = 3
    HOLDING = 4
    HALTED = 5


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
        self.orientation = Orientation()
        self.mode, self.activity = Mode.DISABLED, "disabled"
        """What the last command was for, and the same in words."""
        self.pointing: Pointing | None = None
        """The gimbal's command, beside the last one for the vehicle."""
        self._bound_id = self._selected_id = ""
        self._tracking = False
        self._status_at = self._commanded_at = -math.inf
        self._bearings: Channel[Vector] = Channel()
        self._positions: Channel[Vector] = Channel()
        self._fixes: Channel[Fix] = Channel()
        self._guidance: Guidance | None = None
        """From the first odometry after enabling."""
        self._seen_stamp = self._clock = 0
        self._last: Command | None = None
        self._outage = _Stopwatch()
        self._stamp, self._news_at = 0, -math.inf
        """Of the last status; and when the last new measurement, or the operator's word, came."""
        self._repeated = self._frozen = self._halted = False

    @property
    def target_id(self) -> str:
        """The track that it is enabled for; empty while it is disabled."""
        return self._bound_id

    def enable(self, now: float) -> str:
        """Bind to the selected track and return its id, or raise a ValueError with the reason."""
        if now - self._status_at >= MAX_AGE:
            raise ValueError("no status is arriving from the tracker")
        if not self._selected_id:
            raise ValueError("no target is selected")
        self._bound_id, self._news_at = self._selected_id, now
        self._outage, self._frozen, self._halted = _Stopwatch(), False, False
        self._guidance = None
        return self._bound_id

    def disable(self, reason: str) -> None:
        self._bound_id, self.mode, self.activity = "", Mode.DISABLED, f"disabled: {reason}"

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
        if selected_id != self._selected_id:
            self._fixes.clear()
        for channel in (self._bearings, self._positions):
            if selected_id != self._selected_id or not tracking:
                channel.clear()
            if tracking:
                channel.vouch_for(stamp)
        if selected_id:
            self._fixes.vouch_for(stamp)
        self._selected_id, self._tracking, self._status_at = selected_id, tracking, now
        self._seen_stamp = stamp if tracking else self._seen_stamp

    def add_bearing(self, ray: Vector, stamp: int, now: float) -> None:
        self._bearings.add(ray, sum(ray), stamp, now)

    def add_position(self, point: Vector, stamp: int, now: float) -> None:
        self._positions.add(point, sum(point), stamp, now)

    def add_fix(self, fix: Fix, stamp: int, now: float) -> None:
        self._fixes.add(fix, sum(fix.position) + sum(fix.velocity) + fix.doubt, stamp, now)

    def command(self, now: float, clock: int) -> Command | None:
        """What to send, or None for silence. `clock` is the present on the stamps' clock."""
        elapsed, self._commanded_at = min(now - self._commanded_at, 2 / self.settings.rate), now
        passed, self._clock = abs(clock - self._clock) / NANOSECONDS, clock
        last, self._last = self._last, Command() if self._bound_id else None
        self.pointing = Pointing() if self.settings.gimbal and (last or self._last) else None
        if not self._bound_id:
            return last and Command()
        last = last or Command()
        vehicle = self.orientation.vehicle(self.settings, now, clock)
        if vehicle and self._guidance is None:
            self._guidance, self.orientation.displaced = Guidance(vehicle), False
        if self._is_fit(now, clock, last, vehicle):
            if vehicle:
                # A simulation may run slower than this node's timer.
                self._last = self._guide(now, clock, vehicle, min(elapsed, passed))
            else:
                self._last = self._steer(now, clock, last, elapsed)
        if self._guidance and self.mode >= Mode.HOLDING:
            self._guidance.stop()
        return self._last

    def _is_fit(self, now: float, clock: int, last: Command, vehicle: Vehicle | None) -> bool:
        """Whether the camera, the tracker and any odometry work."""
        unchanged = now - self._news_at if self._repeated else 0.0
        moving = math.hypot(*last[:3]) > _MOVING[0] or abs(last.turn) > _MOVING[1]
        self._frozen |= moving and unchanged > MAX_REPEATS / 2
        self._outage.advance(now, clock)
        self._halted |= self._outage.seconds > MAX_OUTAGE
        if self._halted:
            cause = f"the camera or the tracker failed for {MAX_OUTAGE:g} s; enable it again"
            self.mode, self.activity = Mode.HALTED, f"halted: {cause}"
        elif self._guidance and self.orientation.displaced:
            cause = "odometry came back from an outage in another place; enable it again"
            self.mode, self.activity = Mode.HALTED, f"halted: {cause}"
        elif now - self._status_at >= MAX_AGE:
            self._hold("no status from the tracker")
        elif unchanged > MAX_REPEATS:
            self._hold("the camera's picture does not change")
        elif self._guidance and not vehicle:
            self._hold(f"no odometry under {MAX_AGE:g} s old")
        else:
            return True
        return False

    def _steer(self, now: float, clock: int, last: Command, elapsed: float) -> Command:
        """Without odometry."""
        settings, bearing = self.settings, self._bearings.fresh(now, clock)
        if bearing is None:
            return self._hold_unseen()
        mount = self.orientation.mount(settings) if settings.gimbal else settings.mount
        if mount is None:
            return self._point_blindly(bearing[0])
        if settings.gimbal:
            self.pointing = point_at(settings, *map(mount.rotated, (bearing[0], (0.0, 0.0, 1.0))))
        point = self._positions.fresh(now, clock)
        self._say(bool(point))
        return steer(settings, bearing[0], point and point[0], last, elapsed, mount)

    def _guide(self, now: float, clock: int, vehicle: Vehicle, elapsed: float) -> Command:
        settings, guidance, bearing = (
            self.settings,
            self._guidance,
            self._bearings.fresh(now, clock),
        )
        assert guidance is not None
        if self.orientation.mount(settings) is None:
            return self._point_blindly(bearing[0]) if bearing else self._hold_unseen()
        aim = self._aim(now, clock, vehicle)
        if aim is None:
            return self._hold_unseen()
        if settings.gimbal:
            axis = Aim((vehicle.pose @ vehicle.mount).rotated((0.0, 0.0, 1.0)))
            self.pointing = point_at(settings, aim.ray(vehicle.heading), axis.ray(vehicle.heading))
        command = guidance.command(settings, vehicle, aim, elapsed)
        if limit := guidance.envelope.limit:
            self.activity += f"; held back by {limit}"
        return command

    def _aim(self, now: float, clock: int, vehicle: Vehicle) -> Aim | None:
        """From the target's estimate; or while there is none, from the newest image alone."""
        orientation, bearing = self.orientation, self._bearings.fresh(now, clock)
        if fresh := self._fixes.fresh(now, clock):
            fix, stamp = fresh
            aim = orientation.aim_at(vehicle, fix, stamp, clock)
            doubt = fix.doubt / (math.hypot(*aim.offset) + 1)
            if not self._tracking:
                unseen = abs(stamp - self._seen_stamp) / NANOSECONDS
                brief = unseen < self.settings.follow_unseen_for and doubt < _SURE_UNSEEN
                self.mode = Mode.PREDICTING if brief else Mode.LOOKING
                action = "following its prediction" if brief else "looking where it should be"
                self.activity = f"the target is not seen: {action}"
                return aim._replace(pursued=brief)
            if doubt < _SURE:
                self._say(ranged=True)
                return aim._replace(pursued=True)
        point = self._positions.fresh(now, clock)
        seen = point or bearing
        rough = seen and orientation.aim_along(vehicle, *seen, ranged=bool(point))
        if rough:
            self._say(rough.ranged)
        return rough

    def _say(self, ranged: bool) -> None:
        moves = ranged or self.settings.vehicle == "none"
        self.mode = Mode.FOLLOWING if moves else Mode.LOOKING
        self.activity = f"following {self._bound_id}" if moves else "no range: turning only"

    def _point_blindly(self, bearing: Vector) -> Command:
        """The gimbal's angles are not known, so neither is the way to the target."""
        self.pointing = centre(self.settings, bearing)
        if self.settings.vehicle != "none":
            return self._hold("TF does not reach the gimbal's camera; only the gimbal moves")
        self._say(ranged=False)
        return Command()

    def _hold_unseen(self) -> Command:
        if not self._tracking:
            return self._hold("the target is not seen")
        return self._hold(
            f"no bearing under {MAX_AGE:g} s old; check the camera, its camera_info, "
            "and that its stamps are on this node's clock"
        )

    def _hold(self, cause: str) -> Command:
        self.mode, self.activity = Mode.HOLDING, f"holding: {cause}"
        return Command()
