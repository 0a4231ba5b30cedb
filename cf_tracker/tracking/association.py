"""Shares candidates out, one to one, among the objects that are followed and "nothing"."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from cf_tracker.box import Box
from cf_tracker.numeric.arrays import Array, Floats
from cf_tracker.numeric.jit import kernel
from cf_tracker.tracking.classifier import Match
from cf_tracker.tracking.course import PRECISE, Course
from cf_tracker.tracking.portrait import Portrait
from cf_tracker.tracking.signature import unlike

# Log-odds that a candidate is a given object rather than a new one, and what each term adds.
_BASE = 5.4
_OVERLAP = 2.7
"""Times the overlap with the predicted box."""
_MISS, _SPREAD = -1.85, -0.2
"""Times the log of the squared miss over its variance, and the log of that variance."""
_WIDTH, _HEIGHT = -1.0, -1.8
"""Times the log of their ratios to the predicted ones."""
_UNLIKE, _COVER, _COVERED_UNLIKE = -3.4, -2.0, 1.65
"""Times `unlike`, the candidate's cover, and their product: cover excuses another look."""
_STALE = -0.5
"""Times the log of the time for which the object has been unseen."""

_LEAST_VARIANCE = 2 * PRECISE
_PART, _SQUAT = 0.8, 0.9
"""Under these shares of the expected height, and height over width, a box may hold only a part."""
_BEHIND = 0.4
"""How much an overlapping box counts as cover if it ends higher up, and so is likely behind."""


class Candidate(NamedTuple):
    """A box that may hold an object."""

    box: Box
    portrait: Portrait
    match: Match
    alike: float
    """Log-odds that it is the target, by its colours alone."""
    cover: float = 0.0
    """The share of it that something else overlaps."""

    @property
    def view(self) -> Floats:
        """Its signature."""
        return self.portrait.colours


def fits(
    courses: Sequence[Course], looks: Sequence[Floats], candidates: Sequence[Candidate], time: float
) -> Array:
    """(objects, candidates) log-odds, by place, size and looks."""
    if not candidates:
        return np.empty((len(courses), 0))
    expected = [(*each.at(time), each.variance(time), abs(time - each.time)) for each in courses]
    seen = [(*each.box, each.cover) for each in candidates]
    views = [each.view for each in candidates]
    return _fits(np.array(expected), np.array(looks), np.array(seen), np.array(views))


def shared_out(table: Array) -> dict[int, int]:
    """The candidate (column) of each object (row) that gets one. "Nothing" fits with zero."""
    rows, columns = linear_sum_assignment(np.maximum(table, 0), maximize=True)
    return {r: c for r, c in zip(rows.tolist(), columns.tolist(), strict=True) if table[r, c] > 0}


def place_fit(course: Course, box: Box, time: float) -> float:
    """The log-likelihood of an object on `course` being in `box`: at most 0, with heavy tails."""
    expected, variance = course.at(time), course.variance(time) + _LEAST_VARIANCE
    miss = expected.sides_to(completed(box, expected)) ** 2 / variance
    growth = min(abs(math.log(box.h / expected.h)), 0.4)
    return -3 * math.log1p(miss / 4) - math.log(variance / _LEAST_VARIANCE) - 6 * growth


def completed(box: Box, expected: Box) -> Box:
    """The whole object, if `box` seems to hold only its top or its bottom; otherwise `box`."""
    # What has shrunk both ways is further off. A part would otherwise keep its height for ever.
    if box.h > _PART * expected.h or box.h * expected.w > _SQUAT * expected.h * box.w:
        return box
    top, bottom = abs(box.y - expected.y), abs(box.y + box.h - expected.y - expected.h)
    if 3 * min(top, bottom) > max(top, bottom):
        return box
    x, y = box.centre[0] - expected.w / 2, box.y if top < bottom else box.y + box.h - expected.h
    return Box(x, y, expected.w, expected.h)


def cover(box: Box, others: Iterable[Box]) -> float:
    """The largest share of `box` that one of the others covers."""
    x, y, w, h = box
    most = 0.0
    for other in others:
        left, top, width, height = other
        if other is not box and left < x + w and x < left + width:
            in_front = top + height > y + 0.97 * h
            most = max(most, box.intersection(other).area * (1.0 if in_front else _BEHIND))
    return most / (w * h)


@kernel("f8[:, ::1](f8[:, ::1], f4[:, ::1], f8[:, ::1], f4[:, ::1])")
def _fits(expected: Array, looks: Floats, seen: Array, views: Floats) -> Array:
    out = np.empty((len(expected), len(seen)))
    for i in range(len(expected)):
        x0, y0, w0, h0, variance, unseen = expected[i]
        variance += _LEAST_VARIANCE
        prior = _BASE + _SPREAD * math.log(variance / _LEAST_VARIANCE)
        prior += _STALE * math.log1p(unseen / 0.3)
        for j in range(len(seen)):
            x, y, w, h, covered = seen[j]
            # A box of part of an object still shares its top or its bottom.
            dx, dy = x - x0 + (w - w0) / 2, min(abs(y - y0), abs(y + h - y0 - h0))
            common = max(min(x + w, x0 + w0) - max(x, x0), 0.0)
            common *= max(min(y + h, y0 + h0) - max(y, y0), 0.0)
            out[i, j] = (
                prior
                + _OVERLAP * common / (w * h + w0 * h0 - common)
                + _MISS * math.log1p((dx * dx + dy * dy) / (4 * w0 * h0 * variance))
                + _WIDTH * min(abs(math.log(w / w0)), 1.0)
                + _HEIGHT * min(abs(math.log(h / h0)), 0.7) / (1 + unseen / 2)
                + (_UNLIKE + _COVERED_UNLIKE * covered) * unlike(looks[i], views[j])
                + _COVER * covered
            )
    return out
