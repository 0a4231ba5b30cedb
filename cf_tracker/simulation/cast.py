"""Who and what is in a crowd's square, and where each is over time."""

from __future__ import annotations

import cmath
import math
from collections.abc import Iterator

import numpy as np

from cf_tracker.simulation.cutouts import Cutout
from cf_tracker.simulation.errands import Errands, Stroll, clear_place
from cf_tracker.simulation.figure import draw_figure
from cf_tracker.simulation.furniture import paint_bin, paint_pole, paint_shrub
from cf_tracker.simulation.outfits import choose_outfit
from cf_tracker.simulation.viewpoint import HALF_FIELD, Rig, View, Viewpoint
from cf_tracker.simulation.walking import STEP, sampled, walk

_FIRST_ERRANDS = {1: "cross", 2: "accompany", 3: "cross", 4: "stand"}
"""By person, so that even a short sequence has each kind of encounter."""
_PERSONAL_ROOM, _CAMERA_ROOM = 0.75, 2.2
"""Metres that walkers try to keep from each other or a thing, and from the camera."""


class Cast:
    """Each walker gives way to those before, so more people or seconds change nobody's walk."""

    def __init__(
        self,
        seed: int,
        people: int,
        dress: str,
        view: View,
        moving: bool,
        size: tuple[int, int],
        seconds: float,
    ) -> None:
        stage, strolling, *others = map(
            np.random.default_rng, np.random.SeedSequence(seed).spawn(people + 1)
        )
        stroll = Stroll(strolling, view, moving)
        eye = (stroll.start if moving else 0) - 1j * view.distance
        self._things = list(_furnish(stage, view, stroll.start, eye))
        obstacles = np.tile([place for _, place in self._things], (int(seconds / STEP) + 3, 1))
        room = np.full(len(self._things), _PERSONAL_ROOM)
        leader = walk(stroll.start, stroll, obstacles, room)
        self.rig = Rig(stage, view, size, leader.places, moving)
        obstacles, room = np.c_[obstacles, self.rig.places], np.r_[room, _CAMERA_ROOM]
        self._walks = [leader]
        for person, random in enumerate(others, 1):
            obstacles, room = np.c_[obstacles, self._walks[-1].places], np.r_[room, _PERSONAL_ROOM]
            start = clear_place(random, view, stroll.start, eye, obstacles[0])
            errands = Errands(random, view, leader, _FIRST_ERRANDS.get(person, ""))
            self._walks.append(walk(start, errands, obstacles, room))
        self._outfits = [choose_outfit(seed, person, dress) for person in range(people)]

    def at(self, time: float, viewpoint: Viewpoint) -> Iterator[tuple[Cutout, complex]]:
        """Each person's picture and place in order, then each thing's."""
        eye = complex(*viewpoint.position[:2])
        for outfit, path in zip(self._outfits, self._walks, strict=True):
            place = complex(sampled(path.places, time))
            heading, gait, speed = (
                float(sampled(values, time)) for values in (path.headings, path.gaits, path.speeds)
            )
            facing = math.remainder(heading - cmath.phase(eye - place), math.tau)
            yield draw_figure(outfit, facing, gait, speed), place
        yield from self._things


def _furnish(
    random: np.random.Generator, view: View, leader: complex, eye: complex
) -> Iterator[tuple[Cutout, complex]]:
    """Two poles in front of the crowd, neither hiding `leader` from `eye`, and clutter behind."""
    for side in (-1, 1):
        depth = random.uniform(0.62, 0.75)
        across = side * (0.8 + random.uniform(0, 0.3) * HALF_FIELD * view.distance)
        yield paint_pole(random), eye + depth * (leader - eye) + across
    for paint in (paint_bin, paint_shrub) * 3:
        behind = 0.45 * view.distance + random.uniform(2, 7)
        across = random.uniform(-1, 1) * HALF_FIELD * (view.distance + behind)
        yield paint(random), complex(across, behind)
