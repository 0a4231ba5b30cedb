"""Is the followed box still on the same individual? A smooth slide to another shows no break."""

from __future__ import annotations

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from cf_tracker.box import Box
from cf_tracker.numeric.arrays import Patch
from cf_tracker.numeric.jit import kernel
from cf_tracker.tracking.association import Candidate
from cf_tracker.tracking.body import GAP
from cf_tracker.tracking.course import Course
from cf_tracker.tracking.crowd import Crowd
from cf_tracker.tracking.judge import Verdict
from cf_tracker.tracking.models import Ledger, clipped
from cf_tracker.tracking.motion import share

AT_REST = 0.6
"""The stillness of its surroundings from which a box does not move over the scenery."""

_FAMILIAR = 4.0
"""An `alike` above which more says nothing."""
_SUSPECT, _CLEARED = 0.8, 1.8
"""The running `alike` under which the box may have changed objects, and at which it has not."""
_STRICTER_AT_REST = 1.0
"""Added to both for a box at rest, which has less reason to look different."""
_UNCHANGED = -4.6
"""The `unlike` under which a box holds just what it held before."""
_PATIENCE, _PATIENCE_IN_COMPANY = 1.2, 10.0
"""Seconds after which a new look is accepted, if nothing that looks better has been found."""
_ALIKE_MEMORY, _COMPANY_MEMORY, _HINDSIGHT = 0.25, 15.0, 1.0
"""Seconds."""
_MOVING = 0.3
"""Box sides a second, over the scenery."""
_STEADY_SIGHTINGS, _STEADY = 3, 1.3
"""A stray peak seems to move too, but not for long, and with a greater `Course.agility`."""
_CONTACT = 0.8
"""Box sides."""


class _Moment(NamedTuple):
    time: float
    context: Patch
    old_shape: float
    course: Course


class Watch:
    def __init__(self, crowd: Crowd, ledger: Ledger) -> None:
        self._crowd, self._ledger = crowd, ledger
        self._alike = _FAMILIAR
        self._company = 0.0
        """From 0 to 1: how lately there have been rivals that move over the scenery."""
        self._resting = 0.0
        """From 0 to 1: how surely the box has lately been at rest."""
        self._touched = -math.inf
        """When a rival was last right beside the box."""
        self._recent: deque[_Moment] = deque()
        self._before: _Moment | None = None
        """While the box looks unfamiliar, how it looked a second before that began."""
        self._since = self._contact = self._turn = 0.0
        """When that began; how lately it was touched, and how sharply it turned, about then."""

    @property
    def suspects(self) -> bool:
        """While it does, the memories stand still and the target is sought where it should be."""
        patience = _PATIENCE + self._company * (_PATIENCE_IN_COMPANY - _PATIENCE)
        return self._before is not None and self._crowd.time - self._since < patience

    @property
    def has_company(self) -> bool:
        return self._company > 0.1

    def restart(self, seen: Candidate) -> None:
        """The pursuit has gone to another box, or a detector has taken over."""
        self._alike, self._before = clipped(seen.alike, -6.0, _FAMILIAR), None

    def unswapped(
        self, verdict: Verdict, seen: Candidate, continuity: float, in_view: float
    ) -> float:
        """The log-odds that an unbroken box is on the target, with its looks taken into account."""
        time, recent, course = self._crowd.time, self._recent, self._crowd.own.course
        elapsed = time - recent[-1].time if recent else time
        recent.append(_Moment(time, verdict.view.context, verdict.evidence.old_shape, course))
        while time - recent[0].time > _HINDSIGHT:
            recent.popleft()
        self._note_rivals(seen.box, elapsed)
        rate = share(elapsed, _ALIKE_MEMORY)
        # A twin among the other things lowers `alike` even for the very picture of the target.
        alike = seen.alike if seen.match.unlike > _UNCHANGED else _FAMILIAR
        self._alike += rate * (clipped(alike, -6.0, _FAMILIAR) - self._alike)
        resting = clipped((verdict.stillness - AT_REST - 0.05) / 0.2, 0.0, 1.0)
        self._resting += rate * (resting - self._resting)
        familiar = _CLEARED if self._before else _SUSPECT
        if self._alike >= familiar + _STRICTER_AT_REST * self._resting:
            self._before = None
            return continuity
        if self._before is None:
            self._before, self._since, self._contact, self._turn = recent[0], time, 0.0, 0.0
        before, age = self._before, time - self._since
        if age < _HINDSIGHT:
            self._contact = max(self._contact, math.exp((self._touched - time) / _HINDSIGHT))
            turn = math.dist(course.velocity, before.course.velocity) / seen.box.side
            self._turn = max(self._turn, min(turn / math.sqrt(before.course.agility), 1.5))
        (light, colour), (old_light, _) = _tone(recent[-1].context), _tone(before.context)
        strange, relit = _FAMILIAR - self._alike, min(abs(light - old_light), 0.5)
        log_odds = self._ledger.weigh(
            "unswapped",
            seen.box,
            continuity=clipped(continuity, -4.0, 7.0),
            strange=strange,
            company=self._company,
            strange_in_company=self._company * strange,
            strange_at_rest=self._resting * strange,
            contact=self._contact,
            turn=self._turn,  # another object has its own course
            turn_in_company=self._company * self._turn,
            agility=min(math.log(before.course.agility), 2.0),
            speed=min(math.hypot(*course.velocity) / seen.box.side, 2.0),
            unchallenged=(1 - self._resting) * math.log1p(min(age, 6.0)),
            lead=clipped(min((each.lead for each in self._crowd.rivals), default=6.0), -2.0, 6.0),
            shape_change=verdict.evidence.old_shape - before.old_shape,
            relit=relit,  # this excuses other colours
            relit_at_rest=self._resting * relit,
            monochrome=float(colour < 1),  # and here they say little
            in_view=in_view,
        )
        return min(log_odds, continuity)

    def _note_rivals(self, box: Box, elapsed: float) -> None:
        time, movers = self._crowd.time, False
        for rival in self._crowd.rivals:
            course = rival.body.course
            if time - rival.body.seen < 2 * GAP and rival.is_distinct:
                steady = rival.body.sightings > _STEADY_SIGHTINGS and course.agility < _STEADY
                movers |= steady and math.hypot(*course.velocity) > _MOVING * course.box.side
                if box.sides_to(course.at(time)) < _CONTACT:
                    self._touched = time
        memory = _ALIKE_MEMORY if movers else _COMPANY_MEMORY
        self._company += share(elapsed, memory) * (movers - self._company)


@kernel("UniTuple(f8, 2)(u4[:, ::1])")
def _tone(patch: Patch) -> tuple[float, float]:
    """The log of a patch's mean brightness, and the mean difference between its red and blue."""
    pixels, green, colour = patch.reshape(patch.size), np.int64(0), np.int64(0)
    for i in range(patch.size):
        green += np.int32(pixels[i] >> 8 & 255)
        colour += abs(np.int32(pixels[i] >> 16 & 255) - np.int32(pixels[i] & 255))
    return math.log(green / patch.size + 10), float(colour / patch.size)
