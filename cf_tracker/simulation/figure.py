"""The picture of a walking person, from any side."""

from __future__ import annotations

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from cf_tracker.numeric.arrays import Frame
from cf_tracker.simulation.cutouts import Cutout
from cf_tracker.simulation.outfits import HEAD_ROWS, TORSO_ROWS, WRAP_COLUMNS, Colour, Outfit

# Lengths are in pixels of the picture, which are centimetres on a person of average height.
_WIDTH, _HEIGHT, _GROUND = 112, 192, 182
_STATURE = 175
_HIP, _THIGH, _SHIN = 90, 44, 41
_SHOULDER, _UPPER_ARM, _FOREARM = 141, 29, 26
_TORSO_PROFILE = np.interp(np.arange(TORSO_ROWS), (0, 3, 8, 42, 63), (0.35, 0.75, 1, 0.86, 0.94))
_HEAD_PROFILE = np.sqrt(1 - np.linspace(-0.95, 0.85, HEAD_ROWS) ** 2)

_Joint = tuple[float, float]
"""Ahead of the body's axis, and above the ground."""


def draw_figure(outfit: Outfit, facing: float, gait: float, speed: float) -> Cutout:
    """`facing` is 0 towards the camera and pi/2 to the right. `gait` is as in `Walk`."""
    figure = _Figure(outfit, facing, gait, min(speed / 1.3, 1.15))
    return Cutout(figure.draw(), (_WIDTH / 2, _GROUND), outfit.height / _STATURE)


class _Figure:
    def __init__(self, outfit: Outfit, facing: float, gait: float, swing: float) -> None:
        self._outfit, self._facing, self._gait, self._swing = outfit, facing, gait, swing
        self._sin, self._cos = math.sin(facing), math.cos(facing)
        self._picture: Frame = np.zeros((_HEIGHT, _WIDTH, 4), np.uint8)
        # The body sinks as the legs part.
        self._sink = round(4 * (swing * math.sin(gait)) ** 2)

    def draw(self) -> Frame:
        outfit, picture = self._outfit, self._picture
        cv2.ellipse(picture, (_WIDTH // 2, _GROUND), (30, 6), 0, 0, 360, (0, 0, 0, 70), -1)
        near = 1 if self._sin < 0 else -1
        self._arm(-near, 0.8)
        self._leg(-near, 0.82)
        self._leg(near, 1.0)
        half_width = outfit.build * math.hypot(20 * self._cos, 13 * self._sin)
        self._cylinder(outfit.torso, _SHOULDER + 8, half_width * _TORSO_PROFILE)
        self._cylinder(outfit.head, _STATURE, 10 * _HEAD_PROFILE)
        self._arm(near, 1.0)
        light = cv2.resize(200 + 16 * outfit.folds, (_WIDTH, _HEIGHT)).astype(np.uint8)
        opaque = np.full_like(light, 200)
        shading = cv2.merge([light, light, light, opaque])
        shaded = cv2.multiply(picture, shading, scale=1 / 200)
        return np.asarray(cv2.GaussianBlur(shaded, (3, 3), 0))

    def _leg(self, side: int, light: float) -> None:
        outfit, cycle = self._outfit, self._gait + side * math.pi / 2
        thigh = self._swing * (0.4 * math.cos(cycle) + 0.08)
        shin = thigh - self._swing * (0.1 + 0.7 * max(-math.sin(cycle), 0))
        knee = _below((0, _HIP), _THIGH, thigh)
        ankle = _below(knee, _SHIN, shin)
        self._limb(9 * side, (0, _HIP), knee, 17, outfit.trousers * light)
        self._limb(9 * side, knee, ankle, 13, outfit.trousers * light * 0.92)
        self._limb(9 * side, ankle, (ankle[0] + 13, ankle[1] - 1), 9, outfit.shoes * light)

    def _arm(self, side: int, light: float) -> None:
        outfit = self._outfit
        upper = -0.42 * self._swing * math.cos(self._gait + side * math.pi / 2)
        lower = upper + 0.15 + 0.3 * self._swing
        elbow = _below((0, _SHOULDER), _UPPER_ARM, upper)
        wrist = _below(elbow, _FOREARM, lower)
        self._limb(21 * side, (0, _SHOULDER), elbow, 11, outfit.sleeves * light)
        self._limb(23 * side, wrist, _below(wrist, 7, lower), 7, outfit.skin * light)
        self._limb(23 * side, elbow, wrist, 9, outfit.forearms * light)

    def _limb(self, left: float, start: _Joint, end: _Joint, width: float, colour: Colour) -> None:
        """`left` is the distance from the body's axis, towards its left hand."""
        axis = _WIDTH / 2 + left * self._outfit.build * self._cos
        first, second = (
            (round(axis + ahead * self._sin), round(_GROUND + self._sink - up))
            for ahead, up in (start, end)
        )
        thickness = round(width * self._outfit.build)
        cv2.line(self._picture, first, second, (*colour.tolist(), 255), thickness)

    def _cylinder(self, wrap: Frame, top: int, half_widths: NDArray[np.float64]) -> None:
        """The side of `wrap` that faces the camera, with a half-width for each of its rows."""
        reach = math.ceil(half_widths.max())
        across = np.arange(-reach, reach) + 0.5
        around = np.arcsin(across / reach)
        columns = ((around - self._facing) / math.tau + 0.5) % 1 * WRAP_COLUMNS
        light = (0.7 + 0.35 * np.cos(around + 0.4))[:, None].astype(np.float32)
        lit = cv2.convertScaleAbs(wrap.take(columns.astype(int), 1, mode="wrap") * light)
        inside = np.abs(across) < half_widths[:, None]
        row, column = _GROUND + self._sink - top, _WIDTH // 2 - reach
        region = self._picture[row : row + len(wrap), column : column + 2 * reach]
        cv2.copyTo(cv2.cvtColor(lit, cv2.COLOR_BGR2BGRA), inside.view(np.uint8), region)


def _below(joint: _Joint, length: float, angle: float) -> _Joint:
    """The other end of a limb that is swung forward by `angle` radians."""
    return joint[0] + length * math.sin(angle), joint[1] - length * math.cos(angle)
