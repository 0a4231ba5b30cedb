"""Things that stand in a square: poles that hide people, and clutter that resembles them."""

from __future__ import annotations

import cv2
import numpy as np

from cf_tracker.numeric.arrays import Frame
from cf_tracker.simulation.cutouts import Cutout
from cf_tracker.simulation.scenery import grain

_PIXEL = 0.02
"""Metres."""


def paint_pole(random: np.random.Generator) -> Cutout:
    """A post, 4 m high and 0.2 to 0.4 m wide, with posters on it."""
    picture = np.zeros((200, 24, 4), np.uint8)
    reach = int(random.integers(5, 11))
    post = picture[:, 12 - reach : 12 + reach]
    post[:] = (*(random.uniform(60, 150) + random.uniform(-12, 12, 3)), 255)
    post[-14:, :, :3] //= 2
    for top in random.integers(70, 150, 2):
        post[top : top + 18, 1:-1, :3] = random.integers(70, 230, 3)
    return _finished(picture, random)


def paint_bin(random: np.random.Generator) -> Cutout:
    """A dark bin or cabinet, 0.9 to 1.4 m high."""
    picture = np.zeros((int(random.integers(23, 36)) * 2, 32, 4), np.uint8)
    picture[2:, 3:-3] = (*random.uniform(35, 95, 3), 255)
    picture[8:, 5:-3:5, :3] //= 2
    picture[2:7, 1:-1] = (*random.uniform(30, 130, 3), 255)
    picture[18:28, 10:-10, :3] = random.integers(110, 220, 3)
    return _finished(picture, random)


def paint_shrub(random: np.random.Generator) -> Cutout:
    """A shrub in a tub, about as high as a person."""
    picture = np.zeros((92, 48, 4), np.uint8)
    picture[68:, 11:-11] = (84, 108, 150, 255)
    for x, y, sun in random.uniform((13, 9, 0.6), (35, 64, 1.4), (50, 3)).tolist():
        cv2.circle(picture, (int(x), int(y)), 7, (44 * sun, 94 * sun, 58 * sun, 255), -1)
    return _finished(picture, random)


def _finished(picture: Frame, random: np.random.Generator) -> Cutout:
    height, width = picture.shape[:2]
    light = np.linspace(1.25, 0.7, width) + 0.07 * grain(random, width, height, 3)
    picture[..., :3] = np.clip(picture[..., :3] * light[..., None], 0, 255)
    return Cutout(np.asarray(cv2.GaussianBlur(picture, (3, 3), 0.6)), (width / 2, height), _PIXEL)
