"""One target: its tracker, its identity and what is reported about it."""

from __future__ import annotations

import dataclasses
import math
from collections import OrderedDict, deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from cf_tracker import Box, Result, State
from cf_tracker.pipeline.detections import Detection
from cf_tracker.pipeline.history import MAX_FRAMES, StampedFrame
from cf_tracker.pipeline.repeats import FROZEN_AFTER, Novelty

if TYPE_CHECKING:
    from cf_tracker import Tracker

REPEATED = "the picture is the same as before"
FROZEN = "the camera is frozen: it sends the same picture again and again"

_AT_REST = 0.1
"""Box sides a second."""
_FITS = 0.7
"""Overlap with a detection that shows a guessed box to have closed in on its object."""


@dataclass(frozen=True)
class Track:
    """What is known of a target after the newest frame."""

    id: str
    class_id: str
    result: Result
    last_seen: int
    """Stamp of the last frame in which the state was `tracking`, in nanoseconds."""
    reason: str = ""
    """Why the box is not a new measurement: the target is not `visible`, or the picture is old."""
    ended: bool = False
    guessed: bool = False
    """The box began as a guess, and has yet to be seen to fit its object."""

    @property
    def visible(self) -> bool:
        """Whether the box was measured in the newest frame and may be acted on."""
        return not self.ended and self.result.state is State.TRACKING

    def unseen(self, state: State, reason: str) -> Track:
        """This track as it is reported while its box is out of date."""
        result = dataclasses.replace(self.result, state=state, confidence=0.0)
        return dataclasses.replace(self, result=result, reason=reason)


class Target:
    def __init__(
        self, track_id: str, tracker: Tracker, frame: StampedFrame, start: Detection
    ) -> None:
        self.backlog: deque[StampedFrame] = deque()
        """Frames that the tracker has yet to see, oldest first."""
        self.hint: tuple[StampedFrame, Box] | None = None
        """Where its motion in the world puts it in a frame, for the search."""
        self._tracker = tracker
        self._trail: OrderedDict[float, Box] = OrderedDict()
        self._offered: tuple[StampedFrame, Sequence[Detection]] | None = None
        result = tracker.init(frame.image, start.box, stamp=frame.time, guessed=start.guessed)
        self._track = Track(track_id, start.class_id, result, frame.stamp, guessed=start.guessed)
        self._moved_at = math.inf
        """The time of the last new picture, unless the scene may simply be at rest since."""
        self._speed = 0.0
        """Of the box in that picture, in box sides a second."""
        self._record(frame, result)

    @property
    def track(self) -> Track:
        if self.backlog:
            return self._track.unseen(State.COASTING, "catching up from an earlier frame")
        return self._track

    def seen_in(self, frame: StampedFrame) -> Box | None:
        """The box in `frame`, if it was measured there."""
        return self._trail.get(frame.time)

    def offer(self, frame: StampedFrame, detections: Sequence[Detection]) -> None:
        """Detections made on `frame`, for the next update on that frame or a later one."""
        self._offered = frame, detections

    def expected_in(self, frame: StampedFrame) -> Box | None:
        """Where the target is in `frame`, or should be if it was seen in the one before."""
        result = self._track.result
        if not self._track.visible or len(self.backlog) > 1 or self._size != frame.size:
            return None
        return result.box.moved(*(speed * (frame.time - self._time) for speed in result.velocity))

    def advance(self, steps: int, others: Sequence[Box] = ()) -> None:
        """Work through at most `steps` frames of the backlog. `others` are in the newest one."""
        for _ in range(min(steps, len(self.backlog))):
            frame = self.backlog.popleft()
            if self._is_frozen(frame):
                self._miss(frame)
            else:
                self._update(frame, () if self.backlog else others)

    def _is_frozen(self, frame: StampedFrame) -> bool:
        if frame.novelty is Novelty.NEW:
            self._moved_at = frame.time
        elif frame.novelty is Novelty.STILL and self._speed < _AT_REST and self._track.visible:
            self._moved_at = math.inf
        return frame.time - self._moved_at > FROZEN_AFTER

    def _miss(self, frame: StampedFrame) -> None:
        """The tracker is shown nothing, so that the next new picture comes after a gap."""
        track = self._track.unseen(State.LOST, FROZEN)
        expired = frame.time - self._seen_at > self._tracker.settings.give_up_after
        self._track = dataclasses.replace(
            track, result=dataclasses.replace(track.result, given_up=expired)
        )

    def _update(self, frame: StampedFrame, others: Sequence[Box]) -> None:
        source, detections = None, []
        if self._offered and self._offered[0].time <= frame.time:
            source, detections, self._offered = self._offered[0], list(self._offered[1]), None
        result = self._tracker.update(
            frame.image,
            frame.time,
            [(*each.box, min(each.score, 1.0)) for each in detections],
            frame.turn,
            detected_in=(source.image, source.time) if source else None,
            others=others,
            expected=self.hint[1] if self.hint and self.hint[0] is frame else None,
        )
        self._record(frame, result)
        if frame.novelty is Novelty.NEW:
            self._speed = math.hypot(*result.velocity) / result.box.side
        box = self.seen_in(source) if source and self._track.guessed else None
        if box and any(box.overlap(each.box) > _FITS for each in detections):
            self._track = dataclasses.replace(self._track, guessed=False)

    def concede(self, frame: StampedFrame) -> None:
        """The box in the newest frame is another target's."""
        self._trail.pop(frame.time)
        result = self._tracker.concede()
        self._track = dataclasses.replace(
            self._track, result=result, last_seen=self._seen_before, reason=result.reason
        )

    def _record(self, frame: StampedFrame, result: Result) -> None:
        old, seen = self._track, result.state is State.TRACKING
        self._seen_before = old.last_seen
        last_seen = frame.stamp if seen else old.last_seen
        reason = result.reason or ("" if frame.novelty is Novelty.NEW else REPEATED)
        self._track = Track(old.id, old.class_id, result, last_seen, reason, guessed=old.guessed)
        self._time, self._size = frame.time, frame.size
        if seen:
            self._seen_at = frame.time
            self._trail[frame.time] = result.box
            if len(self._trail) > MAX_FRAMES:
                self._trail.popitem(last=False)
