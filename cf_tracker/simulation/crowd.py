"""A generated crowd with exact ground truth and a noisy detector."""

from __future__ import annotations

import functools
from collections.abc import Collection

import numpy as np

from cf_tracker.box import Box
from cf_tracker.numeric.arrays import Frame
from cf_tracker.pipeline import Detection
from cf_tracker.simulation.cast import Cast
from cf_tracker.simulation.cutouts import Exposure, Placed, exposures, stand
from cf_tracker.simulation.detector import Detector
from cf_tracker.simulation.footage import Footage
from cf_tracker.simulation.outfits import DRESSES
from cf_tracker.simulation.sensor import Sensor
from cf_tracker.simulation.square import Square
from cf_tracker.simulation.viewpoint import VIEWS, Matrix

CAMERAS = ("still", "moving")


class Crowd(Footage):
    """People cross a square, walk side by side, stop, turn, leave and come back.

    Person 0 starts in clear view, and the others keep meeting and hiding them. A `still` camera
    keeps person 0's whole walk in view; a `moving` one pans, shakes and travels after them.

    `dress` is `varied`, `alike` (dark clothes with small differences) or `twins` (persons 1 and 2
    are copies of person 0). `view` is `street`, `close` (people fill much of the image) or `high`.
    """

    def __init__(
        self,
        seed: int = 0,
        people: int = 8,
        dress: str = "varied",
        camera: str = "still",
        view: str = "street",
        width: int = 640,
        height: int = 480,
        fps: float = 30.0,
        frames: int = 360,
    ) -> None:
        super().__init__(width, height, frames, fps)
        if people < 1:
            raise ValueError(f"a crowd has at least one person, not {people!r}")
        _check_choice("dress", dress, DRESSES)
        _check_choice("camera", camera, CAMERAS)
        _check_choice("view", view, VIEWS)
        self._seed, self._people = seed, people
        moving, size = camera == "moving", (width, height)
        self._cast = Cast(seed, people, dress, VIEWS[view], moving, size, frames / fps)
        self._detector = Detector(seed, width, height)
        self._placed = functools.lru_cache(maxsize=1)(self._place)
        self._exposures = functools.lru_cache(maxsize=1)(self._expose)

    def frame(self, index: int) -> Frame:
        """A new BGR image."""
        placed = self._placed(index)
        image = self._background(index) if self._cast.rig.moving else self._still_background.copy()
        for each in reversed(placed.values()):
            each.draw(image)
        return self._sensor.read(image, index)

    def people(self, index: int) -> dict[int, Exposure]:
        """By number and nearest first: everyone whose box reaches into the image, hidden or not."""
        return {key: each for key, each in self._exposures(index).items() if key < self._people}

    def box(self, index: int, person: int = 0) -> Box | None:
        """The whole body, also where it is hidden; None if it is outside the image."""
        exposure = self.people(index).get(person)
        return exposure.box if exposure else None

    def visibility(self, index: int, person: int = 0) -> float:
        """The share of the silhouette that is in the image and not hidden."""
        exposure = self.people(index).get(person)
        return exposure.visibility if exposure else 0.0

    def camera_motion(self, index: int) -> Matrix:
        """The homography from the previous frame's pixels to this one's; at first, the identity.

        It is the camera's rotation, so it holds for the far buildings. People and the paving
        also shift as the camera travels.
        """
        before, now = (self._cast.rig.at(self.time(each)) for each in (max(index - 1, 0), index))
        motion = now.directions @ np.linalg.inv(before.directions)
        return np.asarray(motion / motion[2, 2])

    def detections(self, index: int) -> list[Detection]:
        """Best first, within the image, and with scores from 0.1."""
        clutter = {key: each for key, each in self._exposures(index).items() if key >= self._people}
        return self._detector.detect(self.time(index), self.people(index), clutter)

    def _place(self, index: int) -> dict[int, Placed]:
        """Nearest first. Things are numbered after the people."""
        time, image = self.time(index), Box(0, 0, self.width, self.height)
        viewpoint = self._cast.rig.at(time)
        placed = {
            key: each
            for key, (cutout, place) in enumerate(self._cast.at(time, viewpoint))
            if (each := stand(cutout, place, viewpoint, image))
        }
        return dict(sorted(placed.items(), key=lambda item: item[1].depth))

    def _expose(self, index: int) -> dict[int, Exposure]:
        placed = self._placed(index)
        shown = exposures(list(placed.values()), self.width, self.height)
        return dict(zip(placed, shown, strict=True))

    def _background(self, index: int) -> Frame:
        viewpoint = self._cast.rig.at(self.time(index))
        return _square_for(self._seed).draw(viewpoint, self.width, self.height)

    @functools.cached_property
    def _still_background(self) -> Frame:
        return self._background(0)

    @functools.cached_property
    def _sensor(self) -> Sensor:
        return Sensor(self._seed, self.width, self.height)


@functools.lru_cache(maxsize=2)
def _square_for(seed: int) -> Square:
    return Square(np.random.default_rng(seed))


def _check_choice(name: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
