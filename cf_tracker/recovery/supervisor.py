"""Decides, frame by frame, what to follow, what to learn and what to report.

One box at a time is *followed* by a live filter. It is reported only while the belief in it is
high; in doubt it is followed in silence, since a target that is changing fast would otherwise be
lost for good. A sudden change ends it. The judge's memory is kept apart from all this, and with
it a finder looks for something better to follow.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from cf_tracker.box import Box
from cf_tracker.numeric.arrays import Frame
from cf_tracker.recovery.alignment import Alignment
from cf_tracker.recovery.camera import CameraMotion
from cf_tracker.recovery.confidence import chance, log_odds_of
from cf_tracker.recovery.finder import Finder
from cf_tracker.recovery.judge import Judge, Verdict, trust_in
from cf_tracker.recovery.motion import Motion, Shift
from cf_tracker.result import Result, State
from cf_tracker.settings import Settings, setting
from cf_tracker.short_term.locator import FilterLocator

# Log-odds.
_DOUBT = 1.0
"""Below this, the finder runs."""
_BREAK = 1.0
"""A box less surely unbroken than this is dropped."""
_HOPELESS = -3.0
"""So is one believed less than this."""
_PROMISING = -1.0
"""A found box this likely is followed, to see how it behaves."""
_MARGIN = 1.0
"""By which a found box must beat the followed one."""
_NEUTRAL = 1.0
_PROVING_RATE = 3.0
"""A found box's belief moves by this many times its rating's excess over `_NEUTRAL` a second."""
_RESUME = 0.5

_MATCHING_OVERLAP = 0.3
_MAX_PACE = 6.0
"""Frames at 30 Hz that one frame may count as, in learning."""


@dataclass(frozen=True)
class SupervisorSettings(Settings):
    """When the target counts as lost, and what is done about it."""

    recover: bool = setting(
        False,
        "Let confidence steer: guard learning, coast, search, use detections, and learn by time "
        "rather than by frame.",
    )
    camera_motion: bool = setting(False, "Move the window with the background.")
    lose_below: float = setting(
        0.5, "Confidence under which `tracking` ends. More is safer.", within=(0.05, 0.99)
    )
    regain_above: float = setting(
        0.8, "Confidence that a found target needs. More is safer.", within=(0.05, 0.999)
    )
    coast_for: float = setting(
        0.5, "An unseen target is `coasting` this long, then `lost`.", unit="s", within=(0, 60)
    )
    give_up_after: float = setting(
        math.inf, "Stop searching for a target unseen this long.", unit="s", within=(0, math.inf)
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.regain_above < self.lose_below:
            raise ValueError(
                f"regain_above={self.regain_above} must be at least lose_below={self.lose_below}"
            )


class Supervisor:
    """One track, from its first frame on."""

    def __init__(
        self,
        frame: Frame,
        box: Box,
        start: Callable[[Frame, Box], FilterLocator],
        settings: SupervisorSettings,
    ) -> None:
        self._start, self._settings = start, settings
        self._lose, self._regain = map(log_odds_of, (settings.lose_below, settings.regain_above))
        locator = start(frame, box)
        self._judge = Judge(frame, box, locator)
        self._locator: FilterLocator | None = locator
        self._finder: Finder | None = None
        self._camera = CameraMotion(frame, box) if settings.camera_motion else None
        self._alignment = Alignment()
        self._followed = self._predicted = Motion(box)
        self._last_seen = box
        self._size = frame.shape[:2]
        self._belief = self._ceiling = math.inf
        """Log-odds; the ceiling is finite while a found box has yet to prove itself."""
        self._unseen = 0.0
        self._result = Result(box, 1.0, State.TRACKING)

    def step(self, frame: Frame, elapsed: float, detections: Sequence[Box]) -> Result:
        settings = self._settings
        if self._result.given_up and settings.recover:
            return self._result
        if frame.shape[:2] != self._size:
            self._rescale(frame)
        shift = self._camera.shift(frame, self._followed.box) if self._camera else (0.0, 0.0)
        predicted = self._predicted.coasted(shift, elapsed)
        self._predicted = predicted._replace(box=predicted.box.kept_in(*self._size[::-1]))

        verdict = self._follow(frame, shift, elapsed)
        guess = self._predicted.box
        if settings.recover and (self._belief < _DOUBT or self._ceiling < math.inf):
            verdict = self._find(frame, verdict, detections, shift, elapsed)
        else:
            self._finder = None
        seen = verdict is not None and self._belief > self._threshold()
        hidden = verdict is not None and self._judge.partly_hidden(verdict)
        if verdict:
            box = self._adopt(frame, verdict, seen, shift, elapsed)
            if self._ceiling > 0 or not settings.recover:
                guess = box
        else:
            self._followed = self._predicted
        if verdict and seen:
            if detections and settings.recover:
                self._align(frame, verdict, detections)
            self._predicted, self._unseen = self._followed, 0.0
            guess = self._last_seen = self._followed.box
        else:
            self._unseen += elapsed
        return self._report(guess, hidden, shift, elapsed)

    def _threshold(self) -> float:
        if self._ceiling < math.inf:
            return self._regain
        return min(self._lose + _RESUME, self._regain) if self._unseen else self._lose

    def _follow(self, frame: Frame, shift: Shift, elapsed: float) -> Verdict | None:
        """Continue the followed box and set the belief in it, or drop it."""
        locator, motion, recover = self._locator, self._followed, self._settings.recover
        if locator is None:
            self._belief = -math.inf
            return None

        def rated(around: Box) -> Verdict:
            sighting = locator.follow(frame, around)
            jump = around.sides_to(sighting.box) * 0.3 / (0.2 + motion.surprise)
            return self._judge.followed(frame, sighting, jump)

        expected = motion.expected(shift, elapsed) if recover else motion.box.moved(*shift)
        verdict = rated(expected.kept_in(*self._size[::-1]))
        doubtful = min(verdict.log_odds - _DOUBT, verdict.unbroken - _BREAK) < 0
        if recover and doubtful and expected.sides_to(motion.box) > 0.4:  # the prediction misled?
            other = rated(motion.box)
            verdict = max(verdict, other, key=lambda each: min(each.log_odds, each.unbroken))
        if self._ceiling < math.inf:
            self._ceiling += elapsed * _PROVING_RATE * (verdict.log_odds - _NEUTRAL)
        self._belief = min(verdict.log_odds, verdict.unbroken, self._ceiling)
        if verdict.unbroken < _BREAK or self._belief < _HOPELESS:
            self._belief = self._ceiling = max(min(self._belief, self._lose - 1), 2 * _HOPELESS)
            if recover:
                self._locator = None
                return None
        return verdict

    def _find(
        self,
        frame: Frame,
        verdict: Verdict | None,
        detections: Sequence[Box],
        shift: Shift,
        elapsed: float,
    ) -> Verdict | None:
        """Switch to a found box, if it beats the followed one."""
        self._finder = self._finder or Finder(self._judge)
        places = self._predicted.box, self._last_seen
        followed = verdict.sighting.box if verdict else None
        found = self._finder.best(frame, places, followed, detections, shift, self._unseen, elapsed)
        # A box without a break is worth more than its belief, since it can prove itself again.
        bar = _PROMISING if self._ceiling < math.inf else self._regain
        if found is None or found.log_odds < max(bar, self._belief + _MARGIN if verdict else bar):
            return verdict
        self._locator = self._judge.trusted.fork()
        self._judge.switch_to(found)
        self._followed = Motion(found.sighting.box.moved(-shift[0], -shift[1]))
        self._belief = self._ceiling = found.log_odds
        return found

    def _adopt(
        self, frame: Frame, verdict: Verdict, seen: bool, shift: Shift, elapsed: float
    ) -> Box:
        """Let the live filter learn the box, and the judge too if the box has earned that."""
        assert self._locator is not None
        pace = resizing = 1.0
        if self._settings.recover:
            trust = trust_in(verdict.log_odds)
            pace = min(elapsed * 30, _MAX_PACE) * max(trust, 0.25)
            # Size is measured at the box's edges, which an occluder or the frame's edge falsifies.
            resizing = trust * (verdict.sighting.box.share_within(*self._size[::-1]) > 0.85)
        box = self._locator.adopt(frame, verdict.sighting, pace, resizing)
        self._followed = self._followed.measured(box, shift, elapsed)
        if seen:
            self._ceiling = math.inf
        earned = self._belief if self._ceiling == math.inf else -math.inf
        self._judge.learn(verdict, self._locator, box, earned, elapsed)
        return box

    def _align(self, frame: Frame, verdict: Verdict, detections: Sequence[Box]) -> None:
        box = self._followed.box
        shown = self._alignment.applied(box)
        match = max(detections, key=shown.overlap)
        if shown.overlap(match) < _MATCHING_OVERLAP:
            return
        if self._judge.found(frame, verdict.sighting._replace(box=match), 0, 0).log_odds < 0:
            return
        self._alignment.learn(box, match)
        if self._alignment.is_large:
            box = self._alignment.applied(box).kept_in(*self._size[::-1])
            self._locator = self._start(frame, box)
            self._judge.trust(self._locator, box)
            self._judge.switch_to(self._judge.found(frame, self._locator.look(frame, box), 0, 0))
            self._followed, self._alignment = self._followed._replace(box=box), Alignment()

    def _rescale(self, frame: Frame) -> None:
        """A frame of another size shows the same view."""
        x, y = frame.shape[1] / self._size[1], frame.shape[0] / self._size[0]
        self._size = frame.shape[:2]
        self._followed, self._predicted = (
            self._followed.rescaled(x, y),
            self._predicted.rescaled(x, y),
        )
        self._last_seen, self._finder = self._last_seen.in_resized_image(x, y), None
        self._judge.rescale(x, y)
        if self._camera:
            self._camera = CameraMotion(frame, self._followed.box)

    def _report(self, box: Box, partly_hidden: bool, shift: Shift, elapsed: float) -> Result:
        settings, unseen = self._settings, self._unseen
        given_up = self._result.given_up or unseen > settings.give_up_after
        state = State.COASTING if unseen else State.TRACKING
        if given_up or unseen > settings.coast_for + 1e-9:
            state = State.LOST
        u, v = self._followed.velocity
        velocity = (0.0, 0.0) if given_up else (u + shift[0] / elapsed, v + shift[1] / elapsed)
        confidence = 0.0 if given_up else chance(self._belief)
        box = self._alignment.applied(box)
        self._result = Result(box, confidence, state, velocity, partly_hidden, given_up)
        return self._result
