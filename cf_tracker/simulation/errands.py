"""Where the people of a crowd go. Person 0 strolls, and the others keep getting in the way."""

from __future__ import annotations

import math

import numpy as np

from cf_tracker.simulation.viewpoint import HALF_FIELD, View
from cf_tracker.simulation.walking import STEP, Places, Walk, Wish, limited

_ARRIVED = 0.4
"""Metres from a goal."""
_ERRANDS = {"cross": 0.45, "accompany": 0.2, "stand": 0.1, "wander": 0.15, "leave": 0.1}
"""With the chance of each."""


class Stroll:
    """A `Wish` to go from side to side of the view, with a pause now and then."""

    def __init__(self, random: np.random.Generator, view: View, followed: bool) -> None:
        """A walker who is not `followed` by the camera stays within its view."""
        self._random, self._view, self._followed = random, view, followed
        self._pace = random.uniform(1.0, 1.4)
        self._side = float(random.choice([-1, 1]))
        self.start = self._goal = self._next_goal() / 2
        self._resumes = -1

    def __call__(self, step: int, place: complex) -> complex:
        if abs(self._goal - place) < 2 * _ARRIVED:
            self._goal = self._next_goal()
            if step and self._random.random() < 0.4:
                self._resumes = step + int(self._random.uniform(0.8, 2.0) / STEP)
        return 0j if step < self._resumes else limited(4 * (self._goal - place), self._pace)

    def _next_goal(self) -> complex:
        self._side = -self._side
        across, along = self._side * self._random.uniform(0.55, 1), self._random.uniform(-1, 1)
        if self._followed:
            return complex(6 * across, 3.5 * along)
        depth = self._view.distance * (1.1 + 0.3 * along)
        return complex(0.85 * HALF_FIELD * depth * across, depth - self._view.distance)


class Errands:
    """A `Wish` to cross the leader's path, walk beside them, stand, wander or leave the view."""

    def __init__(
        self, random: np.random.Generator, view: View, leader: Walk, first: str = ""
    ) -> None:
        """`first` names the first errand, in place of a random one."""
        self._random, self._view, self._leader, self._first = random, view, leader, first
        self._pace = random.uniform(1.0, 1.7)
        self._errand: Wish = lambda step, place: 0j
        self._ends = 0

    def __call__(self, step: int, place: complex) -> complex:
        if step >= self._ends:
            name = self._random.choice(list(_ERRANDS), p=list(_ERRANDS.values()))
            self._errand, seconds = self._plan(self._first or name, step, place)
            self._first, self._ends = "", step + math.ceil(seconds / STEP)
        return self._errand(step, place)

    def _plan(self, name: str, step: int, place: complex) -> tuple[Wish, float]:
        """An errand and the seconds that it lasts."""
        random, distance = self._random, self._view.distance
        leader = complex(self._leader.places[step])
        side = math.copysign(1, (leader - place).real)
        if name == "stand":
            return lambda step, place: 0j, random.uniform(1, 4)
        if name == "accompany":
            offset = complex(-side * random.uniform(0.2, 0.7), random.choice([-0.7, 0.7]))
            return self._beside(offset), random.uniform(4, 8)
        if name == "cross":
            passing = leader + 1j * random.choice([-1, -1, 1]) * random.uniform(0.6, 1.5)
            goal = passing + side * random.uniform(1.5, 0.8 * distance)
        elif name == "leave":
            goal = complex(leader.real - side * 1.2 * distance, place.imag)
        else:
            goal = leader + distance * complex(random.uniform(-0.7, 0.7), random.uniform(-0.2, 1))
        seconds = abs(goal - place) / self._pace + STEP
        return lambda step, place: limited(4 * (goal - place), self._pace), seconds

    def _beside(self, offset: complex) -> Wish:
        places = self._leader.places

        def wish(step: int, place: complex) -> complex:
            velocity = (places[step] - places[max(step - 1, 0)]) / STEP
            return limited(complex(velocity + 1.5 * (places[step] + offset - place)), 1.9)

        return wish


def clear_place(
    random: np.random.Generator, view: View, leader: complex, camera: complex, taken: Places
) -> complex:
    """A place that is in line with neither `leader` nor, if there is room, near one `taken`."""
    sight = leader - camera
    for _ in range(20):
        depth = random.uniform(0.75, 1.9)
        clearance = 1.1 * max(depth, 1)
        across = random.choice([-1, 1]) * (clearance + random.uniform(0, 0.6) * view.distance)
        place = complex(camera + sight * depth + across)
        if np.all(np.abs(taken - place) > 1):
            break
    return place
