"""Which of two objects is the target, once they could have been mixed up.

A *contest* begins when a rival overlaps the followed object, or turns up from nowhere close to it
or while it is unseen. From then on both are compared with how things stood before.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

from cf_tracker.numeric.arrays import Floats
from cf_tracker.tracking.association import Candidate, place_fit
from cf_tracker.tracking.camera import CameraMotion
from cf_tracker.tracking.course import Course
from cf_tracker.tracking.models import clipped
from cf_tracker.tracking.signature import unlike

_MEMORY, _HALF_SURE = 1.5, 0.2
"""Seconds over which views are averaged, and of uncovered views that give half their say."""
_PARTING = 0.6
"""Seconds after the last overlap at which motion has said all that it can."""
_TARGETS_LIKENESS = 2.0
"""The `alike` that the target itself reaches after a crossing."""


class Before(NamedTuple):
    """An object as it was when nothing was in doubt."""

    course: Course
    look: Floats

    def seen_after(self, camera: CameraMotion) -> Before:
        return Before(self.course.seen_after(camera), self.look)


@dataclass
class Showing:
    """What one of the two objects has shown since the contest began, mostly as running means."""

    seconds: float = 0.0
    """Of uncovered views."""
    alike: float = 0.0
    unlike_target: float = 0.0
    unlike_old_target: float = 0.0
    unlike_rival: float = 0.0
    speed: float = 0.0
    """Over the scenery, in box sides a second."""
    on_course: float | None = None
    """How well its place fits the target's earlier course."""
    on_rivals_course: float = 0.0

    @property
    def say(self) -> float:
        """From 0 to 1: how much has been seen of it."""
        return self.seconds / (self.seconds + _HALF_SURE)


class Contest:
    def __init__(
        self, time: float, target: Before, old_look: Floats, rival: Before | None, usual: float
    ) -> None:
        """`rival` is None for a newcomer. `usual` is its `alike` if it is not the target."""
        self._target, self._old_look, self.rival, self._usual = target, old_look, rival, usual
        self.followed, self.other = Showing(), Showing()
        self.overlapped, self.touched = time, False
        """When the two last overlapped, and whether they ever did."""

    def is_parting(self, time: float) -> bool:
        """Whether the two overlap, or did so a moment ago."""
        return time - self.overlapped < _PARTING

    def move(self, camera: CameraMotion) -> None:
        self._target = self._target.seen_after(camera)
        self.rival = self.rival and self.rival.seen_after(camera)

    def note(
        self, side: Showing, seen: Candidate | None, course: Course, time: float, step: float
    ) -> None:
        """Take one look at one of the two, which stands for `step` seconds."""
        side.seconds *= math.exp(-step / _MEMORY)
        if seen is None:
            return
        side.seconds += step * (1 - seen.cover)
        rate, view = step * (1 - seen.cover) / max(side.seconds, 1e-6), seen.view
        speed = min(math.hypot(*course.velocity) / course.box.side, 0.6)
        side.alike += rate * (clipped(seen.alike, -5, 5) - side.alike)
        side.unlike_target += rate * (unlike(view, self._target.look) - side.unlike_target)
        side.unlike_old_target += rate * (unlike(view, self._old_look) - side.unlike_old_target)
        side.speed += rate * (speed - side.speed)
        if self.rival:
            side.unlike_rival += rate * (unlike(view, self.rival.look) - side.unlike_rival)
        if self.is_parting(time) or side.on_course is None:
            side.on_course = _on(self._target.course, seen, time)
            side.on_rivals_course = _on(self.rival.course, seen, time) if self.rival else 0.0

    def evidence(self, quiet: float) -> dict[str, float]:
        """For the `lead` models. Identical twins leave every term but the motion's near zero.

        `quiet`, from 0 to 1, says that no strangers have been coming and going.
        """
        own, other = self.followed, self.other
        present, both = min(2 * own.say, 1.0), own.say * other.say
        met = float(self.rival is not None)
        usual = clipped(self._usual, -4.0, _TARGETS_LIKENESS)
        telling, midway = (_TARGETS_LIKENESS - usual) / 6, (_TARGETS_LIKENESS + usual) / 2
        kept_course = present * (own.on_course or 0.0) - (other.on_course or 0.0)
        took_course = present * own.on_rivals_course - other.on_rivals_course
        kept_look = own.say * (own.unlike_rival - own.unlike_target)
        took_look = other.say * (other.unlike_rival - other.unlike_target)
        return {
            "met": met,
            "met_stranger": met * telling,
            "met_motion": met * clipped(kept_course - took_course, -8.0, 8.0),
            "met_looks": met * (kept_look - took_look),
            "newcomer_beside": (1 - met) * present * telling,
            "newcomer_alone": (1 - met) * (1 - present),
            "newcomer_rare": (1 - met) * (1 - present) * other.say * quiet,
            "newcomer_rare_motion": (1 - met) * (1 - present) * quiet * kept_course,
            "newcomer_twin": (1 - met) * (1 - present) * (1 - telling),
            "newcomer_motion": (1 - met) * kept_course,
            "newcomer_speed": (1 - met) * both * (own.speed - other.speed),
            "alike": both * (own.alike - other.alike),
            "alike_alone": own.say * (1 - other.say) * telling * (own.alike - midway),
            "rival_alike_alone": other.say * (1 - own.say) * telling * (other.alike - midway),
            "unlike": both * (own.unlike_target - other.unlike_target),
            "unlike_old": both * (own.unlike_old_target - other.unlike_old_target),
        }


def _on(course: Course, seen: Candidate, time: float) -> float:
    """About 0 for a fair fit; one that is very poor says no more than one that is poor."""
    return max(place_fit(course, seen.box, time) + 4, -8.0)
