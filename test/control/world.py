"""A vehicle with a pinhole camera, and a patterned ball one metre across, in a plain world."""

import math

import cv2
import numpy as np

from cf_tracker import Box

WIDTH, HEIGHT, FOCAL = 320, 240, 220.0
PATTERN = cv2.resize(
    np.random.default_rng(3).integers(0, 256, (6, 6, 3), dtype=np.uint8), (96, 96), None, 0, 0, 0
)


class World:
    def __init__(self, pitch, altitude, target):
        self.pitch = math.radians(pitch)
        self.vehicle, self.heading = np.array([0.0, 0.0, altitude]), 0.0
        self.target = np.array([*target, 0.0])
        self.hidden = False

    @property
    def distance(self):
        return math.hypot(*(self.target - self.vehicle)[:2])

    def in_camera(self):
        forward = np.array([math.cos(self.heading), math.sin(self.heading), 0.0])
        right = np.array([forward[1], -forward[0], 0.0])
        axis = math.cos(self.pitch) * forward - [0, 0, math.sin(self.pitch)]
        return np.array([right, np.cross(axis, right), axis]) @ (self.target - self.vehicle)

    def box(self):
        x, y, z = self.in_camera()
        side = FOCAL / z
        return Box.from_centre(WIDTH / 2 + x * side, HEIGHT / 2 + y * side, side, side)

    def picture(self):
        image = np.full((HEIGHT, WIDTH, 3), 110, np.uint8)
        if not self.hidden:
            box = self.box()
            scale = box.w / len(PATTERN)
            shift = (scale - 1) / 2
            placement = np.array([[scale, 0, box.x + shift], [0, scale, box.y + shift]])
            smooth = cv2.GaussianBlur(PATTERN, (0, 0), 0.5 / scale)
            cv2.warpAffine(smooth, placement, (WIDTH, HEIGHT), image, 1, cv2.BORDER_TRANSPARENT)
        return image

    def move(self, command, seconds):
        forward, left, up, turn = command
        cos, sin = math.cos(self.heading), math.sin(self.heading)
        velocity = [cos * forward - sin * left, sin * forward + cos * left, up]
        self.vehicle += seconds * np.array(velocity)
        self.heading += seconds * turn
