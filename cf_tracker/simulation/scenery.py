"""The artwork of the generated scene: farmland with a winding road, and a car."""

from __future__ import annotations

import math
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

MAP_WIDTH, MAP_HEIGHT = 1536, 1152
"""The map repeats in both directions, so a flight can last for ever."""

_CROPS = [(70, 128, 92), (84, 150, 122), (104, 168, 184), (78, 108, 134), (62, 112, 74)]
_ROOFS = [(72, 88, 158), (128, 122, 118), (186, 190, 194), (88, 108, 146)]


def road_y(x: float) -> float:
    """The centre line of the road, in map pixels."""
    return MAP_HEIGHT / 2 + 50 * math.sin(2 * math.pi * x / MAP_WIDTH)


def grain(random: np.random.Generator, width: int, height: int, cell: int) -> NDArray[np.float32]:
    """Smooth noise of about unit deviation, with blobs `cell` pixels across."""
    coarse = random.standard_normal((height // cell + 2, width // cell + 2), dtype=np.float32)
    return np.asarray(cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC))


def paint_map(random: np.random.Generator) -> NDArray[np.uint8]:
    """The ground, as a BGR image."""
    ground = np.empty((MAP_HEIGHT, MAP_WIDTH, 3), np.uint8)
    _paint_fields(ground, random)
    _paint_road(ground)
    for _ in range(22):
        _paint_house(ground, random, *_roadside(random, 85, 330))
    for _ in range(60):
        x, y = _roadside(random, 90, 520)
        for dx, dy in random.integers(-26, 27, (int(random.integers(1, 6)), 2)).tolist():
            _paint_tree(ground, random, x + dx, y + dy)
    light = sum(
        depth * grain(random, MAP_WIDTH, MAP_HEIGHT, cell)
        for cell, depth in ((70, 0.035), (9, 0.025), (2, 0.035))
    )
    lit = cv2.multiply(ground, cv2.merge([np.asarray(1 + light)] * 3), dtype=cv2.CV_8U)
    return np.asarray(cv2.GaussianBlur(lit, (3, 3), 0.6))


def paint_car(random: np.random.Generator) -> NDArray[np.uint8]:
    """A car seen from above, heading right, as a 144x76 BGRA image."""
    car = np.zeros((76, 144, 4), np.uint8)
    hue = np.array([[[random.choice([2, 10, 108, 170]), 225, 215]]], np.uint8)
    paint = cv2.cvtColor(hue, cv2.COLOR_HSV2BGR)[0, 0].astype(float)
    glass, white, black = (66, 50, 38), (240, 242, 242), (24, 24, 24)

    def fill(colour: Any, *corners: tuple[int, int]) -> None:
        """Fill the shape made of `corners` and their mirror image across the car's axis."""
        outline = [*corners, *[(x, 75 - y) for x, y in reversed(corners)]]
        cv2.fillPoly(car, [np.array(outline, np.int32)], (*map(float, colour), 255), cv2.LINE_AA)

    for axle in (20, 102):
        fill(black, (axle, 1), (axle + 24, 1))
    fill(paint * 0.6, (1, 16), (9, 5), (126, 5), (139, 13), (143, 26))
    fill(paint, (4, 18), (11, 9), (125, 9), (136, 16), (140, 27))
    fill(white, (4, 29), (140, 29))
    fill(paint, (4, 35), (140, 35))
    fill(glass, (18, 20), (24, 12), (96, 11), (104, 26))
    fill(paint * 1.12, (34, 17), (82, 17), (85, 30))
    fill(black, (54, 26), (74, 26))
    fill((150, 130, 105), (57, 29), (71, 29))
    for y in (17, 58):
        cv2.ellipse(car, (132, y), (4, 6), 0, 0, 360, (190, 250, 255, 255), -1, cv2.LINE_AA)
        cv2.ellipse(car, (6, y), (2, 6), 0, 0, 360, (30, 20, 140, 255), -1, cv2.LINE_AA)
    return np.asarray(cv2.GaussianBlur(car, (3, 3), 0.8))


def _roadside(random: np.random.Generator, nearest: int, farthest: int) -> tuple[int, int]:
    x = int(random.integers(50, MAP_WIDTH - 50))
    return x, round(road_y(x) + random.choice([-1, 1]) * random.integers(nearest, farthest))


def _paint_fields(ground: NDArray[np.uint8], random: np.random.Generator) -> None:
    for top in range(0, MAP_HEIGHT, 192):
        left = 0
        while left < MAP_WIDTH:
            field = ground[top : top + 192, left : left + int(random.integers(130, 300))]
            crop = np.array(_CROPS[random.integers(len(_CROPS))]) * random.uniform(0.9, 1.1)
            field[:] = crop
            furrows = field if random.random() < 0.5 else field.swapaxes(0, 1)
            spacing = int(random.integers(6, 12))
            furrows[::spacing] = furrows[1::spacing] = crop * random.uniform(0.82, 0.96)
            field[:4] = field[:, :4] = (48, 84, 58)
            left += field.shape[1]


def _paint_road(ground: NDArray[np.uint8]) -> None:
    centre = np.array([(x, road_y(x)) for x in range(-48, MAP_WIDTH + 49, 12)])
    points = np.round(centre * 16).astype(np.int32)
    layers = (((112, 146, 152), 96), ((206, 208, 208), 80), ((98, 96, 94), 75))
    for colour, width in layers:
        cv2.polylines(ground, [points], False, colour, width, cv2.LINE_AA, 4)
    dashes = [points[start : start + 3] for start in range(0, len(points) - 2, 4)]
    cv2.polylines(ground, dashes, False, (190, 206, 210), 2, cv2.LINE_AA, 4)


def _paint_house(ground: NDArray[np.uint8], random: np.random.Generator, x: int, y: int) -> None:
    w, h = int(random.integers(28, 46)), int(random.integers(18, 27))
    roof = _ROOFS[random.integers(len(_ROOFS))]
    cv2.rectangle(ground, (x - w - 9, y - h - 9), (x + w + 12, y + h + 12), (136, 156, 162), -1)
    cv2.rectangle(ground, (x - w + 6, y - h + 6), (x + w + 7, y + h + 7), (66, 72, 74), -1)
    cv2.rectangle(ground, (x - w, y - h), (x + w, y), roof, -1)
    cv2.rectangle(ground, (x - w, y), (x + w, y + h), [0.76 * value for value in roof], -1)
    cv2.rectangle(ground, (x + w // 2, y - 11), (x + w // 2 + 6, y - 5), (58, 58, 64), -1)


def _paint_tree(ground: NDArray[np.uint8], random: np.random.Generator, x: int, y: int) -> None:
    radius = int(random.integers(11, 21))
    cv2.circle(ground, (x + 6, y + 6), radius, (36, 56, 40), -1, cv2.LINE_AA)
    cv2.circle(ground, (x, y), radius, (40, 82, 48), -1, cv2.LINE_AA)
    for dx, dy in (random.uniform(-0.6, 0.6, (12, 2)) * radius).tolist():
        sun = 1.1 - (dx + dy) / (3.5 * radius)
        leaves = (44 * sun, 94 * sun, 58 * sun)
        cv2.circle(ground, (round(x + dx), round(y + dy)), radius // 3, leaves, -1, cv2.LINE_AA)
