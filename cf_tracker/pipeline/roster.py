"""The running targets: their ids, which one is selected, and how they share each frame's work."""

from __future__ import annotations

import dataclasses
from collections import deque
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from cf_tracker import State
from cf_tracker.box import ONE_OBJECT, Box
from cf_tracker.pipeline.configuration import MAX_TARGETS
from cf_tracker.pipeline.detections import Detection
from cf_tracker.pipeline.history import FrameHistory, StampedFrame
from cf_tracker.pipeline.target import Target, Track

if TYPE_CHECKING:
    from cf_tracker import Tracker

ENDED_SHOWN_FOR = 1.0
"""Seconds of image time for which an ended track is still listed."""

CATCH_UP = 4
"""Old frames that late starters share in each new frame; each gets at least one."""
CATCH_UP_ALONE = 32
"""The same for a lone target, also at its start. It bounds how long a stop can be kept waiting."""

_NEIGHBOURHOOD = 3.0
"""Box sides within which a visible target is told of the others."""


class Roster:
    def __init__(self, history: FrameHistory, id_prefix: str) -> None:
        self.selected: Target | None = None
        self._history = history
        self._id_prefix = id_prefix
        self._started = 0
        self._targets: dict[str, Target] = {}
        self._ended: deque[tuple[float, Track]] = deque(maxlen=MAX_TARGETS)

    def __len__(self) -> int:
        return len(self._targets)

    def __iter__(self) -> Iterator[Target]:
        return iter(list(self._targets.values()))

    @property
    def ids(self) -> list[str]:
        return list(self._targets)

    @property
    def tracks(self) -> list[Track]:
        return [target.track for target in self] + [track for _, track in self._ended]

    def start(
        self,
        tracker: Tracker,
        frame: StampedFrame,
        start: Detection,
        room: int,
        inform: Callable[[Target], object],
    ) -> Target:
        """Add a target, in place of another if there are `room` already.

        `inform` is called with it before it catches up.
        """
        track_id = f"{self._id_prefix}{self._started + 1}"
        target = Target(track_id, tracker, frame, start)
        self._started += 1
        if len(self) >= room:
            leaving = min(self, key=lambda each: each.track.result.state is not State.LOST)
            self.end(leaving.track.id, f"replaced by {track_id}")
        self._targets[track_id] = target
        inform(target)
        target.backlog.extend(self._history.after(frame))
        if len(self) == 1:
            target.advance(CATCH_UP_ALONE)
        return target

    def advance(self, frame: StampedFrame) -> None:
        while self._ended and frame.time - self._ended[0][0] > ENDED_SHOWN_FOR:
            self._ended.popleft()
        behind = sum(bool(target.backlog) for target in self)
        steps = 1 + (CATCH_UP_ALONE if len(self) == 1 else max(CATCH_UP // max(behind, 1), 1))
        for target in self:
            target.backlog.append(frame)
        held = {target: target.expected_in(frame) for target in self}
        seniors = {target for target, box in held.items() if box}
        for target in self:
            target.advance(steps, _neighbours(target, held))
            held[target] = target.seen_in(frame)
            if target.track.result.given_up:
                self.end(target.track.id, target.track.reason)
        if len(self) > 1:
            self._separate(frame, seniors)

    def _separate(self, frame: StampedFrame, seniors: set[Target]) -> None:
        """Where two tracks are on one object, the one that held its target before keeps it.

        If both did, the more confident one does.
        """
        kept: list[Box] = []
        claims = sorted(self, key=lambda t: (t not in seniors, -t.track.result.confidence))
        for target in claims:
            if box := target.seen_in(frame):
                if any(box.overlap(other) > ONE_OBJECT for other in kept):
                    target.concede(frame)
                else:
                    kept.append(box)

    def end(self, track_id: str, reason: str) -> None:
        target = self._targets.pop(track_id)
        if target is self.selected:
            self.selected = None
        track = dataclasses.replace(target.track, ended=True, reason=reason)
        self._ended.append((self._history.newest.time, track))


def _neighbours(target: Target, held: dict[Target, Box | None]) -> list[Box]:
    """The other targets' boxes: those nearby, or all while it is being searched for."""
    own = held[target]
    others = (box for each, box in held.items() if box and each is not target)
    return [box for box in others if own is None or own.sides_to(box) < _NEIGHBOURHOOD]
