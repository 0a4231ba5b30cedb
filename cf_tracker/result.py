"""What a tracker says about one frame."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum

from cf_tracker.box import Box
from cf_tracker.decision import Decision


class State(str, Enum):
    """How far the box can be trusted. Members equal their strings."""

    TRACKING = "tracking"
    """Measured in this frame."""
    COASTING = "coasting"
    """Briefly unseen."""
    LOST = "lost"
    """Unseen for longer."""

    def __str__(self) -> str:
        return self.value


@dataclass(frozen=True)
class Result:
    """One frame's estimate. Act on `box` only while `state` is `tracking`."""

    box: Box
    """The best estimate, in every state."""
    confidence: float
    """The chance that the box is on the target, from 0 to 1."""
    state: State
    velocity: tuple[float, float] = (0.0, 0.0)
    """Of the box's centre in the image, in pixels a second."""
    partly_hidden: bool = False
    """Part of the box no longer looks like the target, so its size says little about range."""
    given_up: bool = False
    """The target was unseen for `give_up_after` seconds; it stays lost until the next `init`."""
    angle: float = 0.0
    """Rotation about the box's centre, in radians clockwise on screen. Only `ldes` measures it."""
    reason: str = ""
    """Why the state is not `tracking`, for people to read."""
    decision: Decision | None = field(default=None, compare=False, repr=False)
    """What the tracker weighed in this frame. The first frame has none."""
