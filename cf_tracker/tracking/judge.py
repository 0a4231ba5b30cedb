"""Rates sightings against everything remembered about the target, and keeps that memory."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable
from typing import NamedTuple

from cf_tracker.box import Box
from cf_tracker.locators.interface import Locator, Sighting
from cf_tracker.numeric.arrays import Frame
from cf_tracker.tracking.appearance import Appearance, View, palette
from cf_tracker.tracking.association import Candidate
from cf_tracker.tracking.evidence import Evidence, Rater, clarity
from cf_tracker.tracking.identity import Identity
from cf_tracker.tracking.models import Ledger, clipped
from cf_tracker.tracking.portrait import Portrait
from cf_tracker.tracking.probation import Probation
from cf_tracker.tracking.surroundings import Surroundings, context

_SURE = 3.6
_NO_TRUST, _FULL_TRUST = -2.0, 1.0
"""Log-odds. Memories that are hard to undo need `_SURE`; the others fade in between these two."""
_WORTH_A_CHECK = -2.5
"""Log-odds from which a found box is shown to the network."""
_UNLIKE_ANYWAY, _FORM_CHANGES = -1.0, 1.0
"""`alike`; and by how much the target's own is usually over its `familiar`."""
_SNAPSHOT_INTERVAL = 0.8
"""Seconds. The trusted filter is one to two of these old, so predates a slow occlusion."""
_LEARNING_INTERVAL = 0.06
"""Seconds. The appearance is a mean over a second or more, so needs no more views than this."""
_BESIDE = ((-1, 0), (1, 0), (0, -0.8), (0, 0.8), (-2, 0), (2, 0))
"""Places of the scenery that the identity learns against, in widths and heights of the box."""
_SCENERY = 0.5
"""The contrast from which something beside the box may be the target itself."""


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
    return clipped((log_odds - _NO_TRUST) / (_FULL_TRUST - _NO_TRUST), 0.0, 1.0)


class Judge:
    """A filter that has learned the wrong thing finds it convincing, so the judge keeps its own."""

    def __init__(self, frame: Frame, box: Box, locator: Locator, ledger: Ledger) -> None:
        view = View.of(frame, box)
        self._ledger = ledger
        self.appearance, self._unlearned = Appearance(view), 0.0
        self._rated: dict[Box, Candidate] = {}
        """This frame's candidates."""
        self._beside = itertools.cycle(_BESIDE)
        self.network = locator.network
        self.identity = Identity(Portrait(frame, box, self.network))
        for _ in _BESIDE:
            self._learn_scenery(frame, box, always=True)
        self._surroundings = Surroundings(view.context)
        first = locator.look(frame, box)
        first = first.check() if first.check else first
        self._rater = Rater(self._evidence(frame, first, view), ledger)
        self.trust(locator, box)

    def trust(self, locator: Locator, box: Box) -> None:
        """Take this filter, and this size, as the ones to search with."""
        self.trusted, self.size = self._next = locator.fork(), (box.w, box.h)
        self._since_snapshot = 0.0

    def candidate(self, frame: Frame, box: Box, cover: float = 0.0, age: float = 0.0) -> Candidate:
        """Rate a box by its looks alone. `age` is that of `frame`, in seconds."""
        if not age and (known := self._rated.get(box)):
            return known._replace(cover=cover) if cover else known
        portrait = Portrait(frame, box, self.network)
        match = self.identity.by_colours(portrait)
        alike = self._ledger.weigh(
            "alike",
            box,
            age,
            contrast=clipped(match.contrast, -0.1, 1.0),
            contrast_change=min(match.contrast - self.identity.usual_contrast, 0.1),
            unlike=match.unlike,
            nearer=clipped(match.unlike_others - match.unlike, -2.0, 2.0),
        )
        candidate = Candidate(box, portrait, match, alike)
        if not age:
            self._rated[box] = candidate
        return candidate._replace(cover=cover) if cover else candidate

    def familiar(self, seen: Candidate) -> float:
        """Log-odds that a candidate is the target, by its colours and a network's features."""
        match = self.identity.by_form(seen.portrait)
        return self._ledger.weigh(
            "familiar",
            seen.box,
            contrast=clipped(match.contrast, -0.1, 1.0),
            nearer=clipped(match.unlike_others - match.unlike, -2.0, 2.0),
        )

    def peak(self, frame: Frame, box: Box) -> Candidate:
        """A candidate that may be no object at all, so its form has to bear its colours out."""
        seen = self.candidate(frame, box)
        if seen.alike < _UNLIKE_ANYWAY or not self.network:
            return seen
        return seen._replace(alike=min(seen.alike, self.familiar(seen) + _FORM_CHANGES))

    def by_form_too(self, seen: Candidate) -> Candidate:
        """With a network's opinion in its `alike`: colours change more over an absence."""
        return seen._replace(alike=(seen.alike + self.familiar(seen) + _FORM_CHANGES) / 2)

    def forget_frame(self) -> None:
        self._rated.clear()

    def followed(self, frame: Frame, sighting: Sighting, jump: float) -> Verdict:
        """Rate the continuation of the box that was last learned."""
        box = sighting.box
        view = View.of(frame, box)
        evidence = self._evidence(frame, sighting, view)
        trusted_clarity = clarity(*self.trusted.second_opinion(sighting))
        stillness = self._surroundings.stillness(view.context)
        undrifted = self._rater.undrifted(box, evidence, trusted_clarity, stillness, jump)
        unbroken = self._rater.unbroken(box, evidence, jump)
        return Verdict(undrifted, sighting, view, evidence, unbroken, stillness)

    def found(
        self,
        frame: Frame,
        sighting: Sighting,
        distance: float,
        unseen: float,
        fit: Callable[[Candidate], float],
    ) -> Verdict:
        """Rate a box that has no history, by what the trusted filter makes of it."""
        box = sighting.box
        peak, clutter = self.trusted.second_opinion(sighting)
        view, candidate = View.of(frame, box), self.candidate(frame, box)
        evidence = self._evidence(frame, sighting._replace(peak=peak, clutter=clutter), view, True)
        log_odds = self._rater.recognised(
            box,
            evidence,
            in_view=box.share_within(frame.shape[1], frame.shape[0]),
            growth=abs(math.log(box.side / math.sqrt(self.size[0] * self.size[1]))),
            nearness=math.exp(-distance / (0.5 + min(unseen, 5.0))),
            alike=clipped(candidate.alike, -6.0, 6.0),
            fit=clipped(fit(candidate), -6.0, 8.0),
        )
        if sighting.check and log_odds > _WORTH_A_CHECK:
            return self.found(frame, sighting.check(), distance, unseen, fit)
        return Verdict(log_odds, sighting, view, evidence)

    def vindicated(self, verdict: Verdict, probation: Probation, rivalry: float) -> float:
        """The log-odds of a box on trial; `rivalry` is how good other places look."""
        box, evidence = verdict.sighting.box, verdict.evidence
        return self._rater.vindicated(box, evidence, verdict.log_odds, probation, rivalry)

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
        self._unlearned += elapsed * trust
        if trust and self._unlearned > _LEARNING_INTERVAL:
            self.appearance.learn(verdict.view, self._unlearned, sure)
            self._unlearned = 0.0
        self._since_snapshot += elapsed
        if sure and self._since_snapshot > _SNAPSHOT_INTERVAL:
            self.trusted, self.size = self._next
            self._next, self._since_snapshot = (locator.fork(), (box.w, box.h)), 0.0

    def learn_identity(self, frame: Frame, seen: Candidate, time: float) -> None:
        """Remember an uncovered view of what is surely the target, and the scenery beside it."""
        if self.identity.learn(seen.portrait, seen.match, time):
            self._learn_scenery(frame, seen.box)

    def rescale(self, x: float, y: float) -> None:
        self.size = self.size[0] * x, self.size[1] * y
        self._next = self.trusted, self.size

    def _learn_scenery(self, frame: Frame, box: Box, always: bool = False) -> None:
        x, y = next(self._beside)
        beside = Portrait(frame, box.moved(x * box.w, y * box.h), self.network)
        if always or self.identity.by_colours(beside).contrast < _SCENERY:
            self.identity.learn_other(beside)

    def _evidence(
        self, frame: Frame, sighting: Sighting, view: View, found: bool = False
    ) -> Evidence:
        asked = found and sighting.recognition is not None
        familiar = self.familiar(self.candidate(frame, sighting.box)) if asked else 0.0
        return Evidence.of(sighting, familiar, self.appearance.likeness(view))


class PeakJudge(Judge):
    """Goes by the response alone, as MOSSE's paper does; the full judge takes longer than MOSSE."""

    def __init__(self, frame: Frame, box: Box, locator: Locator, ledger: Ledger) -> None:
        super().__init__(frame, box, locator, ledger)
        self._first = super().followed(frame, locator.look(frame, box), 0.0)

    def followed(self, frame: Frame, sighting: Sighting, jump: float) -> Verdict:
        ratio = clarity(sighting.peak, sighting.clutter)
        log_odds = self._ledger.weigh("peak", sighting.box, clarity=ratio)
        return Verdict(
            log_odds, sighting, self._first.view, self._first.evidence, unbroken=math.inf
        )

    def partly_hidden(self, verdict: Verdict) -> bool:
        return False

    def learn(
        self, verdict: Verdict, locator: Locator, box: Box, log_odds: float, elapsed: float
    ) -> None:
        """It remembers nothing."""
