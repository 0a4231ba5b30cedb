"""The record of how one frame was decided. It serves debugging, fitting and tests alike."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from enum import Enum
from typing import NamedTuple

from cf_tracker.box import Box


class Phase(str, Enum):
    """A track's state in detail. Only the first two are reported as `tracking`."""

    HELD = "held"
    """The followed box is believed, and nothing covers it."""
    CROSSING = "crossing"
    """It is believed, but a rival overlaps it, so nothing is learned about who the target is."""
    DOUBTED = "doubted"
    """It has been followed without a break, but no longer looks enough like the target."""
    ON_TRIAL = "on trial"
    """It was found anew or changed suddenly, and has yet to prove itself."""
    AMBIGUOUS = "ambiguous"
    """It is believed, but a rival is about as likely to be the target."""
    HIDDEN = "hidden"
    """No box is followed, and a rival is where the target should be."""
    SEARCHING = "searching"
    """No box is followed."""
    GIVEN_UP = "given up"

    def __str__(self) -> str:
        return self.value


class Rating(NamedTuple):
    """One model's answer about one box."""

    model: str
    box: Box
    evidence: Mapping[str, float]
    log_odds: float
    age: float = 0.0
    """Seconds by which the box's frame is older than this one, as a late detection's is."""


class RivalNote(NamedTuple):
    """Another object that is being followed."""

    number: int
    box: Box
    lead: float
    """Log-odds that the followed object, and not this one, is the target."""
    unseen: float
    """Seconds."""


class Decision(NamedTuple):
    phase: Phase
    belief: float
    """Log-odds that the followed box is on the target, if no rival has been taken for it."""
    lead: float
    """Log-odds that none has."""
    ratings: Sequence[Rating]
    rivals: Sequence[RivalNote]
