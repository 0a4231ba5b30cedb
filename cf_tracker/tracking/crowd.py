"""The target among its rivals: which candidate is whose, and which object is the target."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cf_tracker.box import Box
from cf_tracker.decision import RivalNote
from cf_tracker.numeric.arrays import Array
from cf_tracker.tracking.association import Candidate, cover, fits, shared_out
from cf_tracker.tracking.body import GAP, UNCOVERED, Body
from cf_tracker.tracking.camera import CameraMotion
from cf_tracker.tracking.contest import Before, Contest
from cf_tracker.tracking.identity import Identity
from cf_tracker.tracking.models import Ledger, chance, clipped
from cf_tracker.tracking.observation import is_held
from cf_tracker.tracking.rival import MERGED, SETTLED, Look, Rival

MAX_RIVALS = 24

# What is added to the log-odds that a candidate is an object's.
_OUT_OF_VIEW = -3.0
"""Times the share of the object's predicted box that has left the image."""
_NOT_FIRM, _BY_PEAK = -1.0, -0.7
"""For a rival that is new, and for one that bids for a locator's peak."""
_TARGET, _TARGET_ALIKE = 0.3, 0.55
"""For the target; the second is times the candidate's `alike`."""

_ON_A_RIVAL = 0.25
"""Overlap."""
_SWOLLEN = 1.4
"""A detection with this many times its object's area probably holds two."""
_STRANGER = -3.0
"""The `alike` of an object that has never been seen."""
_EXCHANGE = -1.5
"""The lead under which the rival becomes the target."""
_FAIR_CLAIM = 1.5
"""Lead."""
_RESIDENT = 0.1
"""The traffic that a rival stands for which has been there from the start."""
_ALONE = 0.1
"""Seconds."""
_SNAPSHOT_INTERVAL, _TEACHING_INTERVAL, _LONGEST_STEP = 0.4, 0.5, 0.3
_OLD_MEMORY, _TRAFFIC_MEMORY = 6.0, 30.0
"""Seconds."""


class Offer(NamedTuple):
    """The candidates of one source in one frame."""

    candidates: Sequence[Candidate]
    time: float
    detected: bool
    """They are a detector's, not a locator's."""
    bids: Sequence[float]
    """What each adds to the target's log-odds for it; -inf if the target may not take it."""
    founders: Sequence[bool]
    """Whether each starts a rival if no object takes it."""
    least: Array | None = None
    """The target's least log-odds for each."""
    reserved: Sequence[int] = []
    """Those that only the target or a distinct rival may take."""
    complete: bool = True
    """The target would be among them if it could be seen."""


class Shares(NamedTuple):
    own: int | None
    """The index of the target's candidate."""
    seen: Candidate | None
    """That candidate, with any cover by objects that have none of their own."""
    margin: float
    """Log-odds by which it is the target's rather than a rival's."""
    taken: dict[int, Rival]
    """The rivals' candidates, by index."""


class Crowd:
    def __init__(
        self, first: Candidate, identity: Identity, ledger: Ledger, size: tuple[int, int]
    ) -> None:
        self.time, self.frames = 0.0, 0
        """Seconds and frames since the first frame."""
        self.own = Body(first, 0.0)
        """The object that is taken to be the target."""
        self.rivals: list[Rival] = []
        self.sure = True
        """Set by the track: whether `own` is the target beyond doubt, so that it may be learned."""
        self._identity, self._ledger = identity, ledger
        self._old_look = first.view
        self._snapshots = [Before(self.own.course, first.view)] * 2
        self._looked = {False: 0.0, True: -math.inf}
        """When peaks, and when detections, were last offered."""
        self._count, self._size = 0, size
        self._traffic, self._residents = 0.0, 0
        """Rivals up to that number were there from the first look on."""

    @property
    def before(self) -> Before:
        """The target as it was a moment before it was last `sure`."""
        return self._snapshots[0]

    @property
    def lead(self) -> float:
        """Over the likeliest rival that is somewhere else."""
        lead, time = SETTLED, self.time
        for each in self.rivals:
            if each.lead < lead:
                together = self.own.course.at(time).overlap(each.body.course.at(time)) > MERGED
                lead = lead if together else each.lead
        return lead

    def advance(self, camera: CameraMotion | None, elapsed: float, size: tuple[int, int]) -> None:
        """Go on to the next frame, whose width and height are `size`."""
        self.time, self._size, own = self.time + elapsed, size, self.own
        self.frames += 1
        self._traffic *= math.exp(-elapsed / _TRAFFIC_MEMORY)
        if self.sure and own.seen - self._snapshots[1].course.time > _SNAPSHOT_INTERVAL:
            self._snapshots = [self._snapshots[1], Before(own.course, own.look)]
            rate = np.float32(_SNAPSHOT_INTERVAL / min(self.time + 1.5, _OLD_MEMORY))
            self._old_look = self._old_look + rate * (own.look - self._old_look)
        self.rivals = [r for r in self.rivals if r.is_kept(self.time, self._looked[r.detected])]
        if camera:
            own.course = own.course.seen_after(camera)
            self._snapshots = [each.seen_after(camera) for each in self._snapshots]
            for rival in self.rivals:
                rival.body.course = rival.body.course.seen_after(camera)
                if rival.contest:
                    rival.contest.move(camera)

    def expect(self, centre: tuple[float, float]) -> bool:
        """Put the course of an unseen target there, as uncertain as it was. Says if it did."""
        own = self.own
        if self.time - own.seen < GAP:
            return False
        box = Box.from_centre(*centre, own.course.box.w, own.course.box.h)
        own.course = own.course._replace(box=box, velocity=(0.0, 0.0))
        return True

    def visible_boxes(self, newcomers: bool = True) -> list[Box]:
        """Where the rivals are that are surely objects, and were seen a moment ago."""
        time = self.time
        recent = (each for each in self.rivals if time - each.body.seen < GAP)
        known = (r for r in recent if r.is_distinct and (newcomers or not r.is_newcomer))
        return [each.body.course.at(time) for each in known]

    def is_rivals(self, box: Box) -> bool:
        """Whether a box lies on a rival, more than on the place where the target should be."""
        rivals = self.visible_boxes(newcomers=False)
        return is_held(box, rivals, self.own.course.at(self.time), _ON_A_RIVAL)

    def has_contender(self, box: Box) -> bool:
        """Whether a newcomer in this box has a fair claim to be the target."""
        return any(
            each.is_newcomer
            and each.lead < _FAIR_CLAIM
            and box.overlap(each.body.course.at(self.time)) > _ON_A_RIVAL
            for each in self.rivals
        )

    def forget_newcomers(self, box: Box) -> None:
        """The search has taken this box for the target, so a newcomer there is no rival."""
        self.rivals = [
            each
            for each in self.rivals
            if not each.is_newcomer or box.overlap(each.body.course.at(self.time)) < _ON_A_RIVAL
        ]

    def cover(self, box: Box) -> float:
        """The share of a box that a rival covers now."""
        return cover(box, self.visible_boxes()) if self.rivals else 0.0

    def notes(self) -> list[RivalNote]:
        time = self.time
        return [
            RivalNote(each.number, each.body.course.at(time), each.lead, time - each.body.seen)
            for each in self.rivals
        ]

    def fit(self, candidate: Candidate) -> float:
        """Log-odds that a candidate in this frame is `own`, if there were no rivals."""
        return float(fits([self.own.course], [self.own.look], [candidate], self.time).item())

    def share(self, offer: Offer) -> Shares:
        """Share the candidates out, and update the rivals. The caller updates `own`."""
        time, rivals = offer.time, self.rivals.copy()
        bodies = [self.own, *(each.body for each in rivals)]
        places = [body.course.at(time) for body in bodies]
        table = self._table(offer, bodies, places)
        columns = shared_out(table)
        seen = self._with_cover(offer, columns, bodies, places)
        own_seen = seen.get(0)
        step = clipped(time - self._looked[offer.detected], 0.0, _LONGEST_STEP)
        first = self._looked[offer.detected] == -math.inf
        if offer.complete:
            self._looked[offer.detected] = time
        look = Look(time, step, self.sure, self._old_look, self._traffic)
        for row, rival in enumerate(rivals, 1):
            if (offer.complete or own_seen) and (row in seen or rival.detected == offer.detected):
                rival.review(seen.get(row), self.own, own_seen, look, self._ledger)
            if row in seen:
                self._see(rival, seen[row], offer)
        beside = own_seen is not None or (self.sure and not offer.complete)
        for column, candidate in enumerate(offer.candidates):
            if offer.founders[column] and column not in columns.values():
                self._add(candidate, offer, own_seen.box if own_seen else places[0], beside)
        if first:
            self._residents = self._count
        taken = {column: rivals[row - 1] for row, column in columns.items() if row}
        return Shares(columns.get(0), own_seen, _margin(table, columns), taken)

    def exchange(self, time: float, others: Sequence[Box]) -> bool:
        """Make a rival that was seen at `time` the target, if it is clearly the likelier one.

        A newcomer in one of the `others`' boxes is another track's target.
        """
        own = self.own
        for rival in self.rivals if others else ():
            if rival.is_newcomer and is_held(rival.body.course.box, others):
                rival.settle()
        for rival in sorted((r for r in self.rivals if r.lead < 0), key=lambda r: r.lead):
            # While only the rival is seen, there is no followed object to be loyal to.
            if rival.lead >= _EXCHANGE and (rival.is_newcomer or time - own.seen < _ALONE):
                continue
            together = own.seen >= time and own.course.box.overlap(rival.body.course.box) > MERGED
            if rival.contest and rival.body.seen >= time and not together:
                self.own = rival.exchange(own)
                if time - own.seen > GAP and rival.is_newcomer:
                    self.rivals.remove(rival)  # there never were two objects
                self._snapshots = [Before(self.own.course, self.own.look)] * 2
                self._identity.forget_other(rival.number)
                self._identity.withdraw()
                return True
        return False

    def _table(self, offer: Offer, bodies: Sequence[Body], places: Sequence[Box]) -> Array:
        """Log-odds with a row for `own` and then each rival, and a column for each candidate."""
        courses, looks = [each.course for each in bodies], [each.look for each in bodies]
        table = fits(courses, looks, offer.candidates, offer.time)
        source = 0.0 if offer.detected else _BY_PEAK
        priors = [_TARGET, *(source + (0.0 if r.is_firm else _NOT_FIRM) for r in self.rivals)]
        table += [
            [prior + _OUT_OF_VIEW * (1 - place.share_within(*self._size))]
            for prior, place in zip(priors, places, strict=True)
        ]
        for row, rival in enumerate(self.rivals, 1):
            if not offer.detected and not rival.is_distinct:
                table[row, offer.reserved] = -math.inf
        table[0] += [
            bid + _TARGET_ALIKE * clipped(each.alike, -4, 3) * (1 - each.cover)
            for bid, each in zip(offer.bids, offer.candidates, strict=True)
        ]
        if offer.least is not None:
            table[0] = np.maximum(table[0], offer.least)
        return table

    def _with_cover(
        self, offer: Offer, columns: dict[int, int], bodies: Sequence[Body], places: Sequence[Box]
    ) -> dict[int, Candidate]:
        """Each row's candidate. One box may hold two objects, so those that got none cover it."""
        missing = [
            place
            for row, (body, place) in enumerate(zip(bodies, places, strict=True))
            if row not in columns
            and (not row or self.rivals[row - 1].is_distinct)
            and offer.time - body.seen < 2 * GAP
        ]
        seen = {}
        for row, column in columns.items():
            each = offer.candidates[column]
            covered = cover(each.box, missing)
            if offer.detected and each.box.area < _SWOLLEN * places[row].area:
                bodies[row].framed = True
            elif offer.detected and bodies[row].framed:
                covered = max(covered, 0.5)
            seen[row] = each._replace(cover=covered) if covered > each.cover else each
        return seen

    def _see(self, rival: Rival, seen: Candidate, offer: Offer) -> None:
        rival.body.see(seen, offer.time)
        rival.detected = offer.detected
        if offer.detected and rival.is_firm and not rival.traffic:
            arrival = 1.0 if rival.number > self._residents else _RESIDENT
            rival.traffic = arrival * chance(rival.body.alike - _STRANGER)
            self._traffic += rival.traffic
        due = offer.time - rival.taught > _TEACHING_INTERVAL
        if due and self.sure and not rival.contest and seen.cover < UNCOVERED:
            rival.taught = offer.time
            self._identity.learn_other(seen.portrait, rival.number)

    def _add(self, seen: Candidate, offer: Offer, place: Box, beside: bool) -> None:
        """`place` is that of `own`, and `beside` says whether it was seen there."""
        time = offer.time
        if beside and place.overlap(seen.box) > 0.5:
            return  # a second box on one object
        self._count += 1
        rival = Rival(self._count, seen, time, offer.detected)
        if not (beside and self.sure) or place.scaled(1.5, 1).overlap(seen.box):
            gone = [r.usual for r in self.rivals if r.is_firm and time - r.body.seen > GAP]
            rival.usual = max([_STRANGER, *gone])  # it may be one of those
            before = self.before if beside else Before(self.own.course, self.own.look)
            rival.contest = Contest(time, before, self._old_look, None, rival.usual)
        if not (offer.complete or rival.contest):
            rival.vouch_for()
        self.rivals.append(rival)
        if len(self.rivals) > MAX_RIVALS:

            def remoteness(each: Rival) -> float:
                body = each.body
                unlikely = time - body.seen - clipped(body.alike, -2, 2)
                return place.sides_to(body.course.box) + 3 * unlikely

            self.rivals.remove(max(self.rivals, key=remoteness))


def _margin(table: Array, columns: dict[int, int]) -> float:
    """The least that is lost if the target and a rival change candidates."""
    if 0 not in columns:
        return 0.0
    mine, margin, rows = columns[0], SETTLED, table.tolist()
    for row in range(1, len(rows)):
        theirs = columns.get(row)
        kept = rows[0][mine] + (0.0 if theirs is None else rows[row][theirs])
        changed = max(rows[row][mine], 0.0) + (0.0 if theirs is None else max(rows[0][theirs], 0.0))
        margin = min(margin, kept - changed)
    return float(margin)
