"""Another object, and the odds that it has been mixed up with the target."""

from __future__ import annotations

import math
from typing import NamedTuple

from cf_tracker.numeric.arrays import Floats
from cf_tracker.tracking.association import Candidate
from cf_tracker.tracking.body import GAP, Body
from cf_tracker.tracking.contest import Before, Contest
from cf_tracker.tracking.models import Ledger

SETTLED = 8.0
"""The lead over a rival that was seen beside the target, and has not met it since."""
MERGED = 0.3
"""Overlap from which two boxes are in one place, so that it does not matter which is which."""

_FIRM_AFTER = 0.12
"""Seconds. Until a rival has been seen for this long, it may be a stray box."""
_DISTINCT_AFTER = 0.15
"""Seconds."""
_FLOOR = 1.8
"""The least lead over a peak that has not been seen to resemble the target."""
_TOUCHING = 0.2
"""Overlap."""
_NEW_CONTEST, _SETTLING = 2.5, 4.0
"""Leads above which a contest may give way to the next one, and at which it is over."""
_RISE = 2.5
"""A rival whose `alike` rises by this much may have slipped onto the target."""
_LOOK_ALIKE = 1.0
"""`alike`."""
_KEPT, _STRAY_KEPT, _LOOK_ALIKE_KEPT = 3.0, 0.5, 60.0
"""Seconds unseen."""


class Look(NamedTuple):
    """The circumstances of one look at the crowd."""

    time: float
    step: float
    """Seconds that it stands for."""
    sure: bool
    """The followed object is the target beyond doubt."""
    old_look: Floats
    """The target's mean signature over the last several seconds."""
    traffic: float
    """The number of rivals that have lately arrived, of those that resemble the target a little."""


class Rival:
    def __init__(self, number: int, first: Candidate, time: float, detected: bool) -> None:
        self.number, self.body, self.detected = number, Body(first, time), detected
        self.usual = first.alike
        """Its `alike` while it was surely not the target."""
        self.contest: Contest | None = None
        self.lead = SETTLED
        """Log-odds that the followed object, and not this one, is the target."""
        self.taught = -math.inf
        """When the identity last learned a view of it."""
        self._apart = 0.0
        """Seconds for which it has been seen clear of the followed object."""
        self._born = time
        self.traffic = 0.0
        """What it has added to the crowd's."""

    @property
    def is_firm(self) -> bool:
        return self.body.seen - self._born > _FIRM_AFTER

    @property
    def is_distinct(self) -> bool:
        """A locator's peak may be a part of the target, or nothing, until it has stood apart."""
        return self.is_firm and (self.detected or self._apart > _DISTINCT_AFTER)

    @property
    def is_newcomer(self) -> bool:
        """It has never been known to be something else than the target."""
        return self.contest is not None and self.contest.rival is None

    def vouch_for(self) -> None:
        """It has been checked by other means, and is an object apart from the target."""
        self._apart, self._born = math.inf, -math.inf

    def is_kept(self, time: float, last_look: float) -> bool:
        """`last_look` is when its kind of candidate was last sought."""
        if self.usual > _LOOK_ALIKE:
            return time - self.body.seen < _LOOK_ALIKE_KEPT
        unseen = time - self.body.seen
        return unseen < _KEPT and (self.is_firm or last_look - self.body.seen < _STRAY_KEPT)

    def review(
        self,
        seen: Candidate | None,
        own: Body,
        own_seen: Candidate | None,
        look: Look,
        ledger: Ledger,
    ) -> None:
        """Update the lead with one look at both objects, before their bodies take it in."""
        body, contest, time = self.body, self.contest, look.time
        if not (seen or own_seen or contest):
            return
        box = seen.box if seen else body.course.at(time)
        overlap = box.overlap(own_seen.box if own_seen else own.course.at(time))
        if seen and own_seen and not overlap:
            self._apart += look.step
        own_gone, gone = time - own.seen > GAP, time - body.seen > GAP
        touching = overlap > _TOUCHING and (own_seen or not own_gone) and (seen or not gone)
        one_returned = own_gone and gone and bool(seen) != bool(own_seen)
        free = contest is None or (self.lead > _NEW_CONTEST and not contest.is_parting(time))
        risen = seen and body.alike > max(self.usual + _RISE, -1.0)
        if (touching or one_returned) and self.is_distinct and free:
            target, rival = Before(own.course, own.look), Before(body.course, body.look)
            contest = Contest(time, target, look.old_look, rival, self.usual)
        elif contest is None and risen and (not own_seen or own.alike < body.alike):
            contest = Contest(time, Before(own.course, own.look), look.old_look, None, self.usual)
        self.contest = contest
        if contest is None:
            if seen and own_seen and look.sure:
                self.usual = body.alike
            return
        # A look-alike that vanished in the crossing may yet be behind the followed object.
        behind = contest.rival and not seen and self.usual > _LOOK_ALIKE and contest.touched
        if (touching or behind) and contest.is_parting(time):
            contest.overlapped, contest.touched = time, True
        if behind and own_seen:
            return
        contest.note(contest.followed, own_seen, own.course, time, look.step)
        contest.note(contest.other, seen, body.course, time, look.step)
        if self.is_firm and (seen or own_seen) and not (own_seen and overlap > MERGED):
            model = "lead" if self.detected else "lead_by_peaks"
            self.lead = ledger.weigh(
                model, box, **contest.evidence(math.exp(min(self.traffic - look.traffic, 0.0)))
            )
            if not self.detected and not contest.rival:
                # A peak is often nothing at all, so a newcomer must itself look like the target.
                self.lead = max(self.lead, _FLOOR - 2 * contest.other.alike * contest.other.say)
            if self.lead > _SETTLING and look.sure and not contest.is_parting(time):
                self.settle()

    def settle(self) -> None:
        """It is not the target."""
        self.contest, self.lead, self.usual = None, SETTLED, self.body.alike

    def exchange(self, own: Body) -> Body:
        """Give this rival's body to the target, and take the one that was followed."""
        assert self.contest is not None
        body, self.body, self.lead = self.body, own, -self.lead
        self.contest.followed, self.contest.other = self.contest.other, self.contest.followed
        return body
