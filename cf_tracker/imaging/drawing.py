"""A track drawn on an image."""

from __future__ import annotations

import math
from collections.abc import Iterable

import cv2
import numpy as np
from numpy.typing import NDArray

from cf_tracker.result import Result, State

_COLOURS = {
    State.TRACKING: (90, 230, 70),
    State.COASTING: (0, 190, 255),
    State.LOST: (80, 80, 255),
}
_RIVAL, _CONTESTED = (255, 190, 90), (255, 90, 255)
_CONTESTED_UNDER, _SHOWN_FOR = 4.0, 1.0
"""A rival's lead, and the seconds for which an unseen one is drawn."""
_FONT = cv2.FONT_HERSHEY_SIMPLEX


def draw_result(image: NDArray[np.uint8], result: Result, label: str, explain: bool) -> None:
    """`draw_track`; with `explain` also the phase, and each rival with the lead over it."""
    if explain and result.decision:
        label = f"{label} [{result.decision.phase}]"
        for number, box, lead, unseen in result.decision.rivals:
            if unseen < _SHOWN_FOR:
                colour = _CONTESTED if lead < _CONTESTED_UNDER else _RIVAL
                _draw_box(image, box, colour, f"#{number} {lead:+.1f}", 0.0, emphasis=0.7)
    draw_track(image, result.box, result.state, result.confidence, label, result.angle)


def draw_track(
    image: NDArray[np.uint8],
    box: Iterable[float],
    state: State | str,
    confidence: float,
    label: str = "",
    angle: float = 0.0,
) -> None:
    """Draw on a BGR `image`, in place: green while tracking, amber coasting, red lost.

    The caption stays in view even when the box does not. `angle` turns the box clockwise.
    """
    text = f"{label} {State(state)} {confidence:.2f}".strip()
    _draw_box(image, box, _COLOURS[State(state)], text, angle)


def _draw_box(
    image: NDArray[np.uint8],
    box: Iterable[float],
    colour: tuple[int, int, int],
    text: str,
    angle: float,
    emphasis: float = 1.0,
) -> None:
    height, width = image.shape[:2]
    zoom = emphasis * max(min(width, height) / 540, 0.7)
    line, pad = max(round(2 * zoom), 1), round(3 * zoom)
    x, y, w, h = box
    # OpenCV's coordinates are 32-bit, and a lost box can be anywhere.
    left, right = (round(min(max(value, -20), width + 20)) for value in (x, x + w - 1))
    top, bottom = (round(min(max(value, -20), height + 20)) for value in (y, y + h - 1))
    if angle:
        corners = cv2.boxPoints(((x + w / 2 - 0.5, y + h / 2 - 0.5), (w, h), math.degrees(angle)))
        cv2.polylines(
            image, [np.rint(corners).clip(-3e4, 3e4).astype(np.int32)], True, colour, line
        )
    else:
        cv2.rectangle(image, (left, top), (right, bottom), colour, line)

    size, weight = 0.48 * zoom, max(round(zoom), 1)
    (text_width, text_height), descent = cv2.getTextSize(text, _FONT, size, weight)
    tag_width, tag_height = text_width + 2 * pad, text_height + descent + pad
    tag_x = max(min(left - line // 2, width - tag_width), 0)
    tag_y = top - tag_height - 1 if top > tag_height else bottom + 1
    tag_y = max(min(tag_y, height - tag_height), 0)
    cv2.rectangle(image, (tag_x, tag_y), (tag_x + tag_width, tag_y + tag_height), colour, -1)
    origin = (tag_x + pad, tag_y + pad + text_height)
    cv2.putText(image, text, origin, _FONT, size, (20, 20, 20), weight, cv2.LINE_AA)
