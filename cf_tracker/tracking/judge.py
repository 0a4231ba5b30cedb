"""Rates sightings against everything remembered about the target, and keeps that memory."""

from __future__ import annotations

import math
from typing import NamedTuple

from cf_tracker.box import Box
from cf_tracker.locators.interface import Locator, Sighting
from cf_tracker.numeric.arrays import Frame
from cf_tracker.tracking.appearance import Appearance, View, palette
from cf_tracker.tracking.confidence import Evidence, Rater, clarity
from cf_tracker.tracking.probation import Probation
from cf_tracker.tracking.surroundings import Surroundings, context

_SURE = 3.6
_NO_TRUST, _FULL_TRUST = -2.0, 1.0
"""Log-odds. Memories that are hard to undo need `_SURE`; the others fade in between these two."""
_WORTH_A_CHECK = -2.5
"""Log-odds from which a found box is shown to the network."""
_SNAPSHOT_INTERVAL = 0.8
"""Seconds. The trusted filter is one to two of these old, so predates a slow occlusion."""


class Verdict(NamedTuple):
    """A sighting and the log-odds that it is the target."""

    log_odds: float
    sighting: Sighting
    view: View
    evidence: Evidence
    unbroken: float = 0.0
    """For a followed box, the log-odds that it holds what it held a frame ago."""
    stillness: float = 0.0


def trust_in(log_odds: float) -> float:
    """From 0 to 1: how much to learn from a box."""
    return min(max((log_odds - _NO_TRUST) / (_FULL_TRUST - _NO_TRUST), 0.0), 1.0)


class Judge:
    """A filter that has learned the wrong thing finds it convincing, so the judge keeps its own."""

    def __init__(self, frame: Frame, box: Box, locator: Locator) -> None:
        view = View.of(frame, box)
        self.appearance = Appearance(view)
        self._surroundings = Surroundings(view.context)
        first = locator.look(frame, box)
        self._rater = Rater(self._evidence(first.check() if first.check else first, view))
        self.trust(locator, box)

    def trust(self, locator: Locator, box: Box) -> None:
        """Take this filter, and this size, as the ones to search with."""
        self.trusted, self.size = self._next = locator.fork(), (box.w, box.h)
        self._since_snapshot = 0.0

    def followed(self, frame: Frame, sighting: Sighting, jump: float) -> Verdict:
        """Rate the continuation of the box that was last learned."""
        view = View.of(frame, sighting.box)
        evidence = self._evidence(sighting, view)
        trusted_clarity = clarity(*self.trusted.second_opinion(sighting))
        stillness = self._surroundings.stillness(view.context)
        undrifted = self._rater.undrifted(evidence, trusted_clarity, stillness, jump)
        unbroken = self._rater.unbroken(evidence, jump)
        return Verdict(undrifted, sighting, view, evidence, unbroken, stillness)

    def found(self, frame: Frame, sighting: Sighting, distance: float, unseen: float) -> Verdict:
        """Rate a box that has no history, by what the trusted filter makes of it."""
        peak, clutter = self.trusted.second_opinion(sighting)
        view = View.of(frame, sighting.box)
        evidence = self._evidence(sighting._replace(peak=peak, clutter=clutter), view)
        in_view = sighting.box.share_within(frame.shape[1], frame.shape[0])
        growth = sighting.box.side / math.sqrt(self.size[0] * self.size[1])
        log_odds = self._rater.recognised(evidence, distance, unseen, in_view, growth)
        if sighting.check and log_odds > _WORTH_A_CHECK:
            return self.found(frame, sighting.check(), distance, unseen)
        return Verdict(log_odds, sighting, view, evidence)

    def vindicated(self, verdict: Verdict, probation: Probation, rivalry: float) -> float:
        """The log-odds of a box on probation; `rivalry` is how good other places look."""
        return self._rater.vindicated(verdict.evidence, verdict.log_odds, probation, rivalry)

    def plausible(self, frame: Frame, box: Box) -> bool:
        """Whether a box's colours make it worth a search, which costs far more than this."""
        return self._rater.plausible(self.appearance.palette_match(palette(context(frame, box))))

    def partly_hidden(self, verdict: Verdict) -> bool:
        return self._rater.partly_hidden(verdict.evidence)

    def switch_to(self, verdict: Verdict) -> None:
        """A found box is to be followed from now on."""
        self._rater.restart(verdict.evidence)
        self._surroundings = Surroundings(verdict.view.context)
        self._next = self.trusted, self.size

    def learn(
        self, verdict: Verdict, locator: Locator, box: Box, log_odds: float, elapsed: float
    ) -> None:
        """Remember a followed box, as far as `log_odds` allows."""
        trust, sure = trust_in(log_odds), log_odds > _SURE
        self._surroundings.learn(verdict.view.context, elapsed)
        self._rater.learn(verdict.evidence, elapsed, trust)
        if trust:
            self.appearance.learn(verdict.view, elapsed * trust, sure)
        self._since_snapshot += elapsed
        if sure and self._since_snapshot > _SNAPSHOT_INTERVAL:
            self.trusted, self.size = self._next
            self._next, self._since_snapshot = (locator.fork(), (box.w, box.h)), 0.0

    def rescale(self, x: float, y: float) -> None:
        self.size = self.size[0] * x, self.size[1] * y
        self._next = self.trusted, self.size

    def _evidence(self, sighting: Sighting, view: View) -> Evidence:
        return Evidence.of(sighting, self.appearance.likeness(view))
