"""Looks for a target that is in doubt or unseen, at a bounded cost a frame."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence

from cf_tracker.box import Box
from cf_tracker.locators.interface import Sighting
from cf_tracker.numeric.arrays import Frame
from cf_tracker.tracking.judge import Judge, Verdict
from cf_tracker.tracking.search import Search, crops

_TILES_A_SECOND = 16
_TILES_A_SECOND_IN_DOUBT = 8
"""While the followed box is still reported."""
_MAX_TILES = 3
_CROPS_A_TILE = 0.75
"""For a network."""
_FINDS_KEPT = 32
_PROPOSALS = 2
_WORTH_ANOTHER_LOOK = -3.0
"""Log-odds."""
_FINDS_FADE = 1.5
"""Log-odds a second."""


class Finder:
    """Tries the last frame's best find, the predictions and the search's proposals."""

    def __init__(self, judge: Judge, recognise: Callable[[Frame, Sighting], Verdict]) -> None:
        self._judge, self._recognise = judge, recognise
        self._search: Search | None = None
        self._best: Box | None = None
        self._credit, self._crop_credit = 1.0, 0.0
        self._crops: Iterator[tuple[int, float, float, float]] = iter(())
        self._finds: list[tuple[float, Box]] = []

    def rest(self) -> None:
        """The target is held, so the next search starts afresh."""
        self._search, self._best, self._credit, self._finds = None, None, 1.0, []

    def find(
        self,
        frame: Frame,
        places: Sequence[Box],
        followed: Box | None,
        unseen: float,
        elapsed: float,
        scan: bool,
    ) -> list[Verdict]:
        """Rate some boxes other than `followed`, around `places`; further only with `scan`."""
        judge = self._judge
        if self._search is None:
            self._search, self._crops, self._crop_credit = Search(judge.appearance), crops(), 1.0
        places = [Box.from_centre(*place.centre, *judge.size) for place in places]
        rate = _TILES_A_SECOND_IN_DOUBT if followed and not unseen else _TILES_A_SECOND
        self._credit = min(self._credit + elapsed * rate, _MAX_TILES)
        tiles = int(self._credit) if scan else 0
        self._credit -= tiles
        proposals = self._search.proposals(frame, places, unseen, tiles)
        boxes = [self._best] if self._best else []
        boxes += places[:-1]
        verdicts: list[Verdict] = []
        tried = [followed] if followed else []
        for box in [*boxes, *proposals[: min(_PROPOSALS, tiles + 1)]]:
            if any(box.overlap(other) > 0.5 for other in tried) or not judge.plausible(frame, box):
                continue
            sighting = judge.trusted.look(frame, box)
            if followed is None or sighting.box.overlap(followed) < 0.4:
                verdicts.append(self._recognise(frame, sighting))
                tried.append(sighting.box)
        for sighting in self._network_proposals(frame, places, tiles):
            if followed is None or sighting.box.overlap(followed) < 0.4:
                verdicts += [self._recognise(frame, sighting)]
        return verdicts

    def _network_proposals(
        self, frame: Frame, places: Sequence[Box], tiles: int
    ) -> Iterator[Sighting]:
        """A network, if there is one, looks at crops around the places while tiles are scanned."""
        network = self._judge.trusted.network
        self._crop_credit = min(self._crop_credit + tiles * _CROPS_A_TILE, _MAX_TILES)
        while network and tiles and self._crop_credit >= 1:
            self._crop_credit -= 1
            index, right, down, size = next(self._crops)
            place = places[index % len(places)].scaled(size, size)
            around = place.moved(right * place.side, down * place.side)
            yield from network.proposals(frame, around.kept_in(frame.shape[1], frame.shape[0]))

    def note(self, frame: Frame, verdicts: Sequence[Verdict], elapsed: float) -> None:
        """Remember those of this frame's finds that are not known to be something else."""
        if self._search is None:
            return
        judge = self._judge
        faded = [(log_odds - elapsed * _FINDS_FADE, box) for log_odds, box in self._finds]
        fresh = [(verdict.log_odds, verdict.sighting.box) for verdict in verdicts]
        self._finds = sorted(faded + fresh, reverse=True)[:_FINDS_KEPT]
        log_odds, best = max(fresh, default=(-math.inf, None))
        worthy = best and log_odds > _WORTH_ANOTHER_LOOK
        self._best = judge.trusted.rescaled(frame, best) if best and worthy else None

    def rivalry(self, box: Box) -> float:
        """The best log-odds that a place other than `box` has lately had."""
        elsewhere = (log_odds for log_odds, other in self._finds if box.sides_to(other) > 1.5)
        return next(elsewhere, -math.inf)
