"""The chance that a box is on the target, from four logistic models.

Each answers one question, in log-odds.
Filter peaks enter as ratios, and distances in box sides, so one set serves every tracker and size.
"""

from __future__ import annotations

import math
from operator import mul
from typing import NamedTuple

from cf_tracker.locators.interface import Sighting
from cf_tracker.tracking.appearance import Likeness
from cf_tracker.tracking.motion import share
from cf_tracker.tracking.probation import Probation
from cf_tracker.tracking.weights import WEIGHTS

_USUAL_MEMORY = 2.5
"""Seconds."""
_RECENT_RATE = 0.4
_IMPLAUSIBLE = 0.42
_FEATURELESS = 0.02
"""With neither shape nor colour to go by, as on a blank frame, anything would match."""


class Evidence(NamedTuple):
    """What speaks for one box: the filter's response, then the fields of `Likeness`."""

    peak: float
    """Log of the response at the box."""
    clarity: float
    """Log of that over the RMS of the rest of the response: a peak-to-sidelobe ratio."""
    recognition: float
    """The network's log-odds."""
    checked: float
    """1 if a network has looked, or else 0."""
    shape: float
    old_shape: float
    lopsidedness: float
    palette: float
    contrast: float
    picture: float
    roughness_change: float
    brightness_change: float

    @classmethod
    def of(cls, sighting: Sighting, likeness: Likeness) -> Evidence:
        return cls(
            math.log(max(sighting.peak, 1e-4)),
            clarity(sighting.peak, sighting.clutter),
            min(max(sighting.recognition or 0.0, -6.0), 8.0),
            float(sighting.recognition is not None),
            *likeness,
        )


def clarity(peak: float, clutter: float) -> float:
    return min(max(math.log(max(peak, 1e-9) / (clutter + 1e-5)), -1.0), 4.0)


def chance(log_odds: float) -> float:
    return 1 / (1 + math.exp(-max(log_odds, -50.0)))


def log_odds_of(probability: float) -> float:
    return math.log(probability / (1 - probability))


_SELF_MATCH = Evidence(0.2, 0.2, 1.0, 0.0, 0.15, 0.15, -0.1, 0.06, 0.0, 0.15, -0.05, -0.02)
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
        # The network sees an object in an occluder too, so it has no say here.
        return weighed(
            "unbroken",
            now.clarity,
            max(now.peak - recent.peak, -2.5),
            now.palette - recent.palette,
            self._settled * (now.palette - self._usual.palette),
            math.log1p(jump),
            now.picture - recent.picture,
            now.roughness_change,
        )

    def undrifted(
        self, now: Evidence, trusted_clarity: float, stillness: float, jump: float
    ) -> float:
        """Has a box that was followed without a break stayed on the target?"""
        usual, settled = self._usual, self._settled
        palette_change = settled * (now.palette - usual.palette)
        return self._weighed(
            "undrifted",
            now,
            now.clarity,
            trusted_clarity,
            now.old_shape,
            now.contrast,
            palette_change,
            stillness,
            stillness * settled * (now.old_shape - usual.old_shape),
            stillness * palette_change,
            math.log1p(jump),
            now.roughness_change,
        )

    def recognised(
        self, now: Evidence, distance: float, unseen: float, in_view: float, growth: float
    ) -> float:
        """Is a box found `distance` sides from where the target was expected the same target?"""
        if max(now.shape, now.contrast) < _FEATURELESS:
            return -math.inf
        return self._weighed(
            "recognised",
            now,
            now.clarity,
            now.shape,
            now.picture,
            self._settled * (now.palette - self._usual.palette),
            now.contrast,
            now.roughness_change,
            min(now.brightness_change, 0.3),  # this excuses a change of palette
            in_view,
            abs(math.log(growth)),
            math.exp(-distance / (0.5 + min(unseen, 5.0))),
        )

    def vindicated(
        self, now: Evidence, log_odds: float, probation: Probation, rivalry: float
    ) -> float:
        """Has a found box, whose own rating is now `log_odds`, behaved like the target?"""
        return self._weighed(
            "vindicated",
            now,
            probation.recognised,
            min(max(log_odds, -4.0), 6.0),
            probation.stillness,
            math.log1p(min(probation.age, 2.0) / 0.2),  # the target is mostly accepted early
            rivalry,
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

    def _weighed(self, model: str, now: Evidence, *terms: float) -> float:
        """With a network, a second model weighs the first one's answer against the network's."""
        log_odds = weighed(model, *terms)
        if not now.checked:
            return log_odds
        change = now.recognition - self._usual.recognition
        both = weighed(f"{model}_with_network", log_odds, now.recognition, change)
        # It likes strangers too, so it may refuse a found box but never makes the case for one.
        return min(both, log_odds) if model == "recognised" else both

    @property
    def _settled(self) -> float:
        """What is usual is only a guess in the first few frames."""
        return (self._count + 1) / (self._count + 3)


def _toward(mean: Evidence, now: Evidence, rate: float) -> Evidence:
    return Evidence(*[a + rate * (b - a) for a, b in zip(mean, now, strict=True)])
