"""Decides, frame by frame, what to follow, what to learn and what to report.

One box at a time is *followed* by a live filter. It is reported only while the belief in it is
high; in doubt it is followed in silence, since a target that is changing fast would otherwise be
lost for good. A sudden change ends it. The judge's memory is kept apart from all this, and with
it a finder looks for something better to follow.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from cf_tracker.box import Box
from cf_tracker.locators.interface import Locator
from cf_tracker.numeric.arrays import Frame
from cf_tracker.result import Result, State
from cf_tracker.settings import Settings, setting
from cf_tracker.tracking.alignment import Alignment
from cf_tracker.tracking.confidence import chance, log_odds_of
from cf_tracker.tracking.finder import Finder
from cf_tracker.tracking.judge import Judge, Verdict, trust_in
from cf_tracker.tracking.motion import Motion
from cf_tracker.tracking.probation import Probation

# Log-odds.
_DOUBT = 2.0
"""Below this, the finder runs."""
_JOLT = 3.0
"""A box less surely unbroken than this goes on probation."""
_BREAK = 1.5
"""Under this, it is dropped."""
_HOPELESS = -5.0
"""So is one believed less than this."""
_REFRAMING = 2.5
"""A detection that looks this much worse than the followed box is a neighbour's."""
_UNLIKELY = -1.0
"""A box on probation that is believed less than this is not even the best estimate."""
_PROMISING = -2.4
"""A found box this likely is followed, to see how it behaves."""
_VOUCHED, _AN_OBJECT = 4.0, 1.0
"""A network's log-odds. Above the first, a box goes on probation instead of being dropped; above
the second, a box on probation is the best estimate."""
_MARGIN = 1.0
"""By which a found box must beat the followed one."""
_RESUME = 0.8
"""Above the threshold for losing, that an unbroken box needs to be reported again."""

_JUMP_SCALE, _STEADY = 0.25, 0.2
"""A miss counts for less where misses are usual; `_STEADY` is the least that is, in box sides."""
_MATCHING_OVERLAP = 0.3
_MAX_PACE = 6.0
"""Frames at 30 Hz that one frame may count as, in learning."""


@dataclass(frozen=True)
class SupervisorSettings(Settings):
    """When the target counts as lost, and what is done about it."""

    recover: bool = setting(
        False,
        "Let confidence steer: guard learning, coast, search, use detections, and learn by time "
        "rather than by frame.",
    )
    lose_below: float = setting(
        0.5, "Confidence under which `tracking` ends. More is safer.", within=(0.05, 0.99)
    )
    regain_above: float = setting(
        0.8, "Confidence that a found target needs. More is safer.", within=(0.05, 0.999)
    )
    coast_for: float = setting(
        0.5, "An unseen target is `coasting` this long, then `lost`.", unit="s", within=(0, 60)
    )
    give_up_after: float = setting(
        math.inf, "Stop searching for a target unseen this long.", unit="s", within=(0, math.inf)
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.regain_above < self.lose_below:
            raise ValueError(
                f"regain_above={self.regain_above} must be at least lose_below={self.lose_below}"
            )


class Supervisor:
    """One track, from its first frame on."""

    def __init__(
        self,
        frame: Frame,
        box: Box,
        start: Callable[[Frame, Box], Locator],
        settings: SupervisorSettings,
    ) -> None:
        self._start, self._settings = start, settings
        self._lose, self._regain = map(log_odds_of, (settings.lose_below, settings.regain_above))
        locator = start(frame, box)
        self._judge = Judge(frame, box, locator)
        self._locator: Locator | None = locator
        self._finder: Finder | None = None
        self._alignment = Alignment()
        self._turned = 0.0
        """The angle at which the locator was last started."""
        self._followed = self._predicted = Motion(box)
        self._last_seen = box
        self._size = frame.shape[1], frame.shape[0]
        self._belief = math.inf
        """Log-odds."""
        self._probation: Probation | None = None
        """From a break until a box is reported again."""
        self._unseen = 0.0
        self._result = Result(box, 1.0, State.TRACKING)

    def step(self, frame: Frame, elapsed: float, detections: Sequence[Box]) -> Result:
        recover = self._settings.recover
        if self._result.given_up and recover:
            return self._result
        if frame.shape[1::-1] != self._size:
            self._rescale(frame.shape[1], frame.shape[0])
        self._predicted = self._predicted.coasted(elapsed, *self._size)
        verdict = self._follow(frame, elapsed)
        if not recover or (self._belief > max(_DOUBT, self._threshold)):
            self._finder = None
        else:
            verdict = self._find(frame, verdict, detections, elapsed)
        if verdict is None:
            self._unseen += elapsed
            return self._report(self._predicted, partly_hidden=False)

        seen, hidden = self._belief > self._threshold, self._judge.partly_hidden(verdict)
        if seen:
            self._probation = None
        self._adopt(frame, verdict, elapsed)
        self._unseen = 0.0 if seen else self._unseen + elapsed
        if seen:
            if detections and recover:
                self._align(frame, verdict, detections)
            self._predicted, self._last_seen = self._followed, self._followed.box
        likely = self._belief > _UNLIKELY or verdict.evidence.recognition > _AN_OBJECT
        best = self._followed if likely or not self._probation or not recover else self._predicted
        return self._report(best, hidden)

    @property
    def _places(self) -> tuple[Box, Box]:
        """Where an unseen target may be: a following camera keeps it where it was last seen."""
        return self._predicted.box, self._last_seen

    @property
    def _threshold(self) -> float:
        if self._probation:
            return self._regain
        return min(self._lose + _RESUME, self._regain) if self._unseen else self._lose

    def _follow(self, frame: Frame, elapsed: float) -> Verdict | None:
        """Continue the followed box and set the belief in it, or drop it."""
        locator, motion, recover = self._locator, self._followed, self._settings.recover
        if locator is None:
            return None

        def rated(around: Box) -> Verdict:
            sighting = locator.follow(frame, around)
            jump = around.sides_to(sighting.box) * _JUMP_SCALE / (_STEADY + motion.surprise)
            return self._judge.followed(frame, sighting, jump)

        expected = motion.expected(elapsed).kept_in(*self._size) if recover else motion.box
        verdict = rated(expected)
        doubtful = verdict.log_odds < _DOUBT or verdict.unbroken < _JOLT
        if doubtful and expected.sides_to(motion.box) > 0.4:  # the prediction may have misled
            verdict = max(verdict, rated(motion.box), key=lambda v: min(v.log_odds, v.unbroken))
        self._belief = min(verdict.log_odds, verdict.unbroken)
        if self._probation or verdict.unbroken < _JOLT:
            distance = min(place.sides_to(verdict.sighting.box) for place in self._places)
            anew = self._judge.found(frame, verdict.sighting, distance, self._unseen)
            self._probation = self._probation or Probation(anew.log_odds)
            self._probation.learn(anew.log_odds, verdict.stillness, elapsed)
            self._belief = min(self._belief, self._standing(self._probation, verdict))
        failed = verdict.unbroken < _BREAK or self._belief < _HOPELESS
        if failed and verdict.evidence.recognition > _VOUCHED:
            self._belief = min(self._belief, _UNLIKELY)
        elif failed:
            self._belief, self._probation = _HOPELESS, Probation(_HOPELESS / 2)
            if recover:
                self._locator = None
                return None
        return verdict

    def _find(
        self, frame: Frame, verdict: Verdict | None, detections: Sequence[Box], elapsed: float
    ) -> Verdict | None:
        """Switch to a found box, if it beats the followed one."""
        self._finder = self._finder or Finder(self._judge)
        followed = verdict.sighting.box if verdict else None
        found = self._finder.best(frame, self._places, followed, detections, self._unseen, elapsed)
        # A box without a break is worth more than its belief, since it may yet be vindicated.
        bar = _PROMISING if self._probation else self._regain
        if found is None or found.log_odds < max(bar, self._belief + _MARGIN):
            return verdict
        self._locator = self._judge.trusted.fork()
        self._judge.switch_to(found)
        self._followed = Motion(found.sighting.box)
        self._probation = Probation(found.log_odds)
        self._belief = self._standing(self._probation, found)
        return found

    def _standing(self, probation: Probation, verdict: Verdict) -> float:
        rivalry = self._finder.rivalry(verdict.sighting.box) if self._finder else 0.0
        return self._judge.vindicated(verdict, probation, rivalry)

    def _adopt(self, frame: Frame, verdict: Verdict, elapsed: float) -> None:
        """Let the live filter learn the box, and the judge too if the box has earned that."""
        assert self._locator is not None
        pace = resizing = 1.0
        if self._settings.recover:
            trust = trust_in(verdict.log_odds)
            pace = min(elapsed * 30, _MAX_PACE) * max(trust, 0.25)
            # Size is measured at the box's edges, which an occluder or the frame's edge falsifies.
            resizing = trust * (verdict.sighting.box.share_within(*self._size) > 0.85)
        box = self._locator.adopt(frame, verdict.sighting, pace, resizing)
        self._followed = self._followed.measured(box, elapsed)
        earned = -math.inf if self._probation else self._belief
        self._judge.learn(verdict, self._locator, box, earned, elapsed)

    def _align(self, frame: Frame, verdict: Verdict, detections: Sequence[Box]) -> None:
        """Take over the framing of a detection that matches the box and looks like the target."""
        box = self._followed.box
        shown = self._alignment.applied(box)
        match = max(detections, key=shown.overlap)
        if shown.overlap(match) < _MATCHING_OVERLAP:
            return
        own, detected = (
            self._judge.found(frame, verdict.sighting._replace(box=each), 0, 0).log_odds
            for each in (verdict.sighting.box, match)
        )
        if detected < max(own - _REFRAMING, 0):
            return
        self._alignment.learn(box, match)
        if self._alignment.is_large:
            box = self._alignment.applied(box).kept_in(*self._size)
            self._turned += self._locator.angle if self._locator else 0.0
            self._locator = self._start(frame, box)
            self._judge.trust(self._locator, box)
            self._judge.switch_to(self._judge.found(frame, self._locator.look(frame, box), 0, 0))
            self._followed, self._alignment = self._followed._replace(box=box), Alignment()

    def _rescale(self, width: int, height: int) -> None:
        """A frame of another size shows the same view."""
        x, y = width / self._size[0], height / self._size[1]
        self._size, self._finder = (width, height), None
        self._followed = self._followed.rescaled(x, y)
        self._predicted = self._predicted.rescaled(x, y)
        self._last_seen = self._last_seen.in_resized_image(x, y)
        self._judge.rescale(x, y)

    def _report(self, motion: Motion, partly_hidden: bool) -> Result:
        settings, unseen = self._settings, self._unseen
        given_up = self._result.given_up or unseen > settings.give_up_after
        state = State.COASTING if unseen else State.TRACKING
        if given_up or unseen > settings.coast_for + 1e-9:
            state = State.LOST
        box = self._alignment.applied(motion.box)
        confidence = 0.0 if given_up else chance(self._belief)
        angle = self._turned + self._locator.angle if self._locator else self._result.angle
        self._result = Result(
            box, confidence, state, motion.velocity, partly_hidden, given_up, angle
        )
        return self._result
