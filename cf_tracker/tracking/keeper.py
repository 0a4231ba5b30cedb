"""Cleans a track's frames, and begins the track anew when what it has learned is not the target.

That happens when the first box held an overlay or much scenery, and when the whole picture changes
beyond correction.
"""

from __future__ import annotations

import dataclasses
from collections import deque
from collections.abc import Callable, Iterator

from cf_tracker.box import Box
from cf_tracker.decision import Phase
from cf_tracker.numeric.arrays import Frame
from cf_tracker.result import Result, State
from cf_tracker.tracking.exposure import Exposure
from cf_tracker.tracking.framing import Framing
from cf_tracker.tracking.models import Ledger
from cf_tracker.tracking.observation import Observation
from cf_tracker.tracking.overlay import Overlay, pixels_of
from cf_tracker.tracking.track import Track

_CONTEXT = 3.0
"""Times the first box's size: the part of the first frame that is kept."""
_LARGEST = 240
"""Pixels. A thin mark matters little in a box with a longer side, so nothing is kept for one."""
_VIEWS = 4
"""Of that part, that are kept besides the first."""
_LONGEST_STEP = 0.4
"""Seconds that a step between two views counts as. The views left out showed little change."""
_UNBROKEN = Phase.HELD, Phase.CROSSING, Phase.DOUBTED


class _Opening:
    """The pixels around the first box at a few times, so that a new track can go through them."""

    def __init__(self, frame: Frame, box: Box) -> None:
        self.box, self._part = box, pixels_of(box.scaled(_CONTEXT, _CONTEXT))
        self._first = 0.0, frame[self._part].copy()
        self._later: deque[tuple[float, Frame]] = deque(maxlen=_VIEWS)

    def keep(self, frame: Frame, time: float) -> None:
        self._later.append((time, frame[self._part].copy()))

    def replayed(self, frame: Frame) -> Iterator[tuple[float, Frame]]:
        """Each time, with `frame` standing in for what lay further out."""
        for time, pixels in (self._first, *self._later):
            whole = frame.copy()
            whole[self._part] = pixels
            yield time, whole


class Keeper:
    def __init__(
        self, frame: Frame, box: Box, begin: Callable[[Frame, Box], Track], guessed: bool
    ) -> None:
        self._new_track, self._ledger = begin, Ledger()
        self._overlay, self._box, self._age = Overlay(frame, box, eager=True), box, 0.0
        self._opening = _Opening(frame, box) if max(box[2:]) <= _LARGEST else None
        """Kept while an overlay may yet be found where the first box was."""
        self._framing: Framing | None = Framing(frame, box, guessed)
        self._seen = True
        self._begin(frame, box)

    def step(self, observation: Observation) -> Result:
        observation = self._without_overlay(observation)
        frame, elapsed, _, _, others, interrupted, _ = observation
        corrected = self._exposure.corrected(observation, self._seen)
        changed = self._exposure.changed and not interrupted
        if changed and (box := self._track.transformed_box(corrected)):
            self._begin(frame, box)
            corrected = Observation(frame, elapsed, others=others)
        result = self._framed(self._track.step(corrected), corrected, frame)
        self._box, self._seen = result.box, result.state is State.TRACKING
        return result

    def concede(self) -> Result:
        return self._track.concede()

    def _begin(self, frame: Frame, box: Box) -> None:
        self._track, self._exposure = self._new_track(frame, box), Exposure(frame)

    def _without_overlay(self, observation: Observation) -> Observation:
        frame, elapsed, detections, *_ = observation
        if not self._overlay.concerns(frame, self._box):
            self._overlay, self._opening = Overlay(frame, self._box, eager=False), None
        overlay, self._age = self._overlay, self._age + elapsed
        looked = overlay.look(frame, elapsed)
        if not overlay.is_found:
            if looked and self._opening:
                self._opening.keep(frame, self._age)
            return observation
        opening, self._opening = self._opening, None
        if opening and not self._track.is_detected:
            observation = observation._replace(elapsed=self._repeat(opening, frame))
        clean = overlay.removed(frame)
        if detections:
            source = clean if detections.frame is frame else overlay.removed(detections.frame)
            detections = detections._replace(frame=source)
        return observation._replace(frame=clean, detections=detections)

    def _repeat(self, opening: _Opening, frame: Frame) -> float:
        """Track again from the start, without the overlay. Gives the seconds left up to now."""
        views = ((time, self._overlay.removed(view)) for time, view in opening.replayed(frame))
        last, first = next(views)
        self._begin(first, opening.box)
        for time, view in views:
            self._track.step(Observation(view, min(time - last, _LONGEST_STEP)))
            last = time
        return self._age - last

    def _framed(self, result: Result, seen: Observation, frame: Frame) -> Result:
        """With a better box, if the one that is followed proves not to fit the object."""
        framing, decision = self._framing, result.decision
        if framing is None or decision is None:
            return result
        if framing.is_over or self._track.is_detected or decision.phase not in _UNBROKEN:
            self._framing = None
            return result
        box = framing.corrected(seen.frame, result.box, seen.elapsed, self._ledger)
        decision = decision._replace(ratings=[*decision.ratings, *self._ledger.take()])
        if box:
            box = box.kept_in(frame.shape[1], frame.shape[0])
            self._begin(frame, box)
            self._framing, self._opening = Framing(frame, box, guessed=False), None
        return dataclasses.replace(result, box=box or result.box, decision=decision)
