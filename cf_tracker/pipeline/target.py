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

if TYPE_CHECKING:
    from cf_tracker import Tracker

MAX_HINTS = 64

_REASONS = {
    State.TRACKING: "",
    State.COASTING: "not seen in this frame",
    State.LOST: "not seen for a while; searching",
}


@dataclass(frozen=True)
class Track:
    """What is known of a target after the newest frame."""

    id: str
    class_id: str
    result: Result
    last_seen: int
    """Stamp of the last frame in which the state was `tracking`, in nanoseconds."""
    reason: str = ""
    """Why the target is not `visible`."""
    ended: bool = False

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
        self._tracker = tracker
        self._trail: OrderedDict[float, Box] = OrderedDict()
        self._offered: tuple[StampedFrame, Sequence[Box]] | None = None
        result = tracker.init(frame.image, start.box, stamp=frame.time)
        self._track = Track(track_id, start.class_id, result, frame.stamp)
        self._record(frame, result)

    @property
    def track(self) -> Track:
        if self.backlog:
            return self._track.unseen(State.COASTING, "catching up from an earlier frame")
        return self._track

    def seen_in(self, frame: StampedFrame) -> Box | None:
        """The box in `frame`, if it was measured there."""
        return self._trail.get(frame.time)

    def offer(self, frame: StampedFrame, boxes: Sequence[Box]) -> None:
        """Detections made on `frame`, which the next update on the newest frame uses, once."""
        self._offered = frame, boxes

    def advance(self, steps: int) -> None:
        """Work through at most `steps` frames of the backlog."""
        for _ in range(min(steps, len(self.backlog))):
            frame = self.backlog.popleft()
            hints = [] if self.backlog else self._take_hints(frame)
            self._record(frame, self._tracker.update(frame.image, frame.time, hints))

    def _record(self, frame: StampedFrame, result: Result) -> None:
        old, seen = self._track, result.state is State.TRACKING
        last_seen = frame.stamp if seen else old.last_seen
        self._track = Track(old.id, old.class_id, result, last_seen, _REASONS[result.state])
        self._time, self._size = frame.time, frame.size
        if seen:
            self._trail[frame.time] = result.box
            if len(self._trail) > MAX_FRAMES:
                self._trail.popitem(last=False)

    def _take_hints(self, frame: StampedFrame) -> list[Box]:
        """The offered boxes, moved as the target has moved between their frame and `frame`."""
        offered, self._offered = self._offered, None
        if offered is None or not offered[0].size == self._size == frame.size:
            return []
        source, boxes = offered
        if not self._track.visible:
            return list(boxes[:MAX_HINTS])
        result, then = self._track.result, self.seen_in(source)
        elapsed = frame.time - self._time
        x, y = result.box.moved(*(speed * elapsed for speed in result.velocity)).centre
        if then is not None:
            boxes = [box.moved(x - then.centre[0], y - then.centre[1]) for box in boxes]
        return sorted(boxes, key=lambda box: math.dist(box.centre, (x, y)))[:MAX_HINTS]
