"""Follows a target with two proposers: a correlation filter and the Siamese network.

The filter proposes a place in every frame. Now and then, and whenever it is asked to, the network
draws a box there. If it would rather have another place, the judge is offered both.
"""

from __future__ import annotations

import copy
import functools
from dataclasses import dataclass
from typing import NamedTuple

from cf_tracker.box import Box
from cf_tracker.locators.interface import Network, Sighting
from cf_tracker.locators.locator import FilterLocator
from cf_tracker.locators.siamese import SiameseSettings, Template, best_cell, toward
from cf_tracker.networks.nano import Scan
from cf_tracker.numeric.arrays import Floats, Frame
from cf_tracker.settings import setting

CELLS = 12
"""The crop's side. Its boxes are as good as a full one's, in 0.6 of the time."""

# The network's log-odds.
_CONVINCED = 3.5
_FALL = 2.0
"""Unconvinced, and this far under its usual answer, the network wavers."""
_AN_OBJECT = 0.0
"""The least for a place that the network proposes by itself."""

_WEAK = 0.5
"""Of its usual peak, under which the filter wavers."""
_SAME_CROP = 0.3
"""Box sides."""
_SAME_PLACE, _APART = 0.4, 0.2
"""Overlaps."""
_PROPOSALS = 2
"""From one crop."""
_USUAL_RATE = 0.15
_CENTRING, _FOUND_RESIZING = 0.85, 0.7
"""Shares of the way to the network's centre and, for a found box, to its size."""
_LEAST_RESIZING = 0.4
"""Doubt may come from a wrong size, so it only slows the network's resizing."""
_FRAMING = 0.4
"""Share of the first frame's disagreement that is put down to how the user draws a box."""
_SHRINK = 0.99
"""The network's boxes are a little large, and each crop is sized by the last box."""


@dataclass(frozen=True)
class HybridSettings(SiameseSettings):
    """When the network runs, and what it may change."""

    check_interval: int = setting(
        4, "Frames at 30 Hz between two checks while all is well. Less is slower.", within=(1, 30)
    )
    size_tolerance: float = setting(
        0.02, "Share of a side by which the network may differ without resizing.", within=(0, 0.5)
    )


class _Seen(NamedTuple):
    """A sighting's sample: the filter's own sighting and, if it ran, the network's box."""

    by_filter: Sighting
    drawn: Box | None = None
    merit: float = 0.0


class HybridLocator:
    """The network compares with the first frame only: a template that learns follows strangers."""

    angle = 0.0

    def __init__(
        self,
        frame: Frame,
        box: Box,
        settings: HybridSettings,
        template: Template,
        locator: FilterLocator,
    ) -> None:
        self._settings, self._template, self._filter = settings, template, locator
        self._shift, self._zoom = (0.0, 0.0), (1.0, 1.0)
        drawn, merit, self._log_odds = self._drawn(template.scan(frame, box))
        (x, y), (drawn_x, drawn_y), share = box.centre, drawn.centre, _FRAMING * merit
        self._shift = share * (x - drawn_x) / drawn.w, share * (y - drawn_y) / drawn.h
        shrink = _SHRINK ** (1 - share)
        self._zoom = shrink * (box.w / drawn.w) ** share, shrink * (box.h / drawn.h) ** share
        self._usual_log_odds, self._usual_peak = self._log_odds, locator.look(frame, box).peak
        self._waited, self._pace = 0.0, 1.0

    @property
    def network(self) -> Network:
        return self

    def features(self, frame: Frame, box: Box) -> Floats:
        return self._template.features(frame, box)

    def proposals(self, frame: Frame, around: Box) -> list[Sighting]:
        scan, found = self._template.scan(frame, around), list[Sighting]()
        for cell in scan.log_odds.argsort()[::-1].tolist():
            if scan.log_odds[cell] < _AN_OBJECT or len(found) == _PROPOSALS:
                break
            if all(scan.box(cell).overlap(each.box) < _APART for each in found):
                drawn, merit, log_odds = self._drawn(scan, cell)
                drawn = drawn.kept_in(frame.shape[1], frame.shape[0])
                found.append(self._merged(self._filter_at(frame, drawn), drawn, merit, log_odds))
        return found

    def look(self, frame: Frame, around: Box) -> Sighting:
        found = self._filter.look(frame, around)
        return self._unchecked(found)._replace(check=functools.partial(self._redrawn, frame, found))

    def follow(self, frame: Frame, around: Box) -> Sighting:
        found = self._filter.follow(frame, around)
        check = functools.partial(self._checked, frame, found, around)
        due = round(self._waited + self._pace) >= self._settings.check_interval
        if due or self._is_weak(found) or self._wavers(self._log_odds):
            return check()
        return self._unchecked(found)._replace(check=check)

    def second_opinion(self, sighting: Sighting) -> tuple[float, float]:
        return self._filter.second_opinion(sighting.sample.by_filter)

    def rescaled(self, frame: Frame, box: Box) -> Box:
        return self._filter.rescaled(frame, box)

    def adopt(self, frame: Frame, sighting: Sighting, pace: float, resizing: float) -> Box:
        seen: _Seen = sighting.sample
        placed = self._filter.at(seen.by_filter, sighting.box)
        box = self._filter.adopt(frame, placed, pace, resizing)
        self._usual_peak += _USUAL_RATE * (sighting.peak - self._usual_peak)
        self._waited, self._pace = self._waited + pace, pace
        if seen.drawn is None or sighting.recognition is None:
            return box
        self._log_odds, self._waited = sighting.recognition, 0.0
        self._usual_log_odds += _USUAL_RATE * (self._log_odds - self._usual_log_odds)
        size = frame.shape[1], frame.shape[0]
        least = _LEAST_RESIZING if box.share_within(*size) > 0.99 else 0.0
        share = self._settings.resize_rate * seen.merit * max(resizing, least)
        return toward(box, seen.drawn, share).kept_in(*size)

    def fork(self) -> HybridLocator:
        twin = copy.copy(self)
        twin._filter = self._filter.fork()
        return twin

    def _unchecked(self, found: Sighting) -> Sighting:
        """A sighting of the filter's as one of this locator's."""
        return found._replace(
            sample=_Seen(found), others=lambda: [*map(self._unchecked, found.others())]
        )

    def _filter_at(self, frame: Frame, box: Box) -> Sighting:
        """What the filter makes of a place that the network proposes."""
        near = self._filter.look(frame, box).nearest_to(box)
        return near if box.sides_to(near.box) < _SAME_CROP else self._filter.at(near, box)

    def _is_weak(self, found: Sighting) -> bool:
        return found.peak < _WEAK * self._usual_peak

    def _wavers(self, log_odds: float) -> bool:
        return log_odds < min(_CONVINCED, self._usual_log_odds - _FALL)

    def _drawn(self, scan: Scan, cell: int | None = None) -> tuple[Box, float, float]:
        """The network's box, framed as the user would, its merit and its log-odds."""
        cell, merit = best_cell(scan, self._settings, cell)
        box = scan.box(cell)
        box = box.moved(self._shift[0] * box.w, self._shift[1] * box.h).scaled(*self._zoom)
        return box, merit, float(scan.log_odds[cell])

    def _checked(self, frame: Frame, found: Sighting, expected: Box) -> Sighting:
        """The followed box as the network draws it, with any other place that it proposes."""
        scan = self._template.scan(frame, found.box)
        near = self._merged(found, *self._drawn(scan))
        assert near.recognition is not None
        if not (self._is_weak(found) or self._wavers(near.recognition)):
            return near
        # The filter may have run off, so the network also looks where the target was expected.
        if expected.sides_to(found.box) > _SAME_CROP:
            scan = self._template.scan(frame, expected)
        drawn, merit, log_odds = self._drawn(scan, int(scan.log_odds.argmax()))
        if drawn.overlap(near.box) > _SAME_PLACE or log_odds < max(_AN_OBJECT, near.recognition):
            return near
        there = Box.from_centre(*drawn.centre, found.box.w, found.box.h)
        by_filter = self._filter_at(frame, there)
        return near._replace(alternative=self._merged(by_filter, drawn, merit, log_odds))

    def _merged(self, found: Sighting, drawn: Box, merit: float, log_odds: float) -> Sighting:
        """The filter's sighting, moved toward the network's box."""
        (x, y), (to_x, to_y), pull = found.box.centre, drawn.centre, _CENTRING * merit
        box = found.box.moved(pull * (to_x - x), pull * (to_y - y))
        # A small difference is as likely the network's bias, which repeated checks would add up.
        slack = self._settings.size_tolerance
        width, height = (
            min(max(side, to - slack * side), to + slack * side)
            for side, to in zip(box[2:], drawn[2:], strict=True)
        )
        seen = _Seen(found, Box.from_centre(to_x, to_y, width, height), merit)
        return self._unchecked(found)._replace(
            box=box, sample=seen, recognition=log_odds, agreement=drawn.overlap(found.box)
        )

    def _redrawn(self, frame: Frame, found: Sighting) -> Sighting:
        """Checked, and resized at once: a target may have come closer while it was unseen."""
        checked = self._merged(found, *self._drawn(self._template.scan(frame, found.box)))
        box = toward(checked.box, checked.sample.drawn, _FOUND_RESIZING * checked.sample.merit)
        return checked._replace(box=box.kept_in(frame.shape[1], frame.shape[0]))
