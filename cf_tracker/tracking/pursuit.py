"""The one box that a live locator follows from frame to frame.

In doubt it is followed in silence, since a target that is changing fast would otherwise be lost
for good. A sudden change drops it.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

from cf_tracker.box import Box
from cf_tracker.locators.interface import Locator, Sighting
from cf_tracker.numeric.arrays import Frame
from cf_tracker.tracking.alignment import Alignment
from cf_tracker.tracking.judge import Judge, Verdict, trust_in
from cf_tracker.tracking.motion import Motion
from cf_tracker.tracking.probation import Probation
from cf_tracker.tracking.rest import Rest

# Log-odds.
DOUBT = 2.0
"""Under this, other places are tried."""
HOPELESS = -5.0
"""A box that is believed less than this is dropped."""
UNLIKELY = -1.0
"""A box on trial that is believed less than this is not even the best estimate."""
_JOLT, _BREAK = 3.0, 1.5
"""A box that is less surely unbroken goes on trial; under the second, it is dropped."""
_VOUCHED = 4.0
"""A box that a network rates above this goes on trial instead of being dropped."""

_JUMP_SCALE, _STEADY = 0.25, 0.2
"""A miss counts for less where misses are usual; `_STEADY` is the least that is, in box sides."""
_MAX_PACE = 6.0
"""Frames at 30 Hz that one frame may count as, in learning."""
_IN_PLACE, _SAME_SHAPE = 0.5, 0.5
"""Box sides, and a correlation of gradients."""
_FILLS = 0.75
"""Share of the frame's width or height."""
_SNAP = 0.2
"""Box sides within which a locator's peak counts as being at a given place."""


class Examiner(NamedTuple):
    """How the track rates a box that is on trial."""

    recognise: Callable[[Frame, Sighting], Verdict]
    """Rates a box as if it had just been found."""
    rivalry: Callable[[Box], float]
    """How good other places look."""


class Pursuit:
    def __init__(
        self,
        frame: Frame,
        box: Box,
        locator: Locator,
        judge: Judge,
        examiner: Examiner,
        recover: bool,
    ) -> None:
        self._judge, self._examiner, self._recover = judge, examiner, recover
        self.locator: Locator | None = locator
        """None while no box is followed."""
        self.motion = Motion(box)
        self.alignment = Alignment()
        self.probation: Probation | None = None
        """From a break until a box is reported again."""
        self.belief = math.inf
        """Log-odds that the box is on the target, by this pursuit's own evidence."""
        self.number = 0
        """Changes whenever the box is moved to another object."""
        self.interrupted = False
        """Set after a long gap in the frames, so that the next box goes on trial."""
        self._expected, self._placed = box, False
        self._turned = self._angle = 0.0
        self._rest = Rest(frame, box)

    @property
    def angle(self) -> float:
        if self.locator:
            self._angle = self._turned + self.locator.angle
        return self._angle

    def look(self, frame: Frame, elapsed: float, thorough: bool = False) -> Verdict | None:
        """Find the followed box in a new frame. If `thorough`, any network has a look too."""
        locator, motion = self.locator, self.motion
        if locator is None:
            return None
        if self._placed:
            return self._look_in_place(frame, locator)
        expected = motion.box
        if self._recover:
            expected = motion.expected(elapsed).kept_in(frame.shape[1], frame.shape[0])
        self._expected = expected
        thorough |= self.belief <= DOUBT or self.probation is not None
        verdict = self._follow(frame, locator, thorough)
        if _is_doubtful(verdict) and expected.sides_to(motion.box) > 0.4:
            self._expected = motion.box  # the prediction may have misled
            verdict = max(verdict, self._follow(frame, locator, thorough), key=_worth)
        return verdict

    def known_by_shape_alone(self, frame: Frame, elapsed: float) -> Box | None:
        """The followed box in a new frame, if it has kept its place and shape but not its looks."""
        verdict = self.look(frame, elapsed)
        if verdict is None:
            return None
        box, judge = verdict.sighting.box, self._judge
        alike = judge.candidate(frame, box).alike
        recognised = min(verdict.log_odds, verdict.unbroken, alike + 1) > DOUBT
        in_place = self.motion.expected(elapsed).sides_to(box) < _IN_PLACE
        same = in_place and verdict.evidence.shape > _SAME_SHAPE
        return self.alignment.applied(box) if same and not recognised else None

    def rate(self, frame: Frame, sighting: Sighting) -> Verdict:
        """Rate a sighting as the followed box's continuation."""
        miss = self._expected.sides_to(sighting.box)
        jump = miss * _JUMP_SCALE / (_STEADY + self.motion.surprise)
        return self._judge.followed(frame, sighting, jump)

    def settle(self, frame: Frame, verdict: Verdict, elapsed: float) -> Verdict | None:
        """Set the belief in this frame's box, or drop it."""
        interrupted, self.interrupted = self.interrupted, False
        if self._placed:
            self.belief = min(verdict.log_odds, DOUBT)
            return verdict
        self.belief = min(verdict.log_odds, verdict.unbroken)
        if self.probation or interrupted or verdict.unbroken < _JOLT:
            found = self._examiner.recognise(frame, verdict.sighting)
            anew = found.log_odds, found.evidence.familiar
            self.probation = self.probation or Probation(*anew)
            self.probation.learn(*anew, verdict.stillness, elapsed)
            self.belief = min(self.belief, self._standing(self.probation, verdict))
        if verdict.unbroken >= _BREAK and self.belief >= HOPELESS:
            return verdict
        if verdict.evidence.recognition > _VOUCHED:
            self.belief = min(self.belief, UNLIKELY)
            return verdict
        self.drop()
        return verdict if self.locator else None

    def drop(self) -> None:
        """Stop following, unless the box is a paper's, which confidence never steers."""
        self.belief, self.probation = HOPELESS, Probation(HOPELESS / 2, 0.0)
        if self._recover:
            self.locator = None

    def switch_to(self, found: Verdict) -> None:
        """Put a box that the search found on trial."""
        self.locator, self.motion = self._judge.trusted.fork(), Motion(found.sighting.box)
        self._judge.switch_to(found)
        self.number, self._placed = self.number + 1, False
        self.probation = Probation(found.log_odds, found.evidence.familiar)
        self.belief = self._standing(self.probation, found)

    def move_to(self, motion: Motion, fresh: Locator | None = None) -> None:
        """The target is known to be there in this frame. `fresh` replaces the trusted locator."""
        if fresh:
            self._turned = self.angle
        self.locator, self.motion = fresh or self._judge.trusted.fork(), motion
        self.alignment, self.probation = Alignment(), None
        self.number, self._placed = self.number + 1, True

    def adopt(self, frame: Frame, verdict: Verdict, elapsed: float, cover: float) -> Box:
        """Let the live locator learn the box, and give it with its size fitted."""
        assert self.locator is not None
        pace, resizing, before = 1.0, 1.0, self.motion.box
        if self._recover:
            if self._placed or self.probation:
                self._rest.restart()
            elif self._rest.holds(frame, before, verdict.sighting.box):
                self.motion = self.motion.measured(before, elapsed)
                return before
            trust = trust_in(verdict.log_odds)
            pace = min(elapsed * 30, _MAX_PACE) * max(trust * (1 - cover), 0.25)
            resizing = trust * (_shows_size(frame, verdict.sighting.box) and cover < 0.25)
        box = self.locator.adopt(frame, verdict.sighting, pace, resizing)
        if self._recover:
            self._rest.note(frame, before, box)
        moved = self.motion._replace(box=box) if self._placed else None
        self.motion, self._placed = moved or self.motion.measured(box, elapsed), False
        return box

    def _follow(self, frame: Frame, locator: Locator, thorough: bool) -> Verdict:
        """The best of the locator's proposals. Doubt is always put to the network."""
        sighting = locator.follow(frame, self._expected)
        if sighting.check and self._recover:
            if not thorough and not _is_doubtful(verdict := self.rate(frame, sighting)):
                return verdict
            sighting = sighting.check()
        verdict = self.rate(frame, sighting)
        if sighting.alternative and self._recover:
            other = self.rate(frame, sighting.alternative)
            return max(verdict, other, key=lambda each: each.log_odds)
        return verdict

    def _look_in_place(self, frame: Frame, locator: Locator) -> Verdict:
        box = self._expected = self.motion.box
        best = locator.look(frame, box)
        sighting = best.nearest_to(box)
        if box.sides_to(sighting.box) > _SNAP:
            sighting = best._replace(box=box, offset=(0.0, 0.0))
        found = self._examiner.recognise(frame, sighting._replace(check=None))
        self._judge.switch_to(found)
        return found

    def _standing(self, probation: Probation, verdict: Verdict) -> float:
        rivalry = self._examiner.rivalry(verdict.sighting.box)
        return self._judge.vindicated(verdict, probation, rivalry)


def _shows_size(frame: Frame, box: Box) -> bool:
    """Size is measured at a box's edges, which an occluder or the frame's edge falsifies.

    A box that fills the frame is measured all the same, or it would never shrink again.
    """
    height, width = frame.shape[:2]
    return box.share_within(width, height) > 0.85 or max(box.w / width, box.h / height) > _FILLS


def _is_doubtful(verdict: Verdict) -> bool:
    return verdict.log_odds < DOUBT or verdict.unbroken < _JOLT


def _worth(verdict: Verdict) -> float:
    return min(verdict.log_odds, verdict.unbroken)
