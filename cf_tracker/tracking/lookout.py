"""Finds the target's rivals when no detector does.

Its candidates are the locator's lesser peaks, the search's finds, other tracks' boxes, and what a
slow survey of the frame turns up.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cf_tracker.box import ONE_OBJECT, Box
from cf_tracker.locators.interface import Sighting
from cf_tracker.numeric.arrays import Frame
from cf_tracker.tracking.association import Candidate, cover
from cf_tracker.tracking.attention import Interval
from cf_tracker.tracking.body import GAP
from cf_tracker.tracking.crowd import Crowd, Offer
from cf_tracker.tracking.evidence import clarity
from cf_tracker.tracking.judge import Judge, Verdict
from cf_tracker.tracking.models import clipped
from cf_tracker.tracking.observation import is_held
from cf_tracker.tracking.search import Search

# The `alike` that a box needs to start a rival.
_WORTH_A_TRACK = -4.0
"""With a strong peak. What the survey finds under this is learned as scenery."""
_SURVEYED, _ALIKE = -1.0, 0.0
"""If the survey found it; and with any peak."""

_STRONG = 0.3
"""Share of the highest peak."""
_CLEAR = 0.2
"""A peak that overlaps the highest one by more is probably a part of the same object."""
_RECOGNISED = -2.0
"""Log-odds. A found box under this has only the target's colours."""
_CLARITY = 0.3
"""That the trusted locator must see a rival with."""
_LESSER_PEAK = -3.0
"""Log-odds against the target being any peak but the highest."""
_UNBROKEN = 0.8
"""Times its continuity, for the target keeping the highest one: a rival may pass behind it."""
_NEAR, _WATCHED = 2.0, 6.0
"""Box sides within which a rival is looked for in every frame, and a look-alike now and then."""
_REVISIT_INTERVAL, _WATCH_INTERVAL = 0.09, 0.35
"""Seconds between two looks at any rival, and at the same look-alike."""
_SURVEY_EVERY = Interval(0.9, 45)
"""Between two tiles."""
_FIRST_TILES, _SURVEY_PEAKS = 4, 4


class Sorted(NamedTuple):
    """Whose the locators' boxes are."""

    sighting: Sighting | None
    """The target's peak in the followed window; None if the rivals have taken its only one."""
    cover: float
    free: Sequence[Verdict]
    """The found boxes that are no rival's."""


class _Pool:
    """A frame's candidates, and whether each may start a rival."""

    def __init__(self) -> None:
        self.candidates: list[Candidate] = []
        self.founders: list[bool] = []

    def append(self, candidate: Candidate, founder: bool) -> int:
        self.candidates.append(candidate)
        self.founders.append(founder)
        return len(self.candidates) - 1

    def merge(self, candidate: Candidate, founder: bool) -> int:
        """Append it unless another source has proposed the same object, and give its index."""
        for at, old in enumerate(self.candidates):
            if old.box.overlap(candidate.box) > ONE_OBJECT:
                return at
        return self.append(candidate, founder)


class Lookout:
    def __init__(self, crowd: Crowd, judge: Judge) -> None:
        self._crowd, self._judge = crowd, judge
        self._search = Search(judge.appearance)
        self._revisited, self._surveyed = -math.inf, (-math.inf, -_SURVEY_EVERY.frames)

    @property
    def is_busy(self) -> bool:
        """Whether a rival is near, or in contest with the followed object."""
        time, place = self._crowd.time, self._crowd.own.course.box
        return any(
            time - rival.body.seen < GAP
            and (rival.is_distinct or rival.body.alike > _ALIKE)
            and (rival.contest or place.sides_to(rival.body.course.box) < _NEAR)
            for rival in self._crowd.rivals
        )

    def sort(
        self,
        frame: Frame,
        followed: Sighting | None,
        found: Sequence[Verdict],
        others: Sequence[Box],
        believed: bool,
        continuity: float,
    ) -> Sorted:
        """Share this frame's boxes out. They start rivals only beside a `believed` followed box."""
        crowd, judge, time = self._crowd, self._judge, self._crowd.time
        peaks = [followed, *followed.others()] if followed else []
        if not (peaks[1:] or found or others or crowd.rivals):
            return Sorted(followed, 0.0, found)
        pool = _Pool()
        for peak in peaks:
            seen = (judge.candidate if peak is followed else judge.peak)(frame, peak.box)
            strength = peak.peak / max(peaks[0].peak, 1e-9)
            telling = seen.alike > _ALIKE or (seen.alike > _WORTH_A_TRACK and strength > _STRONG)
            pool.append(seen, believed and telling and peak.box.overlap(peaks[0].box) < _CLEAR)
        finds = []
        for verdict in found:
            seen = judge.peak(frame, verdict.sighting.box)
            telling = seen.alike > _ALIKE and verdict.log_odds > _RECOGNISED
            finds.append(pool.merge(seen, believed and telling))
        expected = crowd.own.course.at(time)
        for box in others:
            if expected.sides_to(box) < 2 * _NEAR:
                pool.merge(judge.candidate(frame, box), True)
        if revisited := self._revisited_box(frame, pool.candidates):
            pool.merge(judge.peak(frame, revisited), False)

        if not (any(pool.founders) or others or self._concerns_a_rival(pool.candidates)):
            return Sorted(followed, 0.0, found)
        offer = self._offer(pool, len(peaks), [] if believed else finds, others, continuity)
        index, seen_as, _, taken = crowd.share(offer)
        free = [
            v
            for v, at in zip(found, finds, strict=True)
            if at not in taken or taken[at].is_newcomer
        ]
        if index is not None and index < len(peaks) and seen_as:
            return Sorted(peaks[index], seen_as.cover, free)
        kept = followed and 0 not in taken and offer.bids[0] > -math.inf
        return Sorted(followed if kept else None, 0.0, free)

    def _concerns_a_rival(self, candidates: Sequence[Candidate]) -> bool:
        time = self._crowd.time
        return any(
            (rival.contest and rival.contest.rival)
            or any(
                rival.body.course.at(time).sides_to(each.box) < 1.5 + time - rival.body.seen
                for each in candidates
            )
            for rival in self._crowd.rivals
        )

    def _offer(
        self,
        pool: _Pool,
        peaks: int,
        finds: Sequence[int],
        others: Sequence[Box],
        continuity: float,
    ) -> Offer:
        """The target may take one of the first `peaks` candidates, or one of those `finds`."""
        crowd, time = self._crowd, self._crowd.time
        boxes, expected = [each.box for each in pool.candidates], crowd.own.course.at(time)
        known = crowd.visible_boxes()
        objects = [b for at, b in enumerate(boxes) if at < min(peaks, 1) or is_held(b, known)]
        candidates = [each._replace(cover=cover(each.box, objects)) for each in pool.candidates]
        bids, least = [-math.inf] * len(boxes), np.full(len(boxes), -math.inf)
        for at in (*finds, *range(peaks)):
            if not is_held(boxes[at], others, expected):
                bids[at] = _LESSER_PEAK if 0 < at < peaks else 0.0
        if peaks and not bids[0]:
            bids[0] = _UNBROKEN * clipped(continuity, 0.0, 5.0)
            least[0] = 0.1  # unless a rival has it, the judge says whether it is the target
        reserved = [0, *finds] if peaks else finds
        return Offer(candidates, time, False, bids, pool.founders, least, reserved)

    def survey(self, frame: Frame, box: Box, founding: bool) -> None:
        """Now and then, scan a tile for things that resemble the target, which is in `box`."""
        crowd, judge = self._crowd, self._judge
        time, frames = self._surveyed
        if not _SURVEY_EVERY.has_passed(crowd.time - time, crowd.frames - frames):
            return
        tiles, self._surveyed = 1 if crowd.frames else _FIRST_TILES, (crowd.time, crowd.frames)
        proposals = self._search.proposals(frame, [box, box], 1.0, tiles, _SURVEY_PEAKS)
        alike: list[Candidate] = []
        for proposal in proposals:
            if proposal.overlap(box) > 0.1 or any(proposal.overlap(c.box) > 0.3 for c in alike):
                continue
            candidate = judge.candidate(frame, proposal)
            if candidate.alike <= _WORTH_A_TRACK:
                judge.identity.learn_other(candidate.portrait)
            elif founding and candidate.alike > _SURVEYED:
                best = judge.trusted.look(frame, proposal)
                if (
                    best.box.sides_to(proposal) < 0.3
                    and clarity(best.peak, best.clutter) > _CLARITY
                ):
                    alike.append(judge.peak(frame, best.box))
        if alike:
            bids, founders = [-math.inf] * len(alike), [True] * len(alike)
            crowd.share(Offer(alike, crowd.time, False, bids, founders, complete=False))

    def _revisited_box(self, frame: Frame, candidates: Sequence[Candidate]) -> Box | None:
        """Where the trusted locator finds the likeliest rival that this frame has not shown."""
        time, size = self._crowd.time, (frame.shape[1], frame.shape[0])
        if time - self._revisited < _REVISIT_INTERVAL:
            return None
        place, due = self._crowd.own.course.box, []
        for rival in self._crowd.rivals:
            body, unseen = rival.body, time - rival.body.seen
            if rival.contest:
                wanted = unseen < 2 * GAP and (rival.contest.rival or body.alike > _ALIKE)
            else:  # a look-alike that may come near; one look gives no velocity yet
                soon = unseen > (_WATCH_INTERVAL if body.sightings > 2 else _REVISIT_INTERVAL)
                wanted = (
                    soon
                    and unseen < 2 * GAP
                    and body.alike > _ALIKE
                    and place.sides_to(body.course.box) < _WATCHED
                )
            if wanted:
                due.append((rival.lead - body.alike - 10 * unseen, body.course.at(time)))
        for _, box in sorted(due):
            if box.share_within(*size) > 0.5 and all(box.overlap(c.box) < 0.3 for c in candidates):
                self._revisited = time
                near = self._judge.trusted.look(frame, box).nearest_to(box)
                return near.box if clarity(near.peak, near.clutter) > _CLARITY else None
        return None
