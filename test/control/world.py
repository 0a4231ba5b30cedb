"""A vehicle with a pinhole camera, and a patterned ball one metre across, in a plain world."""

import itertools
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
        self.degrees, self.pitch = pitch, math.radians(pitch)
        self.vehicle, self.heading = np.array([0.0, 0.0, altitude]), 0.0
        self.target = np.array([*target, 0.0])
        self.hidden = False
        self.noise = None
        """A random generator, for a sensor that never gives the same picture twice."""

    @property
    def distance(self):
        return math.hypot(*(self.target - self.vehicle)[:2])

    def in_camera(self, offset=(0, 0, 0)):
        forward = np.array([math.cos(self.heading), math.sin(self.heading), 0.0])
        right = np.array([forward[1], -forward[0], 0.0])
        axis = math.cos(self.pitch) * forward - [0, 0, math.sin(self.pitch)]
        return np.array([right, np.cross(axis, right), axis]) @ (
            self.target + offset - self.vehicle
        )

    def box(self):
        x, y, z = self.in_camera()
        side = FOCAL / z
        return Box.from_centre(WIDTH / 2 + x * side, HEIGHT / 2 + y * side, side, side)

    def picture(self):
        image = np.full((HEIGHT, WIDTH, 3), 110, np.uint8)
        if not self.hidden:
            box = self.box()
            across, down = box.w / len(PATTERN), box.h / len(PATTERN)
            placement = np.array(
                [[across, 0, box.x + (across - 1) / 2], [0, down, box.y + (down - 1) / 2]]
            )
            smooth = cv2.GaussianBlur(PATTERN, (0, 0), 0.5 / across, sigmaY=0.5 / down)
            cv2.warpAffine(smooth, placement, (WIDTH, HEIGHT), image, 1, cv2.BORDER_TRANSPARENT)
        if self.noise:
            image = cv2.add(image, self.noise.integers(0, 4, image.shape, np.uint8))
        return image

    def move(self, command, seconds):
        forward, left, up, turn = command
        cos, sin = math.cos(self.heading), math.sin(self.heading)
        velocity = [cos * forward - sin * left, sin * forward + cos * left, up]
        self.vehicle += seconds * np.array(velocity)
        self.heading += seconds * turn


class PersonWorld(World):
    """The target is an upright person, 1.7 m by 0.5 m, behind a hedge of some height."""

    hedge = 0.0

    def box(self, above=0.0):
        """Of the part that is more than that many metres above the ground."""
        corners = itertools.product((-0.15, 0.15), (-0.25, 0.25), (above, 1.7))
        points = np.array([self.in_camera(corner) for corner in corners])
        pixels = points[:, :2] / points[:, 2:] * FOCAL + (WIDTH / 2, HEIGHT / 2)
        return Box(*pixels.min(axis=0).tolist(), *np.ptp(pixels, axis=0).tolist())

    def seen_box(self):
        return self.box(self.hedge)

    def picture(self):
        image, seen = super().picture(), self.seen_box()
        if self.hedge:
            image[round(seen.y + seen.h) :] = 40, 120, 50
        return image
