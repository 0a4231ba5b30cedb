"""Where the target should be while it is not reported."""

from __future__ import annotations

from cf_tracker.box import Box
from cf_tracker.tracking.camera import CameraMotion
from cf_tracker.tracking.motion import Motion

_SWUNG = 1.0
"""Box sides by which the scenery must have moved for the camera to count as having swung."""


class Whereabouts:
    def __init__(self, box: Box) -> None:
        self.seen(Motion(box), box)

    def seen(self, motion: Motion, box: Box) -> None:
        """The target has been reported in `box`."""
        self.predicted, self._last_seen = motion, box
        self._left_at = box
        """Where the scenery is now that lay behind that box."""

    def advance(self, camera: CameraMotion | None, elapsed: float, size: tuple[int, int]) -> None:
        if camera:
            self._left_at = camera.moved(self._left_at)
        self.predicted = self.predicted.coasted(elapsed, *size)

    def rescale(self, x: float, y: float) -> None:
        self._last_seen = self._last_seen.in_resized_image(x, y)

    def places(self, on_course: Box) -> list[Box]:
        """The likeliest first. `on_course` is where its course over the scenery leads.

        A following camera keeps the target where it was last seen.
        """
        swung = self._last_seen.sides_to(self._left_at) > _SWUNG
        return [*([on_course] if swung else []), self.predicted.box, self._last_seen]
