"""A person detector's output, with its usual faults, made from the ground truth."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from cf_tracker.box import MIN_SIDE, Box
from cf_tracker.pipeline import Detection
from cf_tracker.simulation.cutouts import Exposure

_SPELL = 0.4
"""Seconds for which a fault lasts. A real detector repeats its mistakes on similar frames."""
_LEAST_SCORE = 0.1
_MERGED_OVERLAP = 0.3
"""Intersection over union above which two people may get one box."""
_JITTER = 0.025
"""Standard deviation of a clear person's edges, as a share of the box's side."""


class Detector:
    def __init__(self, seed: int, width: int, height: int) -> None:
        self._seed, self._image = seed, Box(0, 0, width, height)

    def detect(
        self, time: float, people: Mapping[int, Exposure], clutter: Mapping[int, Exposure]
    ) -> list[Detection]:
        """Best first. `people` come nearest first, and no key is in both mappings."""
        random = np.random.default_rng([self._seed, 0, round(time * 1e6)])
        found: list[tuple[Box, float]] = []
        for key, person in people.items():
            missed, partial, merged, doubt = self._luck(key, time)
            hidden = 1 - person.visibility
            if not person.visible_box or missed < 0.02 + 1.1 * hidden**3 or random.random() < 0.03:
                continue
            box = person.visible_box if partial < 1.5 * hidden else person.box
            smallness = min(15 / person.box.h, 0.5)
            score = 0.98 - 0.6 * hidden - 0.12 * doubt - smallness + random.normal(0, 0.03)
            overlaps = [person.box.overlap(other) for other, _ in found]
            if merged < 0.4 and max(overlaps, default=0) > _MERGED_OVERLAP:
                other, other_score = found.pop(int(np.argmax(overlaps)))
                box, score = _union(person.box, other), 0.85 * other_score
            found.append((box, score))
        for key, thing in clutter.items():
            if thing.visibility > 0.6 and self._luck(key, time)[0] < 0.08:
                found.append((thing.box, random.uniform(0.15, 0.55)))
        for _ in range(random.poisson(0.15)):
            x, y, height, score = random.uniform((0, 0.2, 0.1, 0.1), (1, 0.8, 0.4, 0.45))
            side = height * self._image.h
            box = Box.from_centre(x * self._image.w, y * self._image.h, 0.4 * side, side)
            found.append((box, score))
        detections = [
            Detection(self._jittered(box, score, random), "person", min(float(score), 0.99))
            for box, score in sorted(found, key=lambda each: -each[1])
            if score >= _LEAST_SCORE
        ]
        return [each for each in detections if min(each.box.w, each.box.h) >= MIN_SIDE]

    def _luck(self, key: int, time: float) -> list[float]:
        """Four uniform numbers that last for a spell. Each object's spells start at other times."""
        spell = int(time / _SPELL + 0.37 * key)
        return list(np.random.default_rng([self._seed, 1 + key, spell]).random(4))

    def _jittered(self, box: Box, score: float, random: np.random.Generator) -> Box:
        left, top, right, bottom = random.normal(0, _JITTER * (2 - score) * box.side, 4).tolist()
        moved = Box(box.x + left, box.y + top, box.w + right - left, box.h + bottom - top)
        return Box(*map(float, moved.intersection(self._image)))


def _union(first: Box, second: Box) -> Box:
    x, y = min(first.x, second.x), min(first.y, second.y)
    right = max(first.x + first.w, second.x + second.w)
    return Box(x, y, right - x, max(first.y + first.h, second.y + second.h) - y)
