"""What a detector says about the target: it confirms the followed box, corrects it or moves it.

Detections are matched in their own frame, with the light tracks as they stood then. While they
keep coming, only they move those tracks, so a locator that slips cannot drag the target along.
"""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from cf_tracker.box import Box
from cf_tracker.locators.interface import Locator
from cf_tracker.numeric.arrays import Frame
from cf_tracker.tracking.association import Candidate, completed, cover, fits
from cf_tracker.tracking.body import GAP, UNCOVERED
from cf_tracker.tracking.camera import CameraMotion
from cf_tracker.tracking.course import ROUGH, Course
from cf_tracker.tracking.crowd import Crowd, Offer
from cf_tracker.tracking.judge import Judge, Verdict
from cf_tracker.tracking.models import Ledger, clipped
from cf_tracker.tracking.motion import Motion, share
from cf_tracker.tracking.observation import Detections, is_held
from cf_tracker.tracking.pursuit import Pursuit

MAX_CONSIDERED = 32
"""Detections a frame: the nearest to the target or, while it is unseen, half of them the best."""

_TRAIL = 600
"""Frames that are remembered; an older detection is ignored."""
_SILENCE = 2.0
"""Seconds without a message after which the detector counts as stopped."""
_FORGOTTEN = 0.15
"""The hit rate under which it counts as unable to see this target."""
_FOUNDING_SCORE = 0.5
"""A detection that scores less may continue a rival, but starts none."""
_HINT_COST = 3.0
"""Log-odds. The followed box may stand in for the target's course, at this price."""
_AGREEING = 0.4
"""Overlap from which a detection and the followed box are on one object."""
_FAINT, _LEARNABLE, _FAMILIAR = -4.5, -0.5, 2.0
"""`alike`."""
_TOUCHED = 0.1
"""Cover."""
_CLEAR = 2.0
"""Lead, or margin, from which no rival has a fair claim."""


class _Step(NamedTuple):
    """One frame of the trail."""

    time: float
    camera: CameraMotion | None
    box: Box | None = None
    """The followed box, before alignment."""
    believed: bool = False
    pursuit: int = 0


class Detector:
    def __init__(
        self,
        crowd: Crowd,
        judge: Judge,
        pursuit: Pursuit,
        start: Callable[[Frame, Box], Locator],
        ledger: Ledger,
    ) -> None:
        self._crowd, self._judge, self._pursuit, self._start = crowd, judge, pursuit, start
        self._trail = deque([_Step(0.0, None, pursuit.motion.box, True)], maxlen=_TRAIL)
        self._ledger, self._heard = ledger, -math.inf
        self._hit_rate = 0.0
        """The share of recent messages that had the target, of those that should have."""
        self._missed = 0.0
        """Seconds for which messages have come without the target."""
        self._unmistakable = True
        """Since the target last looked familiar, it has been detected throughout, and alone."""

    @property
    def leads(self) -> bool:
        """Whether a detector is running, and can see this target."""
        return self._hit_rate > _FORGOTTEN and self._crowd.time - self._heard < _SILENCE

    @property
    def _is_missing(self) -> bool:
        return self._missed > GAP

    def note_frame(self, camera: CameraMotion | None) -> None:
        self._trail.append(_Step(self._crowd.time, camera))

    def note_box(self, box: Box, believed: bool) -> None:
        time, camera, *_ = self._trail[-1]
        self._trail[-1] = _Step(time, camera, box, believed, self._pursuit.number)

    def take(self, detections: Detections, others: Sequence[Box], reported: bool) -> bool:
        """Use one message, and say whether it moved the pursuit."""
        crowd, pursuit = self._crowd, self._pursuit
        time = crowd.time - detections.age
        if time < max(self._trail[0].time, self._heard) - 1e-6:
            return False
        step, cameras = self._since(time)
        current = step.box and step.pursuit == pursuit.number
        followed = pursuit.alignment.applied(step.box) if step.box and current else None
        hint = _carried(followed, cameras) if followed and step.believed else None
        expected, gap = crowd.own.course.at(time), min(time - self._heard, 0.5)
        boxes, offer = self._offer(detections, cameras, time, hint, others)
        index, seen, margin, _ = crowd.share(offer)
        self._heard = time
        if seen:
            crowd.own.see(seen, time)
            self._hit_rate = max(self._hit_rate + share(gap, 1.0) * (1 - self._hit_rate), 0.5)
        elif reported:
            self._hit_rate *= 1 - share(gap, 3.0)
        if not seen and hint and self.leads and not crowd.cover(hint):
            crowd.own.course = crowd.own.course.measured(hint, time, ROUGH)
        exchanged = crowd.exchange(time, others)
        self._missed = 0.0 if seen or exchanged else self._missed + gap
        touched = seen and (crowd.cover(seen.box) > _TOUCHED or margin < _CLEAR)
        if exchanged or touched or self._is_missing:
            self._unmistakable = False
        if exchanged:
            self._hit_rate, crowd.sure = max(self._hit_rate, 0.5), False
            return self._move(detections.frame, None)
        if self.leads:
            familiar = self._unmistakable or crowd.own.alike > _LEARNABLE
            crowd.sure = bool(seen) and crowd.lead > _CLEAR and familiar
        if seen is None or index is None:
            return False

        # From here on, boxes are in the pixels of the detection's frame.
        box = boxes[index]
        whole = completed(box, expected.moved(box.x - seen.box.x, box.y - seen.box.y))
        clear = seen.cover < UNCOVERED and whole is box
        familiar = self._unmistakable or seen.alike > _LEARNABLE - 1
        if clear and crowd.sure and margin > _CLEAR and familiar:
            self._unmistakable |= seen.alike > _FAMILIAR and not touched
            self._judge.learn_identity(detections.frame, seen._replace(box=box), time)
        if step.box and followed and followed.overlap(whole) > _AGREEING and pursuit.locator:
            if seen.cover < 0.4:
                pursuit.alignment.learn(step.box, whole)
            if not (clear and pursuit.alignment.is_large):
                return False
        elif detections.age and pursuit.locator and not current:
            now = pursuit.alignment.applied(pursuit.motion.box)
            if now.overlap(crowd.own.course.at(crowd.time)) > _AGREEING:
                return False  # the pursuit has found its way there since
        return self._move(detections.frame, box if clear else None)

    def confirmed(
        self, box: Box, verdict: Verdict, seen: Candidate, expected: Box, size: tuple[int, int]
    ) -> float:
        """The log-odds that the followed box is on the target, which was `expected` somewhere."""
        missed = math.log1p(self._missed / 0.2)
        return self._ledger.weigh(
            "confirmed",
            box,
            continuity=clipped(self._pursuit.belief, -5.0, 6.0),
            undrifted=clipped(verdict.log_odds, -5.0, 6.0),
            alike=clipped(seen.alike, -6.0, 6.0),
            hit=float(not self._missed),
            missed=missed,
            missed_after_break=float(bool(missed) and self._pursuit.probation is not None),
            missed_unlike=missed * clipped(-seen.alike, 0.0, 5.0) * (1 - seen.cover),
            missed_at_edge=missed * (box.scaled(1.3, 1).share_within(*size) < 1),
            missed_at_rest=missed * verdict.stillness,
            strange=(not self._unmistakable) * clipped(1 - self._crowd.own.alike, 0.0, 5.0),
            stray=min(expected.sides_to(box), 1.0),
            cover=seen.cover,
            in_view=box.share_within(*size),
        )

    def _since(self, time: float) -> tuple[_Step, list[CameraMotion]]:
        """The frame at `time`, and how the camera has moved since."""
        cameras: list[CameraMotion] = []
        for step in reversed(self._trail):
            if step.time <= time + 1e-6:
                break
            cameras += [step.camera] if step.camera else []
        return step, cameras[::-1]

    def _offer(
        self,
        detections: Detections,
        cameras: Sequence[CameraMotion],
        time: float,
        hint: Box | None,
        others: Sequence[Box],
    ) -> tuple[list[Box], Offer]:
        """The considered boxes as they were given, and as an offer in this frame's pixels."""
        own = self._crowd.own
        expected = own.course.at(time)
        given = list(zip(detections.boxes, detections.scores, strict=True))
        if len(given) > MAX_CONSIDERED:
            given.sort(key=lambda each: expected.sides_to(each[0]))
            near = MAX_CONSIDERED // 2 if self._missed else MAX_CONSIDERED
            given[near:] = sorted(given[near:], key=lambda each: -each[1])
        boxes = [box for box, _ in given[:MAX_CONSIDERED]]
        candidates: list[Candidate] = []
        for box in boxes:
            candidate = self._judge.candidate(
                detections.frame, box, cover(box, boxes), detections.age
            )
            if self._judge.network and self._is_missing and candidate.alike > _FAINT:
                candidate = self._judge.by_form_too(candidate)
            candidates.append(
                candidate._replace(box=_carried(box, cameras)) if cameras else candidate
            )
        bids = [
            -math.inf if others and is_held(each.box, others, expected) else 0.0
            for each in candidates
        ]
        least = None
        if hint:
            least = fits([Course(hint, time)], [own.look], candidates, time)[0] - _HINT_COST
            least += np.array(bids)
        founders = [score >= _FOUNDING_SCORE for _, score in given[:MAX_CONSIDERED]]
        return boxes, Offer(
            candidates, time, True, bids, founders, least, complete=self.leads or not hint
        )

    def _move(self, frame: Frame, box: Box | None) -> bool:
        """Put the pursuit where the target is now, with a new locator if `box` shows it well."""
        course, fresh = self._crowd.own.course, self._start(frame, box) if box else None
        if fresh and box:
            self._judge.trust(fresh, box)
        place = course.at(self._crowd.time).kept_in(frame.shape[1], frame.shape[0])
        self._pursuit.move_to(Motion(place, course.velocity), fresh)
        return True


def _carried(box: Box, cameras: Sequence[CameraMotion]) -> Box:
    for camera in cameras:
        box = camera.moved(box)
    return box
