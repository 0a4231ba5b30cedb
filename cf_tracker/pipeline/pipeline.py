"""The object that the node and offline replay drive. It reads no clock, so runs repeat exactly."""

from __future__ import annotations

import logging
from collections.abc import Callable, Sequence
from typing import Any

from numpy.typing import NDArray

from cf_tracker.box import Box
from cf_tracker.geometry.camera import Vector
from cf_tracker.geometry.geometry import Geometry, Position
from cf_tracker.geometry.navigation import Navigation
from cf_tracker.geometry.world import CameraView, Located
from cf_tracker.imaging.contrast import Contrast
from cf_tracker.imaging.frames import checked_pixels
from cf_tracker.pipeline.configuration import Configuration
from cf_tracker.pipeline.detections import Detection, DetectionInbox
from cf_tracker.pipeline.history import FrameHistory, StampedFrame
from cf_tracker.pipeline.repeats import Novelty, Repeats
from cf_tracker.pipeline.roster import Roster
from cf_tracker.pipeline.selection import Selector
from cf_tracker.pipeline.target import Track
from cf_tracker.pipeline.timeline import Step, Timeline

FRAME_PATIENCE = 1.0
"""Seconds for which a request waits for its frame; a small request overtakes a large image."""

_STUCK = 0.25
"""Seconds of repeated pictures after which an unseen target is no longer predicted."""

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
        """Loads the tracker's kernels. `warn` hears of input that turned out to be unusable."""
        configuration.create_tracker()
        self._image_topic, self._warn = image_topic, warn
        self._timeline = Timeline()
        self._history = FrameHistory(*_history_limits(configuration))
        self._roster = Roster(self._history, id_prefix)
        self._geometry = Geometry(configuration.pipeline, image_topic)
        self._begin(configuration)

    def _begin(self, configuration: Configuration) -> None:
        self._history.clear()
        self._contrast, self._repeats = Contrast(), Repeats()
        self._inbox = DetectionInbox(self._history, self._warn)
        self._selector = Selector(configuration, self._history, self._inbox, self._roster)
        self._held: tuple[Box, int, str, float] | None = None

    @property
    def configuration(self) -> Configuration:
        return self._selector.configuration

    @property
    def tracks(self) -> list[Track]:
        """Running tracks, then those that ended recently."""
        return self._roster.tracks

    @property
    def selected_id(self) -> str:
        """The track last asked for, while it runs; otherwise empty."""
        return self._roster.selected.track.id if self._roster.selected else ""

    @property
    def newest(self) -> StampedFrame | None:
        return self._history.newest if self._history else None

    @property
    def problems(self) -> dict[str, str]:
        """Why `camera_info`, `depth`, `odom` or `tf`, by those names, does not fit the images."""
        stamp = self._history.newest.stamp if self._history else 0
        return self._geometry.problems | self.navigation.problems(stamp)

    @property
    def navigation(self) -> Navigation:
        """Takes odometry, transforms, the camera's frame and the follower's mount."""
        return self._geometry.navigation

    @property
    def repeated_for(self) -> float:
        """Seconds for which the camera has sent no new picture, but only old ones again."""
        return self._repeats.seconds

    def bearing(self) -> Vector | None:
        """The unit ray to the selected target in the newest frame, while it is `tracking`."""
        return self._observed().bearing()

    def take_position(self) -> Position | None:
        """The selected target's position, once for a frame. Ask after each frame and depth."""
        return self._observed().take_position()

    def take_target(self) -> Located | None:
        """The selected target in the fixed frame, once for a frame. Ask after `take_position`."""
        return self._observed().world.take()

    def camera_view(self) -> CameraView | None:
        return self._geometry.world.view()

    def is_early(self, stamp: int) -> bool:
        """Whether the frame with `stamp` has yet to arrive."""
        return self._history.is_early(stamp)

    def reconfigure(self, configuration: Configuration) -> None:
        running, room = len(self._roster), configuration.pipeline.max_targets
        if running and configuration.tracker != self.configuration.tracker:
            raise ValueError("the tracker's settings cannot change under a track; stop it first")
        if running > room:
            raise ValueError(f"{running} tracks are running; stop some before allowing {room}")
        new, old = configuration.pipeline, self.configuration.pipeline
        if self._history and new.initial_box != old.initial_box and not new.restart_on_time_jump:
            raise ValueError("initial_box is for the first frame, which has passed")
        if configuration.tracker != self.configuration.tracker:
            configuration.rehearse()  # refuses a folder without the weights
        self._selector.configuration = configuration
        self.navigation.settings = configuration.pipeline
        self._history.set_limits(*_history_limits(configuration))

    def add_frame(self, image: NDArray[Any], stamp: int, arrival: float | None = None) -> bool:
        """Advance every track, and return False if a newer frame has overtaken this one.

        `image` is kept, so the caller must not write to it afterwards. `arrival`, in seconds on
        any steady clock, tells a gap from a step of the camera's clock, and stands in for a zero
        stamp. Deep pixels are mapped to eight bits.
        """
        image = checked_pixels(image)
        step = self._timeline.advance(stamp, arrival)
        if step is Step.OVERTAKEN:
            return False
        if step is Step.JUMPED_BACK and self.configuration.pipeline.restart_on_time_jump:
            for track_id in self._roster.ids:
                self._roster.end(track_id, "time jumped back")
            self._begin(self.configuration)
        elif step is not Step.ONWARD:
            self._inbox.expire()
        followed = [target.track.result for target in self._roster]
        time, first = self._timeline.time, not self._history
        novelty = self._repeats.novelty(image, time)
        image = self._contrast.to_bytes(image, time, followed)
        size = image.shape[1], image.shape[0]
        turn = self._geometry.advance(stamp, time, size, novelty is Novelty.NEW)
        frame = StampedFrame(image, stamp, time, novelty, turn)
        self._history.add(frame)
        self._steer_search(frame)
        fresh = self._inbox.release()
        if fresh:
            self._selector.offer_detections()
        self._roster.advance(frame)
        self._start_waiting(frame, first)
        if fresh and self._held is None:
            self._selector.start_automatically()
        return True

    def add_detections(self, detections: Sequence[Detection], stamp: int) -> None:
        """Take one detector message. It may come before or after its frame."""
        if self._inbox.add(detections, stamp):
            self._selector.offer_detections()
            if self._held is None:
                self._selector.start_automatically()

    def add_camera_info(self, info: Any) -> None:
        """Take the fields of a `sensor_msgs/CameraInfo`. The latest valid one for a size holds."""
        self._geometry.add_camera_info(info)

    def add_depth(self, depth: NDArray[Any], stamp: int) -> None:
        """Take an aligned image from `decode_depth`. It may come before or after its frame."""
        self._geometry.add_depth(depth, stamp, self.newest)

    def start(self, box: Box, stamp: int = 0, class_id: str = "") -> str:
        """Follow `box` from the frame with `stamp` (zero: the newest), and return its id."""
        start = Detection(box, class_id)
        return self._request(lambda: self._selector.start(self._history.find(stamp), start))

    def start_on_detection(self) -> str:
        """Follow the best detection of the detector's latest message, and return its id."""
        return self._request(self._selector.start_on_detection)

    def click(self, x: float, y: float) -> str:
        """Follow the detection under a point, or else a box around it, and return its id."""
        return self._request(lambda: self._selector.click(x, y))

    def select(self, box: Box, stamp: int = 0, class_id: str = "") -> None:
        """As `start`, but wait for a frame that has yet to arrive, until the next request."""
        if self.is_early(stamp):
            self._held = box, stamp, class_id, self._timeline.time + FRAME_PATIENCE
        else:
            self.start(box, stamp, class_id)

    def stop(self, track_id: str = "", reason: str = "stopped on request") -> list[str]:
        """End one track or all, and return their ids. None starts until the next request."""
        if track_id and track_id not in self._roster.ids:
            running = ", ".join(self._roster.ids) or "none"
            raise ValueError(f"no running track has the id {track_id!r}; running: {running}")
        ids = [track_id] if track_id else self._roster.ids
        for each in ids:
            self._roster.end(each, reason)
        self._selector.hold_back()
        self._held = None
        return ids

    def _request(self, start: Callable[[], str]) -> str:
        if not self._history:
            raise ValueError(f"no usable image has arrived on {self._image_topic}")
        track_id = start()
        self._held = None
        return track_id

    def _steer_search(self, frame: StampedFrame) -> None:
        if (target := self._roster.selected) and not target.track.visible:
            box = self._geometry.world.expected_box(target.track.id)
            target.hint = box and (frame, box)

    def _start_waiting(self, frame: StampedFrame, first: bool) -> None:
        initial = self.configuration.pipeline.initial_box
        if first and initial:
            self._start_or_warn("initial_box", Box(*initial), 0, "")
        if self._held is not None:
            box, stamp, class_id, deadline = self._held
            if not self.is_early(stamp) or frame.time > deadline:
                self._held = None
                self._start_or_warn("selection", box, stamp, class_id)

    def _start_or_warn(self, name: str, box: Box, stamp: int, class_id: str) -> None:
        try:
            self._selector.start(self._history.find(stamp), Detection(box, class_id))
        except ValueError as error:
            # Somebody in particular was asked for, so a detection must not stand in.
            self._selector.hold_back()
            self._warn(f"{name} ignored: {error}")

    def _observed(self) -> Geometry:
        if self._history:
            selected = self._roster.selected
            track, live = selected.track if selected else None, self.repeated_for < _STUCK
            self._geometry.observe(self._history.newest, track, live)
        return self._geometry


def _history_limits(configuration: Configuration) -> tuple[float, int, float]:
    settings = configuration.pipeline
    return settings.history_seconds, settings.history_megabytes << 20, settings.stamp_tolerance
