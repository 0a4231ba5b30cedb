"""One target: its tracker, its identity and what is reported about it."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass

from cf_tracker import Box, Result, State, Tracker
from cf_tracker.pipeline.detections import Detection
from cf_tracker.pipeline.history import StampedFrame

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


class Target:
    def __init__(
        self, track_id: str, tracker: Tracker, frame: StampedFrame, start: Detection
    ) -> None:
        self._tracker = tracker
        result = tracker.init(frame.image, start.box, stamp=frame.time)
        self.track = Track(track_id, start.class_id, result, frame.stamp, _REASONS[result.state])

    def update(self, frame: StampedFrame, hints: Sequence[Box] = ()) -> None:
        result = self._tracker.update(frame.image, stamp=frame.time, detections=hints)
        self.track = dataclasses.replace(
            self.track,
            result=result,
            last_seen=frame.stamp if result.state is State.TRACKING else self.track.last_seen,
            reason=_REASONS[result.state],
        )
