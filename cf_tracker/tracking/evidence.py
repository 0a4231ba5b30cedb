"""The chance that a box is on the target, from four logistic models.

Each answers one question, in log-odds.
Filter peaks enter as ratios, and distances in box sides, so one set serves every tracker and size.
"""

from __future__ import annotations

import math
from typing import NamedTuple

from cf_tracker.box import Box
from cf_tracker.locators.interface import Sighting
from cf_tracker.tracking.appearance import Likeness
from cf_tracker.tracking.models import Ledger, clipped
from cf_tracker.tracking.motion import share
from cf_tracker.tracking.probation import Probation

_USUAL_MEMORY = 2.5
"""Seconds."""
_RECENT_RATE = 0.4
_IMPLAUSIBLE = 0.42
_FIND_WEIGHT = 3.0
"""The boxes that a search tries are a few of those in the frame."""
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
    """1 if a network has looked in this frame, or else 0."""
    agreement: float
    familiar: float
    """Log-odds by colours and form, for a found box that a network has looked at."""
    shape: float
    old_shape: float
    lopsidedness: float
    palette: float
    contrast: float
    picture: float
    roughness_change: float
    brightness_change: float

    @classmethod
    def of(cls, sighting: Sighting, familiar: float, likeness: Likeness) -> Evidence:
        return cls(
            math.log(max(sighting.peak, 1e-4)),
            clarity(sighting.peak, sighting.clutter),
            min(max(sighting.recognition or 0.0, -6.0), 8.0),
            float(sighting.recognition is not None),
            sighting.agreement,
            clipped(familiar, -6.0, 6.0),
            *likeness,
        )


def clarity(peak: float, clutter: float) -> float:
    return min(max(math.log(max(peak, 1e-9) / (clutter + 1e-5)), -1.0), 4.0)


_SELF_MATCH = Evidence(0.2, 0.2, 1.0, 0, 0, 0, 0.15, 0.15, -0.1, 0.06, 0.0, 0.15, -0.05, -0.02)
"""By how much the first frame, compared with itself, flatters."""


class Rater:
    """Weighs evidence against what is usual, and what is recent, for this target."""

    def __init__(self, first: Evidence, ledger: Ledger) -> None:
        self._usual = self._recent = Evidence(
            *(a - b for a, b in zip(first, _SELF_MATCH, strict=True))
        )
        self._count, self._ledger = 1, ledger

    def unbroken(self, box: Box, now: Evidence, jump: float) -> float:
        """Is this what the box held a frame ago? `jump` is the miss over its usual size."""
        if max(now.shape, now.contrast) < _FEATURELESS:
            return -math.inf
        recent = self._recent
        # The network sees an object in an occluder too, so it has no say here.
        return self._ledger.weigh(
            "unbroken",
            box,
            clarity=now.clarity,
            peak_drop=max(now.peak - recent.peak, -2.5),
            palette_drop=now.palette - recent.palette,
            palette_change=self._settled * (now.palette - self._usual.palette),
            jump=math.log1p(jump),
            picture_drop=now.picture - recent.picture,
            roughness_change=now.roughness_change,
        )

    def undrifted(
        self, box: Box, now: Evidence, trusted_clarity: float, stillness: float, jump: float
    ) -> float:
        """Has a box that was followed without a break stayed on the target?"""
        usual, settled = self._usual, self._settled
        palette_change = settled * (now.palette - usual.palette)
        log_odds = self._ledger.weigh(
            "undrifted",
            box,
            clarity=now.clarity,
            trusted_clarity=trusted_clarity,
            old_shape=now.old_shape,
            contrast=now.contrast,
            palette_change=palette_change,
            stillness=stillness,
            still_shape_change=stillness * settled * (now.old_shape - usual.old_shape),
            still_palette_change=stillness * palette_change,
            jump=math.log1p(jump),
            roughness_change=now.roughness_change,
        )
        return self._with_network(
            "undrifted", box, now, log_odds, recognition=now.recognition, agreement=now.agreement
        )

    def recognised(self, box: Box, now: Evidence, **more: float) -> float:
        """Is a box without a history the target? `more` is what the judge knows besides."""
        if max(now.shape, now.contrast) < _FEATURELESS:
            return -math.inf
        log_odds = self._ledger.weigh(
            "recognised",
            box,
            clarity=now.clarity,
            shape=now.shape,
            palette_change=self._settled * (now.palette - self._usual.palette),
            contrast=now.contrast,
            roughness_change=now.roughness_change,
            brightness_change=min(now.brightness_change, 0.3),  # this excuses a change of palette
            **more,
        )
        return self._with_network("recognised", box, now, log_odds, familiar=now.familiar)

    def vindicated(
        self, box: Box, now: Evidence, log_odds: float, probation: Probation, rivalry: float
    ) -> float:
        """Has a found box, whose own rating is now `log_odds`, behaved like the target?"""
        rating = clipped(log_odds, -4.0, 6.0)
        log_odds = self._ledger.weigh(
            "vindicated",
            box,
            recognised=probation.recognised,
            now=rating,
            stillness=probation.stillness,
            age=math.log1p(min(probation.age, 2.0) / 0.2),  # the target is mostly accepted early
            rivalry=math.log1p(_FIND_WEIGHT * math.exp(rivalry)),
        )
        # Any stranger moves too, so that counts only as far as the box has the target's form.
        familiarity = clipped(1 + probation.familiar / 2, 0.0, 1.5)
        return self._with_network(
            "vindicated",
            box,
            now,
            log_odds,
            familiar=probation.familiar,
            now_moving=rating * (1 - probation.stillness) * familiarity,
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
        if not now.checked:
            now = now._replace(recognition=self._usual.recognition)
        self._recent = _toward(self._recent, now, _RECENT_RATE)
        rate = trust * max(1 / self._count, share(elapsed, _USUAL_MEMORY))
        self._usual = _toward(self._usual, now, rate)

    def _with_network(
        self, model: str, box: Box, now: Evidence, log_odds: float, **more: float
    ) -> float:
        """Where a network has looked, a second model weighs the first one's answer against it."""
        if not now.checked:
            return log_odds
        return self._ledger.weigh(
            f"{model}_with_network",
            box,
            without=log_odds,
            recognition_change=now.recognition - self._usual.recognition,
            **more,
        )

    @property
    def _settled(self) -> float:
        """What is usual is only a guess in the first few frames."""
        return (self._count + 1) / (self._count + 3)


def _toward(mean: Evidence, now: Evidence, rate: float) -> Evidence:
    return Evidence._make([a + rate * (b - a) for a, b in zip(mean, now, strict=True)])
