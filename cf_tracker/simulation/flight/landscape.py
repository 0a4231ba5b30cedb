"""What the camera sees from any pose: paved ground under a plain sky, people and roofs."""

from __future__ import annotations

import cmath
import math
from collections.abc import Sequence

import cv2
import numpy as np

from cf_tracker.box import Box
from cf_tracker.geometry.camera import Camera
from cf_tracker.geometry.pose import Pose
from cf_tracker.numeric.arrays import Array, Frame
from cf_tracker.simulation.cutouts import Exposure, Placed, stand
from cf_tracker.simulation.figure import draw_figure
from cf_tracker.simulation.flight.mission import ROOF_HEIGHT, Mission, Roof, Walker
from cf_tracker.simulation.sensor import Sensor
from cf_tracker.simulation.square import PERIOD, Paving
from cf_tracker.simulation.viewpoint import Viewpoint
from cf_tracker.simulation.walking import sampled

THICKNESS = 0.12
"""Metres from a person's axis to their front or back, which shows from above."""

_SKY, _SHEETS = (222, 205, 185, 255), ((92, 84, 150, 255), (108, 100, 172, 255))
_SHEET = 0.8
"""Metres of roof in each colour."""
_HAZE, _NEAR, _FAR = 0.01, 0.2, 60.0
"""The dip under which the ground is hidden; and the metres between which things are drawn."""


class Landscape:
    def __init__(
        self, mission: Mission, camera: Camera, walkers: Sequence[Walker], roofs: Sequence[Roof]
    ) -> None:
        self._camera, self._walkers, self._roofs = camera, walkers, roofs
        self._paving = Paving(np.random.default_rng(mission.seed))
        self._sensor, self._gradient = Sensor(mission.seed, *camera.size), mission.gradient

    def picture(self, pose: Pose, time: float, index: int) -> tuple[Frame, dict[int, Exposure]]:
        """A BGR image, and the people in it by number, nearest first."""
        (width, height), viewpoint = self._camera.size, self._viewpoint(pose)
        image, covered = np.empty((height, width, 4), np.uint8), np.zeros((height, width), np.uint8)
        self._draw_ground(image, viewpoint)
        placed = self._place(viewpoint, time)
        for each in reversed(placed.values()):
            each.draw(image)
        for roof in self._roofs if viewpoint.position[2] > ROOF_HEIGHT else ():
            _draw_roof(image, covered, roof, viewpoint)
        people = {number: each.cover(covered) for number, each in placed.items()}
        return self._sensor.read(image, index), people

    def _viewpoint(self, pose: Pose) -> Viewpoint:
        """Heights are above the ground, so that a slope is drawn as flat ground is."""
        shear = np.array([[1, 0, 0], [0, 1, 0], [self._gradient.real, self._gradient.imag, 1]])
        (fx, fy), (cx, cy) = self._camera.focal, self._camera.centre
        directions = np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]]) @ np.array(pose.axes).T @ shear
        position = np.linalg.solve(shear, pose.position)
        position[2] = max(position[2], _NEAR)
        return Viewpoint(position, directions, fx)

    def _draw_ground(self, image: Frame, viewpoint: Viewpoint) -> None:
        height, width = image.shape[:2]
        corners = np.array([[0, 0, 1], [width, 0, 1], [width, height, 1], [0, height, 1]], float)
        rises = corners @ np.linalg.inv(viewpoint.directions)[2] + _HAZE
        ground, sky = (_clipped(corners, way * rises) for way in (-1, 1))
        top = int(ground[:, 1].min()) if len(ground) else height
        # The paving repeats, and far from the origin its coordinates would overflow.
        near = np.r_[viewpoint.position[:2] % PERIOD, viewpoint.position[2]]
        self._paving.draw(image, Viewpoint(near, viewpoint.directions, viewpoint.focal), top)
        _fill(image, sky, _SKY)

    def _place(self, viewpoint: Viewpoint, time: float) -> dict[int, Placed]:
        eye, bounds = complex(*viewpoint.position[:2]), Box(0, 0, *self._camera.size)
        placed = {}
        for number, (outfit, path) in enumerate(self._walkers):
            place = complex(sampled(path.places, time))
            x, y, depth = viewpoint.project(place, 1.0)
            reach = 2 * viewpoint.focal / max(depth, _NEAR)
            around = Box.from_centre(x / max(depth, _NEAR), y / max(depth, _NEAR), reach, reach)
            if not (_NEAR < depth < _FAR and around.share_within(*self._camera.size)):
                continue
            heading, gait, speed = (
                float(sampled(values, time)) for values in (path.headings, path.gaits, path.speeds)
            )
            facing = math.remainder(heading - cmath.phase(eye - place), math.tau)
            figure = draw_figure(outfit, facing, gait, speed)
            if each := stand(figure, place, viewpoint, bounds, THICKNESS):
                placed[number] = each
        return dict(sorted(placed.items(), key=lambda item: item[1].depth))


def _draw_roof(image: Frame, covered: Frame, roof: Roof, viewpoint: Viewpoint) -> None:
    for number, start in enumerate(np.arange(roof.start, roof.stop, _SHEET).tolist()):
        stop, side = min(start + _SHEET, roof.stop), 1j * roof.half_width
        places = start - side, stop - side, stop + side, start + side
        corners = np.array([viewpoint.project(place, ROOF_HEIGHT) for place in places])
        sheet = _clipped(corners, corners[:, 2] - _NEAR)
        _fill(image, sheet, _SHEETS[number % 2])
        _fill(covered, sheet, (255,))


def _clipped(corners: Array, values: Array) -> Array:
    """The part of a convex polygon where a linear function, of `values` at its corners, is > 0."""
    kept = []
    for at in range(len(corners)):
        before, now = values[at - 1], values[at]
        if (before > 0) != (now > 0):
            kept.append(corners[at - 1] + (corners[at] - corners[at - 1]) * before / (before - now))
        if now > 0:
            kept.append(corners[at])
    return np.array(kept)


def _fill(image: Frame, corners: Array, colour: tuple[int, ...]) -> None:
    """`corners` are homogeneous pixels."""
    if len(corners):
        cv2.fillConvexPoly(
            image, (corners[:, :2] / corners[:, 2:]).round().astype(np.int32), colour
        )
