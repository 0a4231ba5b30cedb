"""The target in the world: an extended Kalman filter over its place, its velocity and its shape.

The target is an upright cylinder. Its box says how large and where that looks, depth how far it is,
and the ground how high its foot is. Its height and radius are in the state, so a wrong
`target_height` or a steep view shifts weight to the other cues instead of biasing all of them.
"""

from __future__ import annotations

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from cf_tracker.geometry.camera import Vector
from cf_tracker.geometry.interface import GeometrySettings
from cf_tracker.geometry.pose import Pose
from cf_tracker.geometry.silhouette import Silhouette, View, silhouette
from cf_tracker.numeric.arrays import Array

# The state: the foot's position and velocity, then these.
_FOOT_Z, _CLIMB, _HEIGHT, _RADIUS, _NOD, _SIZE = 2, 5, 6, 7, 8, 9
"""`_NOD` is the attitude's present error, as a shift of the picture downward."""
_SHAPING = [0, 1, 2, _HEIGHT, _RADIUS]
"""What a silhouette depends on."""

# Standard deviations.
_STATED_SIZE = 0.1
"""Of a stated height or width, as a share of it."""
_THICKNESS, _THICKNESS_ERROR = 0.06, 0.05
"""The usual radius and its deviation, as shares of the height."""
_GROUND, _SLOPE = 0.1, 0.03
"""Of the ground's height at the origin, in metres; and more for each metre from there."""
_GROUNDINGS = 0.0, 0.5, 1.0, 1.5
"""Seconds from the start at which that is used, so that no single box's error is kept for good."""
_UNKNOWN_MOUNT = 0.5
"""Metres by which a camera may sit above the origin of a vehicle that is on the ground."""
_FIRST_SPEED = 2.0
_EDGE, _PART = 0.025, 0.3
"""Of a box's edge, and of the centre of one that may hold only a part; as shares of its size."""
_ATTITUDE = math.radians(0.3)
_WANDER, _WANDER_MEMORY = 1.0, 1.5
"""An attitude also errs for so many seconds on end, by that times its noise between messages."""
_DEPTH = 0.03

_AGILITY = 0.35
"""m²/s³: what a second adds to the variance of each horizontal velocity, on a steady course."""
_CLOSE, _MOST_NEARNESS = 3.5, 4.0
"""Within so many metres it grows, up to that factor: a near target leaves less time."""
_SURPRISE_MEMORY, _SURPRISING, _MOST_AGILE = 0.4, 1.5, 12.0
"""Seconds over which corrections are summed, the sum that shows a turn, and the gain it earns."""
_CLIMBING, _CLIMB_MEMORY = 0.04, 5.0
"""The usual climb over the speed, and the seconds for which one lasts."""
_OUTLIER = 3.0
"""Standard deviations beyond which a measurement counts for less."""
_DISSENT, _ADRIFT = 0.5, 1.0
"""An estimate is given up after so many seconds of outliers, or with that doubt over its range."""
_SHALLOW = math.radians(12)
"""A ray that dips less meets the ground too far off to give a range."""


class Estimate(NamedTuple):
    """Of the target's centre."""

    position: Vector
    velocity: Vector
    covariance: Array
    """6x6, of both."""


class Estimator:
    def __init__(self, settings: GeometrySettings, view: View, time: float) -> None:
        """Call only if `first_range` gives one."""
        self.time, self._surprise, self._width_known = (
            time,
            np.zeros(2),
            bool(settings.target_width),
        )
        height, radius, errors = _shape(settings)
        distance = first_range(settings, view)
        assert distance is not None
        x, y, z = view.pose.applied((view.ray[0] * distance, view.ray[1] * distance, distance))
        self._state = np.array([x, y, z - height / 2, 0, 0, 0, height, radius, 0])
        self._wander = _ATTITUDE + _WANDER * view.jitter
        spreads = [distance] * 3 + [_FIRST_SPEED, _FIRST_SPEED, 0.05, *errors, self._wander]
        self._covariance = np.diag(np.square(spreads))
        self._nearness, self._agreed = 1.0, time
        self._ground, self._ranged = settings.ground_height, time
        """Where the foot was when something last gave a range; and when that was."""
        low = view.pose.position[2] - settings.ground_height < height
        error = _GROUND + _SLOPE * math.hypot(x, y) + _UNKNOWN_MOUNT * low
        self._stated_ground = settings.ground_height, len(_GROUNDINGS) * error**2 / 2
        self._groundings = deque(time + each for each in _GROUNDINGS)
        self.see(view, time)

    def at(self, time: float) -> Estimate:
        """Changes nothing."""
        state, covariance = self._predicted(time)
        x, y, z, u, v, w, height, *_ = state.tolist()
        return Estimate((x, y, z + height / 2), (u, v, w), covariance[:6, :6])

    def expected(self, pose: Pose, time: float) -> Silhouette | None:
        """How a camera at `pose` would see the target; None if that is behind it."""
        state = self._state.copy()
        state[:3] += state[3:6] * (time - self.time)
        return silhouette(pose.axes, pose.position, *state[_SHAPING].tolist())

    def see(self, view: View, time: float) -> bool:
        """Take a box that is not older than the last. False if the estimate has lost its target."""
        elapsed, self._wander = time - self.time, _ATTITUDE + _WANDER * view.jitter
        self._state, self._covariance = self._predicted(time)
        self.time, before = time, self._state[3:5].copy()
        model = self._linearised(view.pose, 0.0)
        if model is None:
            return False
        depth = max(model[0].depth, 1.0)
        # So uncertain a place cannot be corrected in one linear step.
        if elapsed and self._covariance[0, 0] + self._covariance[1, 1] > (_ADRIFT * depth) ** 2:
            return False
        self._nearness = min(1 + (_CLOSE / depth) ** 4, _MOST_NEARNESS)
        if self._fit(view, *model):
            self._agreed = time
        if view.depth is not None:
            self.range_to(view.pose, view.depth, time)
        elif view.is_sized:
            self._ground, self._ranged = self._state[_FOOT_Z], time
        elif elapsed and time - self._ranged > 1:
            # With nothing to say otherwise, the ground stays about as high as it was.
            self._stand_on(self._ground, 0.5 / elapsed)
        if self._groundings and time >= self._groundings[0]:
            self._groundings.popleft()
            self._stand_on(*self._stated_ground)
        fading = math.exp(-elapsed / _SURPRISE_MEMORY)
        self._surprise = fading * self._surprise + self._state[3:5] - before
        return time - self._agreed < _DISSENT

    def range_to(self, pose: Pose, depth: float, time: float) -> None:
        """Take the depth of the target's near side, in an image that need not be the newest."""
        if model := self._linearised(pose, time - self.time):
            expected, slopes = model
            noise = np.array([[(_DEPTH * (depth + 1)) ** 2]])
            self._correct(slopes[-1:], np.array([depth - expected.depth]), noise)
            self._ground, self._ranged = self._state[_FOOT_Z], self.time

    def _stand_on(self, ground: float, variance: float) -> None:
        miss, spread = ground - self._state[_FOOT_Z], self._covariance[_FOOT_Z, _FOOT_Z]
        # Odometry need not start on the ground. Then the size or the depth finds where that is.
        if miss**2 < _OUTLIER**2 * (spread + variance):
            self._correct(np.eye(_SIZE)[[_FOOT_Z]], np.array([miss]), np.array([[variance]]))

    def _predicted(self, time: float) -> tuple[Array, Array]:
        t = time - self.time
        if not t:
            return self._state, self._covariance
        speed, kept = math.hypot(*self._state[3:5].tolist()), math.exp(-t / _CLIMB_MEMORY)
        step = np.eye(_SIZE)
        step[0, 3] = step[1, 4] = t
        step[_FOOT_Z, _CLIMB], step[_CLIMB, _CLIMB] = _CLIMB_MEMORY * (1 - kept), kept
        step[_NOD, _NOD] = math.exp(-t / _WANDER_MEMORY)
        covariance = step @ self._covariance @ step.T
        covariance[_NOD, _NOD] += self._wander**2 * (1 - step[_NOD, _NOD] ** 2)
        surprise = float(self._surprise @ self._surprise) / (_AGILITY * _SURPRISE_MEMORY)
        agility = _AGILITY * min(max(surprise / _SURPRISING, self._nearness), _MOST_AGILE)
        climbing = 2 * (_CLIMBING * speed + 0.01) ** 2 / _CLIMB_MEMORY
        for axis, noise in enumerate((agility, agility, climbing)):
            covariance[axis, axis] += noise * t**3 / 3
            covariance[axis, axis + 3] += noise * t**2 / 2
            covariance[axis + 3, axis] += noise * t**2 / 2
            covariance[axis + 3, axis + 3] += noise * t
        return step @ self._state, covariance

    def _linearised(self, pose: Pose, ahead: float) -> tuple[Silhouette, Array] | None:
        """The silhouette `ahead` seconds on, and its slopes by the state."""
        x, y, z, u, v, w, height, radius, _ = self._state.tolist()
        axes, nudge = pose.axes, 1e-4
        values = [x + u * ahead, y + v * ahead, z + w * ahead, height, radius]
        nudged = ([*values[:at], each + nudge, *values[at + 1 :]] for at, each in enumerate(values))
        seen = [silhouette(axes, pose.position, *each) for each in (values, *nudged)]
        if seen[0] is None or None in seen:
            return None
        table, slopes = np.array(seen), np.zeros((len(seen[0]), _SIZE))
        slopes[:, _SHAPING] = (table[1:] - table[0]).T / nudge
        slopes[:, 3:6] = ahead * slopes[:, :3]
        return seen[0], slopes

    def _fit(self, view: View, expected: Silhouette, slopes: Array) -> bool:
        """Each row mixes the silhouette's first four values: across, top, bottom and width."""
        box, (cut_side, cut_top, cut_bottom) = view.box, view.cut
        height, attitude = box.bottom - box.top, _ATTITUDE**2 + view.jitter**2
        edge = (_EDGE * height + view.pixel) ** 2
        rows = [((1.0, 0.0, 0.0, 0.0), attitude + edge + cut_side * (_PART * box.width) ** 2)]
        # An edge that the image cuts off says only that the target reaches at least so far. A
        # detector's box ends there too, and a tracker may then take that for the target's end.
        highest, lowest = view.image
        top = expected.top > (box.top if cut_top else highest)
        bottom = expected.bottom < (box.bottom if cut_bottom else lowest)
        if not view.whole:
            rows.append(((0.0, 0.5, 0.5, 0.0), attitude + (_PART * height) ** 2))
        elif top and bottom:
            rows += [((0.0, 0.5, 0.5, 0.0), attitude + edge / 2), ((0.0, -1.0, 1.0, 0.0), 2 * edge)]
        elif top or bottom:
            rows.append(((0.0, float(top), float(bottom), 0.0), attitude + edge))
        if view.whole and self._width_known and not cut_side:
            rows.append(((0.0, 0.0, 0.0, 1.0), 2 * (_EDGE * box.width + view.pixel) ** 2))
        slopes[1:3, _NOD], nod = 1.0, self._state[_NOD]
        misses = np.subtract(box[:4], expected[:4]) - (0.0, nod, nod, 0.0)
        mixes, noises = map(np.array, zip(*rows, strict=True))
        return self._correct(mixes @ slopes[:4], mixes @ misses, np.diag(noises), True)

    def _correct(self, slopes: Array, misses: Array, noise: Array, by_box: bool = False) -> bool:
        """Says whether the measurement agreed with the estimate.

        A box cannot tell a small, near target from a large, far one, so it leaves the shape.
        The filter would otherwise shrink it, since a smaller target needs less motion.
        """
        shared = self._covariance @ slopes.T
        spread = slopes @ shared + noise
        excess = np.square(misses) / spread.diagonal() / _OUTLIER**2
        if excess.max() > 1:
            spread += np.diag(spread.diagonal() * np.maximum(excess - 1, 0))
        gain = np.linalg.solve(spread, shared.T).T
        if by_box:
            gain[_HEIGHT:_NOD] = 0
        self._state = self._state + gain @ misses
        self._state[_HEIGHT:_NOD] = np.maximum(self._state[_HEIGHT:_NOD], 0.0)
        change = gain @ (spread @ gain.T / 2 - shared.T)
        self._covariance = self._covariance + change + change.T
        return bool(excess.max() <= 1)


def first_range(settings: GeometrySettings, view: View) -> float | None:
    """Along the optical axis, by the best cue that there is; None if there is none."""
    height, radius, _ = _shape(settings)
    if view.depth is not None:
        return view.depth
    _, _, rise = view.pose.rotated((*view.ray, 1.0))
    dip = -rise / math.hypot(*view.ray, 1.0)
    if view.is_sized and settings.target_width:
        return settings.target_width / view.box.width
    if view.is_sized:
        extent = height * math.sqrt(max(1 - dip * dip, 0.0)) + 2 * radius * abs(dip)
        return extent / (view.box.bottom - view.box.top)
    above = view.pose.position[2] - settings.ground_height
    return (above - height / 2) / -rise if dip > _SHALLOW and above > 1.5 * height else None


def _shape(settings: GeometrySettings) -> tuple[float, float, tuple[float, float]]:
    """The height and the radius to start from, and their standard deviations."""
    width, stated = settings.target_width, settings.target_height
    height = stated or width or 1.5
    height_error = height * (_STATED_SIZE if stated else 0.6)
    if width:
        return height, width / 2, (height_error, _STATED_SIZE * width / 2)
    return height, _THICKNESS * height, (height_error, _THICKNESS_ERROR * height)
