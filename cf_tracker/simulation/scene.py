"""A generated flight with exact ground truth, for the demo and the tests."""

from __future__ import annotations

import functools
import math

import cv2
import numpy as np
from numpy.typing import NDArray

from cf_tracker.box import Box
from cf_tracker.numeric.arrays import Frame
from cf_tracker.simulation.footage import Footage
from cf_tracker.simulation.scenery import paint_car, paint_map, road_y
from cf_tracker.simulation.warps import warped

_SPEED = 105.0
"""Of the car, in map pixels a second."""
_CAR_SCALE = 0.46
"""Map pixels for each pixel of the car's picture."""


class Scene(Footage):
    """A drone follows a car along a road, drifting and changing height.

    The car is always in view; its box is about a ninth of the image's width, give or take 25%.
    """

    def __init__(
        self,
        width: int = 640,
        height: int = 480,
        frames: int = 150,
        fps: float = 30.0,
        seed: int = 0,
    ) -> None:
        super().__init__(width, height, frames, fps)
        random = np.random.default_rng(seed)
        self._start, self._phase = random.uniform(0, 1000), random.uniform(0, 2 * math.pi)
        self._car = paint_car(random)
        self._map = _map_for(seed)

    def frame(self, index: int) -> Frame:
        """A new BGR image."""
        map_to_image, car_to_image = self._placements(index)
        image = warped(self._map, map_to_image, self.width, self.height, cv2.BORDER_WRAP)
        x, y, w, h = self.box(index)
        left, top = max(int(x) - 2, 0), max(int(y) - 2, 0)
        patch = image[top : int(y + 1.2 * h) + 3, left : int(x + 1.2 * w) + 3]
        car_to_patch = car_to_image - [[0, 0, left], [0, 0, top]]
        shadow_to_patch = car_to_patch + w * np.array([[0, 0, 0.04], [0, 0, 0.05]])
        car, shadow = (
            warped(self._car, placement, patch.shape[1], patch.shape[0], cv2.BORDER_CONSTANT)
            for placement in (car_to_patch, shadow_to_patch)
        )
        # The car's colours are premultiplied by its opacity.
        visible = (1 - shadow[..., 3:] / 600) * (1 - car[..., 3:] / 255)
        patch[:] = np.minimum(patch * visible + car[..., :3], 255)
        return image

    def box(self, index: int) -> Box:
        """The car's upright bounding box."""
        placement = self._placements(index)[1]
        size = np.array(self._car.shape[1::-1])
        x, y = placement[:, :2] @ (size / 2) + placement[:, 2]
        w, h = np.abs(placement[:, :2]) @ size
        return Box.from_centre(float(x), float(y), float(w), float(h))

    def _placements(self, index: int) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The 2x3 transforms from the map, and from the car's picture, to the image."""
        time = self.time(index)
        road_x = self._start + _SPEED * time
        on_map = np.array([road_x, road_y(road_x) + 19])
        heading = math.atan(road_y(road_x + 0.5) - road_y(road_x - 0.5))
        zoom = min(self.width / 640, self.height / 360) * 1.25 ** math.sin(0.9 * time)
        in_image = np.array(
            [
                self.width * (0.5 + 0.24 * math.sin(0.8 * time + self._phase)),
                self.height * (0.5 + 0.16 * math.sin(1.1 * time + 2 * self._phase)),
            ]
        )
        cos, sin = math.cos(heading), math.sin(heading)
        turn = zoom * _CAR_SCALE * np.array([[cos, -sin], [sin, cos]])
        car_centre = np.array(self._car.shape[1::-1]) / 2
        return (
            np.column_stack([zoom * np.eye(2), in_image - zoom * on_map]),
            np.column_stack([turn, in_image - turn @ car_centre]),
        )


@functools.lru_cache(maxsize=4)
def _map_for(seed: int) -> Frame:
    return paint_map(np.random.default_rng(seed))
