"""Which targets are started, and which one is followed."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from cf_tracker.box import ONE_OBJECT, Box, checked_box
from cf_tracker.pipeline.configuration import Configuration
from cf_tracker.pipeline.detections import Detection, DetectionInbox, candidates, in_pixels
from cf_tracker.pipeline.history import FrameHistory, StampedFrame
from cf_tracker.pipeline.roster import Roster
from cf_tracker.pipeline.target import Target

_COVERED = 0.5
"""Share of the smaller box that a detection and a target have in common if they are one thing."""


class Selector:
    def __init__(
        self,
        configuration: Configuration,
        history: FrameHistory,
        inbox: DetectionInbox,
        roster: Roster,
    ) -> None:
        self.configuration = configuration
        self._history, self._inbox, self._roster = history, inbox, roster
        self._chosen = False
        self._stopped = False

    def start(self, frame: StampedFrame, start: Detection) -> str:
        """Select the target in `start.box`, and return its id."""
        box = checked_box(tuple(start.box), *frame.size)
        target = self._running(frame, lambda seen: seen.overlap(box) > ONE_OBJECT)
        return self._select(target or self._add(frame, replace(start, box=box)))

    def start_on_detection(self) -> str:
        settings = self.configuration.pipeline
        frame, detections = self._latest()
        best = next(candidates(detections, frame, settings), None)
        if best is None:
            raise ValueError(
                f"none of the {len(detections)} current detections has a usable box and passes "
                f"detection_min_score {settings.detection_min_score:g} and "
                f"detection_classes {list(settings.detection_classes)}"
            )
        return self.start(frame, best)

    def click(self, x: float, y: float) -> str:
        def is_under(box: Box) -> bool:
            return box.x <= x <= box.x + box.w and box.y <= y <= box.y + box.h

        settings, newest = self.configuration.pipeline, self._history.newest
        if not is_under(Box(0, 0, *newest.size)):
            raise ValueError("({:g}, {:g}) is outside the {}x{} image".format(x, y, *newest.size))
        if target := self._running(newest, is_under):
            return self._select(target)
        with contextlib.suppress(ValueError):
            frame, detections = self._latest()
            under = [each for each in candidates(detections, frame, settings) if is_under(each.box)]
            if under and frame.size == newest.size:
                return self.start(frame, min(under, key=lambda each: each.box.area))
        side = settings.click_size
        return self.start(newest, Detection(Box.from_centre(x, y, side, side), guessed=True))

    def hold_back(self) -> None:
        """Let no detection start a track until a request has succeeded."""
        self._stopped = True

    def offer_detections(self, targets: Iterable[Target] | None = None) -> None:
        """Hand the latest detections of its class to each target; by default, all running ones."""
        frame, detections = self._latest()
        by_class: dict[str, list[Detection]] = {}
        for target in targets or self._roster:
            kind = target.track.class_id
            if kind not in by_class:
                passing = candidates(detections, frame, self.configuration.pipeline, kind)
                by_class[kind] = list(passing)
            target.offer(frame, by_class[kind])

    def start_automatically(self) -> None:
        """On the latest detections, as `auto_start` allows. Only the first ever is selected."""
        if not self._may_start():
            return
        frame, detections = self._latest()
        taken = [target.seen_in(frame) or target.track.result.box for target in self._roster]
        for each in candidates(detections, frame, self.configuration.pipeline):
            if not any(_is_one_thing(each.box, box) for box in taken):
                taken.append(each.box)
                target = self._add(frame, each)
                if not self._chosen:
                    self._select(target)
                if not self._may_start():
                    break

    def _may_start(self) -> bool:
        settings = self.configuration.pipeline
        mode = settings.auto_start
        allowed = mode == "always" or (mode == "once" and not self._chosen)
        return allowed and not self._stopped and len(self._roster) < settings.max_targets

    def _latest(self) -> tuple[StampedFrame, Sequence[Detection]]:
        frame, detections = self._inbox.latest()
        return frame, in_pixels(detections, frame, self.configuration.pipeline)

    def _running(self, frame: StampedFrame, fits: Callable[[Box], bool]) -> Target | None:
        """The smallest target whose box in `frame` fits. A lone target is always started afresh."""
        if self.configuration.pipeline.max_targets == 1:
            return None
        seen = [(box, each) for each in self._roster if (box := each.seen_in(frame)) and fits(box)]
        return min(seen, key=lambda pair: pair[0].area)[1] if seen else None

    def _add(self, frame: StampedFrame, start: Detection) -> Target:
        tracker, room = self.configuration.create_tracker(), self.configuration.pipeline.max_targets
        return self._roster.start(tracker, frame, start, room, self._inform)

    def _inform(self, target: Target) -> None:
        """What was detected beside a new target is known from the start not to be it."""
        with contextlib.suppress(ValueError):
            self.offer_detections([target])

    def _select(self, target: Target) -> str:
        self._roster.selected = target
        self._chosen, self._stopped = True, False
        return target.track.id


def _is_one_thing(first: Box, second: Box) -> bool:
    return first.intersection(second).area > _COVERED * min(first.area, second.area)
