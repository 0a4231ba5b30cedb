"""The chance that a box is on the target, from three logistic models.

Each answers one question, in log-odds.
Filter peaks enter as ratios, and distances in box sides, so one set serves every tracker and size.
"""

from __future__ import annotations

import math
from operator import mul
from typing import NamedTuple

from cf_tracker.recovery.appearance import Likeness
from cf_tracker.recovery.motion import share
from cf_tracker.recovery.weights import WEIGHTS

_USUAL_MEMORY = 2.5
"""Seconds."""
_RECENT_RATE = 0.4
_ANYWHERE = 7.0
"""Box sides. Beyond this one place is as likely as another, so the whole image stays in reach."""
_IMPLAUSIBLE = 0.42
_FEATURELESS = 0.02
"""With neither shape nor colour to go by, as on a blank frame, anything would match."""


class Evidence(NamedTuple):
    """What speaks for one box: the filter's response, then the fields of `Likeness`."""

    peak: float
    """Log of the response at the box."""
    clarity: float
    """Log of that over the RMS of the rest of the response: a peak-to-sidelobe ratio."""
    shape: float
    old_shape: float
    pattern: float
    lopsidedness: float
    palette: float
    fill: float
    contrast: float

    @classmethod
    def of(cls, peak: float, clutter: float, likeness: Likeness) -> Evidence:
        return cls(math.log(max(peak, 1e-4)), clarity(peak, clutter), *likeness)


def clarity(peak: float, clutter: float) -> float:
    return min(max(math.log(max(peak, 1e-9) / (clutter + 1e-5)), -1.0), 4.0)


def chance(log_odds: float) -> float:
    return 1 / (1 + math.exp(-max(log_odds, -50.0)))


def log_odds_of(probability: float) -> float:
    return math.log(probability / (1 - probability))


_SELF_MATCH = Evidence(0.2, 0.2, 0.15, 0.15, 0.08, -0.1, 0.06, 0.0, 0.0)
"""By how much the first frame, compared with itself, flatters."""


def weighed(model: str, *terms: float) -> float:
    """A model's log-odds; `terms` are in the order of its weights, after the bias."""
    return float(sum(map(mul, WEIGHTS[model].values(), (1.0, *terms))))


class Rater:
    """Weighs evidence against what is usual, and what is recent, for this target."""

    def __init__(self, first: Evidence) -> None:
        self._usual = self._recent = Evidence(
            *(a - b for a, b in zip(first, _SELF_MATCH, strict=True))
        )
        self._count = 1

    def unbroken(self, now: Evidence, jump: float) -> float:
        """Is this what the box held a frame ago? `jump` is the miss over its usual size."""
        if max(now.shape, now.contrast) < _FEATURELESS:
            return -math.inf
        recent = self._recent
        return weighed(
            "unbroken",
            now.clarity,
            max(now.peak - recent.peak, -2.5),
            now.shape - recent.shape,
            now.pattern - recent.pattern,
            now.palette - recent.palette,
            self._settled * (now.palette - self._usual.palette),
            math.log1p(jump),
        )

    def undrifted(
        self, now: Evidence, trusted_clarity: float, stillness: float, jump: float
    ) -> float:
        """Has a box that was followed without a break stayed on the target?"""
        usual, settled = self._usual, self._settled
        palette_change = settled * (now.palette - usual.palette)
        return weighed(
            "undrifted",
            now.clarity,
            trusted_clarity,
            now.old_shape,
            now.contrast,
            settled * (now.fill - usual.fill),
            palette_change,
            stillness,
            stillness * settled * (now.old_shape - usual.old_shape),
            stillness * palette_change,
            math.log1p(jump),
        )

    def recognised(self, now: Evidence, distance: float, unseen: float, in_view: float) -> float:
        """Is a box found `distance` sides from where the target was expected the same target?"""
        if max(now.shape, now.contrast) < _FEATURELESS:
            return -math.inf
        unseen, distance = min(unseen, 5.0), min(distance, _ANYWHERE)
        return weighed(
            "recognised",
            now.clarity,
            min(max(now.peak - self._usual.peak, -2.5), 0.3),
            now.shape,
            now.old_shape,
            now.pattern,
            now.palette,
            self._settled * (now.palette - self._usual.palette),
            now.contrast,
            in_view,
            math.log1p(unseen / 0.2),
            math.log1p(distance),
            math.log1p(distance / (0.3 + 2 * unseen)),
        )

    def plausible(self, palette: float) -> bool:
        return palette > self._usual.palette - _IMPLAUSIBLE

    def partly_hidden(self, now: Evidence) -> bool:
        return now.lopsidedness > 0.12 + 1.5 * self._usual.lopsidedness

    def restart(self, now: Evidence) -> None:
        """The next frame continues from this box, not from the last one followed."""
        self._recent = now

    def learn(self, now: Evidence, elapsed: float, trust: float) -> None:
        self._count += trust > 0
        self._recent = _toward(self._recent, now, _RECENT_RATE)
        rate = trust * max(1 / self._count, share(elapsed, _USUAL_MEMORY))
        self._usual = _toward(self._usual, now, rate)

    @property
    def _settled(self) -> float:
        """What is usual is only a guess in the first few frames."""
        return (self._count + 1) / (self._count + 3)


def _toward(mean: Evidence, now: Evidence, rate: float) -> Evidence:
    return Evidence(*[a + rate * (b - a) for a, b in zip(mean, now, strict=True)])
