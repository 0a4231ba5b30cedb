"""Looks for a target that is in doubt or unseen, at a bounded cost a frame."""

from __future__ import annotations

import math
from collections.abc import Sequence

from cf_tracker.box import Box
from cf_tracker.numeric.arrays import Frame
from cf_tracker.tracking.appearance import View
from cf_tracker.tracking.judge import Judge, Verdict
from cf_tracker.tracking.search import Search

_TILES_A_SECOND = 16
_TILES_A_SECOND_IN_DOUBT = 8
"""While the followed box is still reported."""
_MAX_TILES = 3
_RIVALS_KEPT = 32
_PROPOSALS = 2
_DETECTIONS_COMPARED, _DETECTIONS_TRIED = 16, 2
_WORTH_ANOTHER_LOOK = -3.0
"""Log-odds."""
_RIVALS_FADE = 1.5
"""Log-odds a second."""
_RIVAL_WEIGHT = 3.0
"""The candidates seen are a few of those in the frame."""


class Finder:
    """Tries the last frame's best candidate, the prediction, detections and the search's finds."""

    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        self._search = Search(judge.appearance)
        self._lead: Box | None = None
        self._credit = 1.0
        self._rivals: list[tuple[float, Box]] = []

    def best(
        self,
        frame: Frame,
        places: tuple[Box, Box],
        followed: Box | None,
        detections: Sequence[Box],
        unseen: float,
        elapsed: float,
    ) -> Verdict | None:
        """The likeliest box other than `followed`. `places`: the predicted and last seen boxes."""
        judge = self._judge
        predicted, last = (Box.from_centre(*place.centre, *judge.size) for place in places)
        rate = _TILES_A_SECOND_IN_DOUBT if followed and not unseen else _TILES_A_SECOND
        self._credit = min(self._credit + elapsed * rate, _MAX_TILES)
        tiles = int(self._credit)
        self._credit -= tiles
        proposals = self._search.proposals(frame, (predicted, last), unseen, tiles)
        candidates = [self._lead] if self._lead else []
        candidates += [*self._likeliest(frame, detections, predicted), predicted]
        verdicts: list[Verdict] = []
        tried = [followed] if followed else []
        for box in [*candidates, *proposals[: min(_PROPOSALS, tiles + 1)]]:
            if any(box.overlap(other) > 0.5 for other in tried) or not judge.plausible(frame, box):
                continue
            sighting = judge.trusted.look(frame, box)
            if followed is None or sighting.box.overlap(followed) < 0.4:
                distance = min(place.sides_to(sighting.box) for place in (predicted, last))
                verdicts.append(judge.found(frame, sighting, distance, unseen))
                tried.append(sighting.box)
        faded = [(log_odds - elapsed * _RIVALS_FADE, box) for log_odds, box in self._rivals]
        fresh = [(verdict.log_odds, verdict.sighting.box) for verdict in verdicts]
        self._rivals = sorted(faded + fresh, reverse=True)[:_RIVALS_KEPT]
        best = max(verdicts, key=lambda verdict: verdict.log_odds, default=None)
        self._lead = None
        if best and best.log_odds > _WORTH_ANOTHER_LOOK:
            self._lead = judge.trusted.rescaled(frame, best.sighting.box)
        return best

    def rivalry(self, box: Box) -> float:
        """How good places other than `box` have lately looked; 0 if none has."""
        elsewhere = (log_odds for log_odds, other in self._rivals if box.sides_to(other) > 1.5)
        return math.log1p(_RIVAL_WEIGHT * math.exp(next(elsewhere, -math.inf)))

    def _likeliest(self, frame: Frame, detections: Sequence[Box], predicted: Box) -> list[Box]:
        def unlikeness(box: Box) -> float:
            likeness = self._judge.appearance.likeness(View.of(frame, box))
            return -likeness.palette - likeness.old_shape

        nearest = sorted(detections, key=predicted.sides_to)[:_DETECTIONS_COMPARED]
        return sorted(nearest, key=unlikeness)[:_DETECTIONS_TRIED]
