"""What the target does, who crosses its path, and how good the vehicle's knowledge is."""

from __future__ import annotations

import cmath
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from cf_tracker.settings import Settings, setting
from cf_tracker.simulation.outfits import Outfit, choose_outfit
from cf_tracker.simulation.walking import STEP, Walk, sampled, walk

WAITING = 1.5
"""Seconds for which the target stands at first, while it is chosen."""
ROOF_HEIGHT = 2.5

_BEND = 6.0
"""Seconds: a straight lasts as long, and a bend half as long."""
_HIDDEN, _HIDDEN_UNTIL = 3.0, 0.58
"""Seconds under the roof, and the share of the flight at which the target comes out."""
_CROSSING_EVERY, _CROSSING_SPEED = 4.0, 1.3


def _bends(time: float) -> float:
    """The heading: straights, joined by turns of 60° that go left and right in turn."""
    leg, into = divmod(time, 1.5 * _BEND)
    turned = max(into - _BEND, 0.0) / (_BEND / 2)
    return math.radians(60) * (1 - turned if leg % 2 else turned)


ROUTES: dict[str, Callable[[float], complex]] = {
    "walk": lambda time: cmath.rect(1.5, _bends(time)),
    "stand": lambda time: 0j,
    "run": lambda time: cmath.rect(min(1.5 + time, 5.0), 0.2 * math.sin(time / 5)),
    "roof": lambda time: complex(min(1.5 + time, 5.0)),
    "turn-back": lambda time: complex(1.2 if time < 17 else -1.2),
}
"""The target's wanted velocity, by the seconds since it set off."""


@dataclass(frozen=True)
class Mission(Settings):
    route: str = setting(
        "walk",
        "walk: 1.5 m/s with bends; run: 5 m/s; roof: that, hidden for 3 s; turn-back: 1.2 m/s.",
        choices=tuple(ROUTES),
    )
    seconds: float = setting(30.0, "The flight's length.", unit="s", within=(2.0, 600.0))
    seed: int = setting(0, "Of the people, the latency and the noise.", within=(0, 2**31))
    altitude: float = setting(
        0.0,
        "The camera's height; 0 for one that centres the target at the set distance.",
        unit="m",
        within=(0.0, 100.0),
    )
    rough: bool = setting(
        False, "1° of attitude noise, a drifting position, a 5% slope and a target 10% too short."
    )

    @property
    def gradient(self) -> complex:
        """Of the ground, which passes through the origin. Each seed tilts it another way."""
        return cmath.rect(0.05 * self.rough, self.seed * math.tau * 0.4)


class Roof(NamedTuple):
    """A strip along x."""

    start: float
    stop: float
    half_width: float = 3.0


class Walker(NamedTuple):
    outfit: Outfit
    path: Walk

    def place(self, time: float) -> complex:
        return complex(sampled(self.path.places, time))


def cast(mission: Mission, start: complex, height: float) -> list[Walker]:
    """The target, who is `height` metres tall, and then those who cross just behind them."""
    steps, route = int(mission.seconds / STEP) + 3, ROUTES[mission.route]
    nobody = np.zeros((steps, 0), complex)

    def wish(step: int, place: complex) -> complex:
        return route(step * STEP - WAITING) if step * STEP > WAITING else 0j

    outfit = replace(choose_outfit(mission.seed, 0, "varied"), height=height)
    target = Walker(outfit, walk(start, wish, nobody, np.zeros(0)))
    return [target, *_crossers(mission, target)]


def roofs(mission: Mission, target: Walker) -> list[Roof]:
    if mission.route != "roof":
        return []
    out = _HIDDEN_UNTIL * mission.seconds
    first, last = (target.place(max(time, 0.0)).real for time in (out - _HIDDEN, out))
    return [Roof(first, last - 2.5)]  # from behind, it also hides what is just beyond it


def _crossers(mission: Mission, target: Walker) -> Iterator[Walker]:
    random, places = np.random.default_rng([mission.seed, 7]), target.path.places
    for number, time in enumerate(np.arange(5.0, mission.seconds, _CROSSING_EVERY), 1):
        when = min(time + random.uniform(-1, 1), mission.seconds)
        meeting = target.place(when) - random.uniform(0.8, 1.6)
        velocity = cmath.rect(_CROSSING_SPEED, random.choice([-1, 1]) * random.uniform(1.2, 1.9))
        path = walk(
            meeting - when * velocity,
            lambda step, place, velocity=velocity: velocity,  # type: ignore[misc]
            places[:, None],
            np.array([0.7]),
        )
        yield Walker(choose_outfit(mission.seed, number, "varied"), path)
