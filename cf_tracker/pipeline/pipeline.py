"""The object that the node and offline replay drive. It reads no clock, so runs repeat exactly."""

from __future__ import annotations

import dataclasses
import logging
from collections import deque
from collections.abc import Callable, Sequence

from cf_tracker.box import Box, checked_box
from cf_tracker.imaging.frames import checked_frame
from cf_tracker.numeric.arrays import Frame
from cf_tracker.pipeline.configuration import Configuration
from cf_tracker.pipeline.detections import Detection, DetectionInbox, candidates
from cf_tracker.pipeline.history import NANOSECONDS, FrameHistory, StampedFrame
from cf_tracker.pipeline.target import Target, Track

ENDED_SHOWN_FOR = 1.0
"""Seconds of image time for which an ended track is still listed."""

MAX_ENDED = 8

_LOG = logging.getLogger(__name__)


class Pipeline:
    """Makes every tracking decision. Stamps are nanoseconds, and zero means unstamped.

    A call that is refused raises a ValueError with the reason and changes nothing.
    """

    def __init__(
        self,
        configuration: Configuration,
        *,
        image_topic: str = "image",
        id_prefix: str = "",
        warn: Callable[[str], object] = _LOG.warning,
    ) -> None:
        """Loads the tracker's kernels. `warn` hears of detections that could not be used."""
        configuration.create_tracker()
        self._configuration = configuration
        self._settings = settings = configuration.pipeline
        self._image_topic = image_topic
        self._id_prefix = id_prefix
        self._history = FrameHistory(
            settings.history_seconds, settings.history_megabytes << 20, settings.stamp_tolerance
        )
        self._inbox = DetectionInbox(self._history, warn)
        self._targets: dict[str, Target] = {}
        self._ended: deque[tuple[float, Track]] = deque(maxlen=MAX_ENDED)
        self._selected_id = ""
        self._started = 0
        self._stopped = False

    @property
    def tracks(self) -> list[Track]:
        """Running tracks, then those that ended recently."""
        running = [target.track for target in self._targets.values()]
        return running + [track for _, track in self._ended]

    @property
    def selected_id(self) -> str:
        """The track last asked for, while it runs; otherwise empty."""
        return self._selected_id if self._selected_id in self._targets else ""

    def is_early(self, stamp: int) -> bool:
        """Whether the frame with `stamp` has yet to arrive."""
        return self._history.is_early(stamp)

    def add_frame(self, image: Frame, stamp: int, arrival: float = 0.0) -> None:
        """Advance every track. `image` is kept, so the caller must not write to it afterwards.

        `arrival`, in seconds on any steady clock, stands in for a zero stamp.
        """
        frame = StampedFrame(checked_frame(image), stamp, stamp / NANOSECONDS if stamp else arrival)
        resized = bool(self._history) and frame.size != self._history.newest.size
        self._history.add(frame)
        if resized:
            self._end_all("the image size changed to {}x{}".format(*frame.size))
        while self._ended and abs(frame.time - self._ended[0][0]) > ENDED_SHOWN_FOR:
            self._ended.popleft()

        fresh = self._inbox.release()
        detections = self._inbox.made_on(frame)
        for target in list(self._targets.values()):
            hints = candidates(detections, frame, self._settings, target.track.class_id)
            self._update(target, frame, [hint.box for hint in hints])
        if fresh:
            self._start_automatically()

    def add_detections(self, detections: Sequence[Detection], stamp: int) -> None:
        """Take one detector message. It may come before or after its frame."""
        if self._inbox.add(detections, stamp):
            self._start_automatically()

    def start(self, box: Box, stamp: int = 0, class_id: str = "") -> str:
        """Follow `box` from the frame with `stamp` (zero: the newest), and return the new id."""
        self._require_image()
        frame = self._history.find(stamp)
        return self._start(frame, Detection(checked_box(tuple(box), *frame.size), class_id))

    def start_on_detection(self) -> str:
        """Follow the best detection of the detector's latest message, and return the new id."""
        self._require_image()
        frame, detections = self._inbox.latest()
        best = next(candidates(detections, frame, self._settings), None)
        if best is None:
            raise ValueError(
                f"none of the {len(detections)} current detections has a usable box and passes "
                f"detection_min_score {self._settings.detection_min_score:g} and "
                f"detection_classes {list(self._settings.detection_classes)}"
            )
        return self._start(frame, best)

    def stop(self, track_id: str = "") -> list[str]:
        """End one track or all, and return their ids. None starts until the next request."""
        if track_id and track_id not in self._targets:
            running = ", ".join(self._targets) or "none"
            raise ValueError(f"no running track has the id {track_id!r}; running: {running}")
        ids = [track_id] if track_id else list(self._targets)
        for each in ids:
            self._end(each, "stopped on request")
        self._stopped = True
        return ids

    def _require_image(self) -> None:
        if not self._history:
            raise ValueError(f"no usable image has arrived on {self._image_topic}")

    def _start_automatically(self) -> None:
        mode = self._settings.auto_start
        allowed = mode == "always" or (mode == "once" and not self._started)
        if allowed and not self._stopped and not self._targets:
            frame, detections = self._inbox.latest()
            best = next(candidates(detections, frame, self._settings), None)
            if best is not None:
                self._start(frame, best)

    def _start(self, frame: StampedFrame, start: Detection) -> str:
        track_id = f"{self._id_prefix}{self._started + 1}"
        target = Target(track_id, self._configuration.create_tracker(), frame, start)
        self._end_all(f"replaced by {track_id}")
        self._targets[track_id] = target
        self._selected_id = track_id
        self._started += 1
        self._stopped = False
        for later in self._history.after(frame):
            if track_id in self._targets:
                self._update(target, later)
        return track_id

    def _update(self, target: Target, frame: StampedFrame, hints: Sequence[Box] = ()) -> None:
        target.update(frame, hints)
        if target.track.result.given_up:
            self._end(target.track.id, "given up: unseen for longer than give_up_after")

    def _end_all(self, reason: str) -> None:
        for track_id in list(self._targets):
            self._end(track_id, reason)

    def _end(self, track_id: str, reason: str) -> None:
        track = dataclasses.replace(self._targets.pop(track_id).track, ended=True, reason=reason)
        self._ended.append((self._history.newest.time, track))
