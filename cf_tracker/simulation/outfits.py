"""What the people of a crowd look like."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from cf_tracker.numeric.arrays import Frame
from cf_tracker.simulation.scenery import grain

DRESSES = ("varied", "alike", "twins")
TWINS = 2
"""Copies of person 0 in a crowd of twins: persons 1 and 2."""

TORSO_ROWS, HEAD_ROWS, WRAP_COLUMNS = 64, 26, 128
"""A wrap goes once around the body. Its middle column is the front, and its edges the back."""

Colour = NDArray[np.float64]

_SKINS = [(150, 176, 222), (122, 156, 204), (88, 122, 168), (58, 80, 118)]
_HAIRS = [(26, 26, 30), (34, 48, 72), (44, 70, 108), (104, 156, 186), (160, 160, 164)]
_TROUSERS = [(112, 74, 48), (40, 38, 38), (92, 92, 96), (118, 150, 170), (150, 116, 86)]


@dataclass(frozen=True)
class Outfit:
    height: float
    """Metres."""
    build: float
    """Width, over that of an average person of this height."""
    torso: Frame
    head: Frame
    """Both are BGR wraps."""
    sleeves: Colour
    forearms: Colour
    trousers: Colour
    shoes: Colour
    skin: Colour
    folds: NDArray[np.float32]
    """Smooth noise that shades the cloth."""


def choose_outfit(seed: int, person: int, dress: str) -> Outfit:
    copied = dress == "twins" and person <= TWINS
    random = np.random.default_rng([seed, 0 if copied else person])
    alike = dress == "alike"
    skin = np.array(_SKINS[random.integers(2 if alike else len(_SKINS))], float)
    hair = np.array(_HAIRS[random.integers(2 if alike else len(_HAIRS))], float)
    if alike:
        top, trousers, shoes = (_dark(random, grey) for grey in (50, 44, 34))
        trim = top + random.uniform(10, 28)
    else:
        top, trim = _bright(random), _bright(random)
        trousers = np.array(_TROUSERS[random.integers(len(_TROUSERS))]) * random.uniform(0.8, 1.2)
        shoes = np.full(3, random.choice([30.0, 70.0, 215.0]))
    return Outfit(
        height=random.normal(1.73, 0.04 if alike else 0.08),
        build=random.uniform(0.92, 1.12),
        torso=_torso(random, top, trim),
        head=_head(random, skin, hair),
        sleeves=0.88 * top,
        forearms=skin if not alike and random.random() < 0.3 else 0.94 * top,
        trousers=trousers,
        shoes=shoes,
        skin=skin,
        folds=grain(random, 32, 56, 2),
    )


def _dark(random: np.random.Generator, grey: float) -> Colour:
    return np.asarray(grey + random.uniform(-9, 9) + random.uniform((0, -5, -7), (10, 5, 3)))


def _bright(random: np.random.Generator) -> Colour:
    hsv = random.integers((0, 10, 55), (180, 210, 230)).astype(np.uint8)
    return np.asarray(cv2.cvtColor(hsv[None, None], cv2.COLOR_HSV2BGR)[0, 0], float)


def _torso(random: np.random.Generator, cloth: Colour, trim: Colour) -> Frame:
    wrap = np.full((TORSO_ROWS, WRAP_COLUMNS, 3), cloth)
    rows, columns = np.mgrid[:TORSO_ROWS, :WRAP_COLUMNS]
    from_front = np.abs(columns - WRAP_COLUMNS // 2)
    from_back = WRAP_COLUMNS // 2 - from_front
    period, level = random.integers(5, 11), random.integers(14, 32)
    patterns = (
        rows < 0,
        rows // period % 2 == 0,
        (rows // period + columns // 8) % 2 == 0,
        rows < level,
        np.abs(rows - level) < 5,
    )
    wrap[patterns[random.integers(len(patterns))]] = (cloth + trim) / 2
    fronts = (
        from_front < random.integers(2, 8),
        np.hypot(from_front, rows - level) < random.integers(6, 12),
        (np.abs(from_front - 12) < 6) & (np.abs(rows - 46) < 5) | (from_front < 20 - 1.5 * rows),
    )
    wrap[fronts[random.integers(len(fronts))]] = trim
    backs = (
        (from_back < random.integers(13, 20)) & (np.abs(rows - 28) < random.integers(12, 20)),
        np.hypot(from_back, rows) < random.integers(13, 22),
        (from_back < 20) & (np.abs(rows - level - 0.5 * from_back) < 4),
    )
    wrap[backs[random.integers(len(backs))]] = trim * random.uniform(0.45, 1.0)
    wrap[-3:] *= 0.7
    wrap *= 1 + 0.07 * grain(random, WRAP_COLUMNS, TORSO_ROWS, 4)[..., None]
    return np.asarray(np.clip(wrap, 0, 255), np.uint8)


def _head(random: np.random.Generator, skin: Colour, hair: Colour) -> Frame:
    wrap = np.full((HEAD_ROWS, WRAP_COLUMNS, 3), skin)
    rows, columns = np.mgrid[:HEAD_ROWS, :WRAP_COLUMNS]
    from_front = np.abs(columns - WRAP_COLUMNS // 2)
    fringe, nape = random.integers(5, 9), random.integers(18, 28)
    wrap[rows < np.interp(from_front, (18, 40), (fringe, nape))] = hair
    wrap[(np.abs(from_front - 9) < 4) & (np.abs(rows - 11.5) < 1)] *= 0.4
    wrap[(from_front < 7) & (rows == 20)] *= 0.65
    return wrap.astype(np.uint8)
