"""The one transition function between a track's phases."""

from __future__ import annotations

from typing import NamedTuple

from cf_tracker.decision import Phase
from cf_tracker.result import State
from cf_tracker.tracking.models import log_odds_of
from cf_tracker.tracking.settings import TrackSettings

REPORTED = frozenset({Phase.HELD, Phase.CROSSING})
REASONS = {
    Phase.HELD: "",
    Phase.CROSSING: "",
    Phase.DOUBTED: "the box no longer looks like the target",
    Phase.ON_TRIAL: "checking a box that may be the target",
    Phase.AMBIGUOUS: "ambiguous: neither motion nor appearance tells it from another object",
    Phase.HIDDEN: "hidden by another object",
    Phase.SEARCHING: "not seen; searching",
    Phase.GIVEN_UP: "given up: unseen for longer than give_up_after",
}

_TOLD = 0.5
"""The lead over every rival that a reported box needs."""
_RESUME = 0.8
"""Log-odds above the bar for losing that a doubted box needs, so that it does not flicker."""


class Findings(NamedTuple):
    """What one frame showed."""

    belief: float | None
    """Log-odds that the followed box is on the target; None if no box is followed."""
    on_trial: bool
    """The box has not been reported since it was found, or since it changed suddenly."""
    lead: float
    """Log-odds that no rival has been taken for the target."""
    covered: bool
    """A rival overlaps the target's place."""
    unseen: float
    """Seconds since the target was last reported."""


def next_phase(phase: Phase, findings: Findings, settings: TrackSettings) -> Phase:
    if phase is Phase.GIVEN_UP:
        return phase
    needed = bar(phase, findings.on_trial, settings)
    if (
        findings.belief is not None
        and findings.belief > needed
        and findings.lead > max(needed, _TOLD)
    ):
        return Phase.CROSSING if findings.covered else Phase.HELD
    if findings.unseen > settings.give_up_after:
        return Phase.GIVEN_UP
    if findings.belief is None:
        return Phase.HIDDEN if findings.covered else Phase.SEARCHING
    if findings.belief > needed:
        return Phase.AMBIGUOUS
    return Phase.ON_TRIAL if findings.on_trial else Phase.DOUBTED


def bar(phase: Phase, on_trial: bool, settings: TrackSettings) -> float:
    """The log-odds above which a box is reported in the frame after one in `phase`."""
    if phase in REPORTED and not on_trial:
        return log_odds_of(settings.lose_below)
    regain = log_odds_of(settings.regain_above)
    return regain if on_trial else min(log_odds_of(settings.lose_below) + _RESUME, regain)


def state_of(phase: Phase, unseen: float, settings: TrackSettings) -> State:
    if phase in REPORTED:
        return State.TRACKING
    briefly = phase is not Phase.GIVEN_UP and unseen <= settings.coast_for + 1e-9
    return State.COASTING if briefly else State.LOST
