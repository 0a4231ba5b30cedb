"""The running targets: their ids, which one is selected, and how they share each frame's work."""

from __future__ import annotations

import dataclasses
from collections import deque
from collections.abc import Iterator
from typing import TYPE_CHECKING

from cf_tracker import State
from cf_tracker.pipeline.configuration import MAX_TARGETS
from cf_tracker.pipeline.detections import Detection
from cf_tracker.pipeline.history import MAX_FRAMES, FrameHistory, StampedFrame
from cf_tracker.pipeline.target import Target, Track

if TYPE_CHECKING:
    from cf_tracker import Tracker

ENDED_SHOWN_FOR = 1.0
"""Seconds of image time for which an ended track is still listed."""

CATCH_UP = 4
"""Old frames that late starters share in each new frame; each gets at least one."""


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

    def start(self, tracker: Tracker, frame: StampedFrame, start: Detection, room: int) -> Target:
        """Add a target, in place of another if there are `room` already."""
        track_id = f"{self._id_prefix}{self._started + 1}"
        target = Target(track_id, tracker, frame, start)
        self._started += 1
        if len(self) >= room:
            leaving = min(self, key=lambda each: each.track.result.state is not State.LOST)
            self.end(leaving.track.id, f"replaced by {track_id}")
        self._targets[track_id] = target
        target.backlog.extend(self._history.after(frame))
        if len(self) == 1:
            # Nobody is kept waiting.
            target.advance(MAX_FRAMES)
        return target

    def advance(self, frame: StampedFrame) -> None:
        while self._ended and frame.time - self._ended[0][0] > ENDED_SHOWN_FOR:
            self._ended.popleft()
        behind = sum(bool(target.backlog) for target in self)
        steps = 1 + max(CATCH_UP // max(behind, 1), 1)
        for target in self:
            target.backlog.append(frame)
            target.advance(steps)
            if target.track.result.given_up:
                self.end(target.track.id, "given up: unseen for longer than give_up_after")

    def end(self, track_id: str, reason: str) -> None:
        target = self._targets.pop(track_id)
        if target is self.selected:
            self.selected = None
        track = dataclasses.replace(target.track, ended=True, reason=reason)
        self._ended.append((self._history.newest.time, track))
