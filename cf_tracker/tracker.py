"""The tracker that users hold: checks their input, keeps time and owns the running track."""

from __future__ import annotations

import contextlib
import itertools
import math
import numbers
from collections.abc import Callable, Collection, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cf_tracker.box import MAX_DETECTIONS, Box, checked_box, finite_box, untrackable
from cf_tracker.imaging.frames import checked_frame
from cf_tracker.locators.interface import Locator
from cf_tracker.numeric.arrays import Frame
from cf_tracker.result import Result, State
from cf_tracker.stamps import is_gap
from cf_tracker.tracking.camera import CameraMotion
from cf_tracker.tracking.judge import Judge
from cf_tracker.tracking.keeper import Keeper
from cf_tracker.tracking.observation import Detections, Observation
from cf_tracker.tracking.settings import TrackSettings
from cf_tracker.tracking.track import Track

_ASSUMED_INTERVAL = 1 / 30
"""Seconds between frames without stamps."""
_SLOWEST_START = 1.0
"""Seconds between frames that are taken as usual until two have been stamped."""
_INTERVALS = 1e-4, 3600.0


class Tracker:
    """Follows one target. Get one from `create_tracker`; it keeps no reference to any frame."""

    def __init__(
        self,
        settings: TrackSettings,
        start: Callable[[Frame, Box], Locator],
        judge: type[Judge],
    ):
        self.settings = settings
        self._start, self._judge = start, judge
        self._track: Keeper | Track | None = None
        self._stamp: float | None = None
        self._interval: float | None = None

    def init(
        self,
        frame: Frame,
        box: Iterable[float],
        stamp: float | None = None,
        *,
        guessed: bool = False,
    ) -> Result:
        """Start on `box` (x, y, w, h), forgetting any earlier target. `stamp` is in seconds.

        A `guessed` box, such as one around a click, is more readily closed in on its object.
        """
        frame, stamp = checked_frame(frame), _checked_stamp(stamp)
        first = checked_box(box, frame.shape[1], frame.shape[0])
        recover = self.settings.recover
        self._track = (
            Keeper(frame, first, self._begin, guessed) if recover else self._begin(frame, first)
        )
        self._stamp, self._interval = stamp, None
        return Result(first, 1.0, State.TRACKING)

    def update(
        self,
        frame: Frame,
        stamp: float | None = None,
        detections: Iterable[Iterable[float]] = (),
        camera_motion: ArrayLike | None = None,
        *,
        detected_in: tuple[Frame, float] | None = None,
        others: Iterable[Iterable[float]] = (),
        expected: Iterable[float] | None = None,
    ) -> Result:
        """Find the target in the next frame.

        `detections` are (x, y, w, h) or (x, y, w, h, score). If they were made on an earlier frame,
        `detected_in` is that frame and its stamp. `camera_motion` is the 2x3 or 3x3 matrix that
        takes the last frame's pixels to this one's. `others` are the boxes of other tracks.
        `expected` is where to search, should the target be unseen; it may lie outside the frame.
        """
        track = self._running()
        frame, stamp = checked_frame(frame), _checked_stamp(stamp)
        detected = _checked_detections(detections, detected_in, frame, stamp)
        camera = None if camera_motion is None else _checked_camera(camera_motion)
        taken = _checked_boxes("others", others, frame)[0]
        hint = None if expected is None else _checked_hint(expected)
        # A missing or repeated stamp, or one that goes back, counts as the usual interval.
        usual = self._interval
        elapsed, interrupted = usual or _ASSUMED_INTERVAL, False
        if stamp is not None and self._stamp is not None and stamp > self._stamp:
            elapsed = min(max(stamp - self._stamp, _INTERVALS[0]), _INTERVALS[1])
            interrupted = is_gap(elapsed, usual or _SLOWEST_START)
            self._interval = min(elapsed, 2 * (usual or _SLOWEST_START))
        self._stamp = stamp
        return track.step(Observation(frame, elapsed, detected, camera, taken, interrupted, hint))

    def concede(self) -> Result:
        """Give up the last frame's box, because another track has the better claim to it."""
        return self._running().concede()

    def _begin(self, frame: Frame, box: Box) -> Track:
        return Track(frame, box, self._start, self.settings, self._judge)

    def _running(self) -> Keeper | Track:
        if self._track is None:
            raise RuntimeError("call init() before update()")
        return self._track


def _checked_detections(
    detections: Iterable[Iterable[float]],
    detected_in: tuple[Frame, float] | None,
    frame: Frame,
    stamp: float | None,
) -> Detections | None:
    """None if nothing shows that a detector ran."""
    if detected_in is None:
        boxes, scores = _checked_boxes("detections", detections, frame)
        return Detections(boxes, scores, frame, 0.0) if boxes else None
    if not isinstance(detected_in, (tuple, list)) or len(detected_in) != 2:
        raise ValueError("detected_in must be a frame and its stamp")
    source, then = checked_frame(detected_in[0]), _checked_stamp(detected_in[1])
    if stamp is None or then is None or then > stamp:
        raise ValueError(f"detected_in is stamped {then}, which is not at or before {stamp}")
    boxes, scores = _checked_boxes("detections", detections, source)
    same_size = source.shape[:2] == frame.shape[:2]
    return Detections(boxes, scores, source, stamp - then) if same_size else None


def _checked_boxes(
    name: str, items: Iterable[Iterable[float]], frame: Frame
) -> tuple[list[Box], list[float]]:
    """Those that can be tracked, with their scores. A detector's slivers are no error."""
    if isinstance(items, (tuple, list)) and not items:
        return [], []
    if not isinstance(items, Iterable):
        raise ValueError(f"{name} must be a list of boxes, not {items!r}")
    given = list(itertools.islice(items, MAX_DETECTIONS + 1))
    if len(given) > MAX_DETECTIONS:
        raise ValueError(f"more than {MAX_DETECTIONS} {name} in one frame")
    height, width = frame.shape[:2]
    boxes, scores = [], []
    for item in given:
        values: Any = item
        score = 1.0
        if isinstance(item, Collection) and not isinstance(item, (str, bytes)) and len(item) == 5:
            *values, score = item
            if not isinstance(score, numbers.Real) or not 0 <= float(score) <= 1:
                raise ValueError(f"the score of box {item!r} must be from 0 to 1")
        box = finite_box(values, width, height)
        if not untrackable(box, width, height):
            boxes.append(box)
            scores.append(float(score))
    return boxes, scores


def _checked_hint(given: Iterable[float]) -> Box:
    with contextlib.suppress(TypeError, ValueError):
        box = Box(*map(float, given))
        if math.isfinite(sum(box)):
            return box
    raise ValueError(f"expected must be four finite numbers, not {given!r}")


def _checked_camera(given: ArrayLike) -> CameraMotion:
    with contextlib.suppress(TypeError, ValueError):
        matrix = np.asarray(given, float)
        if matrix.shape == (2, 3):
            matrix = np.vstack([matrix, (0, 0, 1)])
        usable = matrix.shape == (3, 3) and (abs(matrix) < 1e9).all()
        if usable and (volume := np.linalg.det(matrix)):
            # Any multiple of a homography is the same motion.
            return CameraMotion(*(matrix / np.cbrt(volume)).ravel().tolist())
    raise ValueError(f"camera_motion must be a finite, invertible 2x3 or 3x3 matrix, not {given!r}")


def _checked_stamp(stamp: object) -> float | None:
    if stamp is None:
        return None
    if not isinstance(stamp, numbers.Real) or not math.isfinite(stamp):
        raise ValueError(f"stamp must be a finite number of seconds, not {stamp!r}")
    return float(stamp)
