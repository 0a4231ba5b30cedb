"""One target from its first frame on: what is followed, what is learned and what is reported."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from cf_tracker.box import Box
from cf_tracker.decision import Decision, Phase
from cf_tracker.locators.interface import Locator, Sighting
from cf_tracker.numeric.arrays import Frame
from cf_tracker.result import Result, State
from cf_tracker.tracking.attention import Attention
from cf_tracker.tracking.body import UNCOVERED
from cf_tracker.tracking.camera import CameraMotion, ShiftMeter
from cf_tracker.tracking.crowd import Crowd
from cf_tracker.tracking.detector import Detector
from cf_tracker.tracking.finder import Finder
from cf_tracker.tracking.judge import Judge, Verdict
from cf_tracker.tracking.lookout import Lookout
from cf_tracker.tracking.models import Ledger, chance, log_odds_of
from cf_tracker.tracking.motion import Motion
from cf_tracker.tracking.observation import Observation, is_held
from cf_tracker.tracking.phases import REASONS, REPORTED, Findings, bar, next_phase, state_of
from cf_tracker.tracking.pursuit import DOUBT, HOPELESS, UNLIKELY, Examiner, Pursuit
from cf_tracker.tracking.settings import TrackSettings
from cf_tracker.tracking.watch import AT_REST, Watch
from cf_tracker.tracking.whereabouts import Whereabouts

# Log-odds.
_PROMISING = -2.4
"""A found box this likely is followed, to see how it behaves."""
_MARGIN = 1.0
"""By which a found box must beat the followed one."""
_AN_OBJECT = 1.0
"""A box on trial that a network rates above this is the best estimate."""
_BELIEVED = 3.0
"""From which the followed box may stand in for a missing detection."""
_LEAST = -50.0
"""Keeps the decision record finite."""

_AN_INSTANT = 1e-6
"""Seconds."""
_UNWATCHED = 1.0
"""Seconds without frames, in which something else may have taken the target's place."""
_ELSEWHERE = 0.25
"""A box that overlaps the target's predicted one by less has left it."""


class _Located(NamedTuple):
    verdict: Verdict | None
    """On the followed box, if there is one."""
    cover: float
    """The share of the target's place that a rival covers."""
    belief: float | None
    """Log-odds that the box is on the target; None if there is none, or it is a rival's."""


class Track:
    def __init__(
        self,
        frame: Frame,
        box: Box,
        start: Callable[[Frame, Box], Locator],
        settings: TrackSettings,
        judge: type[Judge],
    ) -> None:
        self._settings, self._ledger = settings, Ledger()
        self._size = frame.shape[1], frame.shape[0]
        locator = start(frame, box)
        self._judge = judge(frame, box, locator, self._ledger)
        self._crowd = Crowd(
            self._judge.candidate(frame, box), self._judge.identity, self._ledger, self._size
        )
        self._finder = Finder(self._judge, self._recognise)
        examiner = Examiner(self._recognise, self._finder.rivalry)
        self._pursuit = Pursuit(frame, box, locator, self._judge, examiner, settings.recover)
        self._detector = Detector(self._crowd, self._judge, self._pursuit, start, self._ledger)
        self._lookout = Lookout(self._crowd, self._judge)
        self._watch = Watch(self._crowd, self._ledger)
        self._meter = ShiftMeter(frame)
        self._phase, self._unseen = Phase.HELD, 0.0
        self._whereabouts = Whereabouts(box)
        self._result = Result(box, 1.0, State.TRACKING)
        self._attention, self._attentive = Attention(), False
        self._drift = 0.0, 0.0
        """Pixels a second that a given camera motion adds to the box's velocity."""
        if settings.recover:
            self._lookout.survey(frame, box, founding=True)
        self._ledger.take()
        self._judge.forget_frame()

    def step(self, observation: Observation) -> Result:
        if self._phase is Phase.GIVEN_UP and self._settings.recover:
            return self._result
        frame, elapsed = observation.frame, observation.elapsed
        if observation.interrupted:
            if self._unseen + elapsed > self._settings.give_up_after:
                self._phase = Phase.GIVEN_UP
                if self._settings.recover:
                    return self._report(None, None, self._crowd.lead, False)
            self._pursuit.interrupted = elapsed > _UNWATCHED
        self._advance(observation)
        if self._settings.recover:
            verdict, cover, belief = self._locate(observation)
        else:
            verdict, cover = self._pursuit.look(frame, elapsed), 0.0
            verdict = verdict and self._pursuit.settle(frame, verdict, elapsed)
            belief = self._pursuit.belief
        lead, on_trial = self._crowd.lead, self._pursuit.probation is not None
        findings = Findings(belief, on_trial, lead, cover >= UNCOVERED, self._unseen + elapsed)
        self._phase = next_phase(self._phase, findings, self._settings)
        self._unseen = 0.0 if self._phase in REPORTED else findings.unseen
        hidden = verdict is not None and self._judge.partly_hidden(verdict)
        if verdict:
            self._learn(observation, verdict, cover, belief, lead)
        self._judge.forget_frame()
        return self._report(verdict, belief, lead, hidden)

    @property
    def is_detected(self) -> bool:
        """Whether a detector is running, and can see this target."""
        return self._detector.leads

    def transformed_box(self, observation: Observation) -> Box | None:
        """After a change to the whole picture: the target's box, if only its shape is left.

        Clipped highlights and lost colours cannot be corrected, so it must be learned anew.
        """
        frame = observation.frame
        if self._phase is not Phase.HELD or frame.shape[1::-1] != self._size:
            return None
        return self._pursuit.known_by_shape_alone(frame, observation.elapsed)

    def concede(self) -> Result:
        """The last frame's box is another track's."""
        self._pursuit.drop()
        self._judge.identity.withdraw()
        self._phase, self._unseen = Phase.HIDDEN, _AN_INSTANT
        old = self._result.decision
        self._result = dataclasses.replace(
            self._result,
            confidence=chance(HOPELESS),
            state=state_of(self._phase, self._unseen, self._settings),
            reason=REASONS[self._phase],
            decision=old and old._replace(phase=self._phase, belief=HOPELESS),
        )
        return self._result

    def _advance(self, observation: Observation) -> None:
        """Move everything on to a new frame, before looking at it."""
        frame, elapsed, detections, given, others, _, expected = observation
        pursuit, recover = self._pursuit, self._settings.recover
        needed = recover and bool(
            detections
            or others
            or self._phase is not Phase.HELD
            or self._watch.suspects
            or self._detector.leads
            or self._lookout.is_busy
        )
        self._attentive = self._attention.is_paid(elapsed, self._watch.has_company, needed)
        camera, self._drift = given if recover else None, (0.0, 0.0)
        if frame.shape[1::-1] != self._size:
            camera = self._rescale(frame)
        elif camera:
            (x, y), moved = pursuit.motion.box.centre, camera.moved(pursuit.motion.box)
            self._drift = (moved.centre[0] - x) / elapsed, (moved.centre[1] - y) / elapsed
        if camera:
            pursuit.motion = pursuit.motion.seen_after(camera)
            self._whereabouts.predicted = self._whereabouts.predicted.seen_after(camera)
            self._meter.skip()
        elif recover and self._attentive:
            # A measured shift is too rough to steer the window, but serves the light tracks.
            camera = self._meter.measure(frame)
        self._whereabouts.advance(camera, elapsed, self._size)
        self._crowd.advance(camera, elapsed, self._size)
        self._detector.note_frame(camera)
        steered = recover and expected and self._crowd.expect(expected.kept_in(*self._size).centre)
        if steered or self._phase is Phase.HIDDEN or self._detector.leads:
            place = self._crowd.own.course.at(self._crowd.time).kept_in(*self._size)
            self._whereabouts.predicted = self._whereabouts.predicted._replace(box=place)

    def _rescale(self, frame: Frame) -> CameraMotion:
        """A frame of another size shows the same view."""
        x, y = frame.shape[1] / self._size[0], frame.shape[0] / self._size[1]
        self._size = frame.shape[1], frame.shape[0]
        self._whereabouts.rescale(x, y)
        self._judge.rescale(x, y)
        self._finder.rest()
        return CameraMotion(xx=x, yy=y)

    def _locate(self, observation: Observation) -> _Located:
        frame, elapsed, detections, _, others, *_ = observation
        pursuit, detector, crowd = self._pursuit, self._detector, self._crowd
        reported = self._phase in REPORTED
        if detections and detections.age and detector.take(detections, others, reported):
            verdict = self._look_again(observation)
        else:
            verdict = pursuit.look(frame, elapsed, not detector.leads and self._lookout.is_busy)
            verdict = verdict and pursuit.settle(frame, verdict, elapsed)
        self._attentive |= pursuit.belief <= DOUBT
        astray, cover = False, 0.0
        if detector.leads:
            found = self._find(frame, verdict, elapsed)
        elif self._attentive:
            verdict, found, astray, cover = self._sort(observation, verdict)
        else:
            found = []
        if verdict and self._attentive and self._is_on_a_rival(verdict, astray):
            pursuit.drop()
            verdict, astray = None, False
        if found:
            boxes = (each.sighting.box for each in found)
            taken = [is_held(box, others) or crowd.is_rivals(box) for box in boxes]
            found = [each for each, held in zip(found, taken, strict=True) if not held]
        self._finder.note(frame, found, elapsed)
        if best := self._better(found):
            pursuit.switch_to(best)
            crowd.forget_newcomers(best.sighting.box)
            self._watch.restart(self._judge.candidate(frame, best.sighting.box))
            verdict, astray = best, False
        if verdict:
            detector.note_box(verdict.sighting.box, pursuit.belief > _BELIEVED)
        if not self._attentive:
            return _Located(verdict, 0.0, pursuit.belief)
        expected = crowd.own.course.at(crowd.time)
        if detections and not detections.age and detector.take(detections, others, reported):
            verdict, astray = self._look_again(observation), False
        if verdict is None or astray:
            return _Located(verdict, 1.0 if astray else crowd.cover(expected), None)
        box = pursuit.alignment.applied(verdict.sighting.box)
        cover = max(cover, crowd.cover(box))
        if not detector.leads:
            return _Located(verdict, cover, pursuit.belief)
        seen = self._judge.candidate(frame, verdict.sighting.box, cover)
        self._watch.restart(seen)
        belief = detector.confirmed(box, verdict, seen, expected, self._size)
        return _Located(verdict, cover, belief)

    def _sort(
        self, observation: Observation, verdict: Verdict | None
    ) -> tuple[Verdict | None, Sequence[Verdict], bool, float]:
        """With no detector: the followed box, the finds, whether a rival has it, and its cover."""
        frame, elapsed, others = observation.frame, observation.elapsed, observation.others
        pursuit, crowd = self._pursuit, self._crowd
        believed = verdict is not None and pursuit.belief > self._bar
        continuity = 0.0
        if verdict and not pursuit.probation:
            # A filter alone slides to a rival as smoothly as it stays; a network has to agree.
            continuity = pursuit.belief * verdict.evidence.checked
            box = verdict.sighting.box
            seen, in_view = self._judge.candidate(frame, box), box.share_within(*self._size)
            pursuit.belief = self._watch.unswapped(verdict, seen, pursuit.belief, in_view)
        found = self._find(frame, verdict, elapsed)
        followed = verdict.sighting if verdict else None
        sighting, cover, found = self._lookout.sort(
            frame, followed, found, others, believed, continuity
        )
        if crowd.exchange(crowd.time, others):
            course = crowd.own.course
            pursuit.move_to(Motion(course.box.kept_in(*self._size), course.velocity))
            return self._look_again(observation), [], False, 0.0
        if followed and not sighting:
            pursuit.belief = min(pursuit.belief, UNLIKELY)
        elif sighting and sighting is not followed:
            verdict = pursuit.settle(frame, pursuit.rate(frame, sighting), elapsed)
        return verdict, found, followed is not None and not sighting, cover

    def _is_on_a_rival(self, verdict: Verdict, astray: bool) -> bool:
        """Whether the followed box has gone off with a rival. `astray`: one has been given it."""
        crowd, box = self._crowd, self._pursuit.alignment.applied(verdict.sighting.box)
        unproven = self._detector.leads or self._pursuit.probation is not None
        taken = astray or (unproven and crowd.is_rivals(box))
        return taken and box.overlap(crowd.own.course.at(crowd.time)) < _ELSEWHERE

    def _look_again(self, observation: Observation) -> Verdict | None:
        """After the pursuit has been moved."""
        verdict = self._pursuit.look(observation.frame, observation.elapsed)
        assert verdict is not None
        self._watch.restart(self._judge.candidate(observation.frame, verdict.sighting.box))
        return self._pursuit.settle(observation.frame, verdict, observation.elapsed)

    @property
    def _bar(self) -> float:
        return bar(self._phase, self._pursuit.probation is not None, self._settings)

    @property
    def _places(self) -> list[Box]:
        """Where an unseen target may be, the likeliest first."""
        crowd = self._crowd
        if self._watch.suspects and self._pursuit.probation is None:
            before = crowd.before.course
            return [before.at(crowd.time).kept_in(*self._size), before.box.kept_in(*self._size)]
        return self._whereabouts.places(crowd.own.course.at(crowd.time).kept_in(*self._size))

    def _find(self, frame: Frame, followed: Verdict | None, elapsed: float) -> Sequence[Verdict]:
        """Other boxes that may be the target, if the followed one is in doubt."""
        doubted = self._pursuit.belief <= max(DOUBT, self._bar) or self._phase is Phase.HIDDEN
        if not doubted:
            self._finder.rest()
            return ()
        box = followed.sighting.box if followed else None
        return self._finder.find(
            frame, self._places, box, self._unseen, elapsed, not self._detector.leads
        )

    def _recognise(self, frame: Frame, sighting: Sighting) -> Verdict:
        distance = min(place.sides_to(sighting.box) for place in self._places)
        crowd = self._crowd
        return self._judge.found(frame, sighting, distance, self._unseen, crowd.fit)

    def _better(self, found: Sequence[Verdict]) -> Verdict | None:
        """The found box that beats the followed one, if any does."""
        if not found:
            return None
        # A box without a break is worth more than its belief, since it may yet be vindicated.
        pursuit, best = self._pursuit, max(found, key=lambda each: each.log_odds)
        weak = pursuit.probation or self._crowd.has_contender(best.sighting.box)
        least = _PROMISING if weak else log_odds_of(self._settings.regain_above)
        return best if best.log_odds >= max(least, pursuit.belief + _MARGIN) else None

    def _learn(
        self,
        observation: Observation,
        verdict: Verdict,
        cover: float,
        belief: float | None,
        lead: float,
    ) -> None:
        """The live locator always learns; each other memory as far as the box has earned."""
        frame, elapsed = observation.frame, observation.elapsed
        pursuit, crowd, judge = self._pursuit, self._crowd, self._judge
        reported = self._phase in REPORTED
        if reported:
            pursuit.probation = None
        box = pursuit.adopt(frame, verdict, elapsed, cover)
        earned = -math.inf if pursuit.probation or belief is None else min(belief, lead)
        if cover >= UNCOVERED:
            earned = min(earned, UNLIKELY)
        elif self._watch.suspects:
            earned = min(earned, DOUBT)
        assert pursuit.locator is not None
        judge.learn(verdict, pursuit.locator, box, earned, elapsed)
        if reported:
            self._whereabouts.seen(pursuit.motion, box)
        if not self._attentive:
            return
        shown = pursuit.alignment.applied(box)
        if not self._detector.leads:
            seen = judge.candidate(frame, verdict.sighting.box)._replace(box=shown, cover=cover)
            if belief is not None and belief > self._bar:
                crowd.own.see(seen, crowd.time)
            crowd.sure = reported and earned > DOUBT
            # A box at rest may hold only scenery, which the target has walked out of.
            if crowd.sure and verdict.stillness <= AT_REST:
                judge.learn_identity(frame, seen, crowd.time)
            elif crowd.sure or not reported or self._watch.suspects:
                judge.identity.withdraw()
        if crowd.sure and self._phase is Phase.HELD and self._settings.recover:
            self._lookout.survey(frame, box, founding=not self._detector.leads)

    def _report(
        self, verdict: Verdict | None, belief: float | None, lead: float, partly_hidden: bool
    ) -> Result:
        pursuit, phase, settings = self._pursuit, self._phase, self._settings
        if verdict is None and not self._detector.leads:
            self._crowd.sure = False
            self._judge.identity.withdraw()
        motion = self._whereabouts.predicted
        if verdict and belief is not None:
            likely = belief > UNLIKELY or verdict.evidence.recognition > _AN_OBJECT
            if likely or not pursuit.probation or not settings.recover:
                motion = pursuit.motion
        belief = HOPELESS if belief is None else max(belief, _LEAST)
        given_up = phase is Phase.GIVEN_UP
        self._result = Result(
            pursuit.alignment.applied(motion.box),
            0.0 if given_up else chance(min(belief, lead)),
            state_of(phase, self._unseen, settings),
            (motion.velocity[0] + self._drift[0], motion.velocity[1] + self._drift[1]),
            partly_hidden,
            given_up,
            pursuit.angle,
            REASONS[phase],
            Decision(phase, belief, lead, self._ledger.take(), self._crowd.notes()),
        )
        return self._result
