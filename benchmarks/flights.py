"""The follower's distance error in simulated flights: the worst of five seeds, and their mean.

scripts/env python benchmarks/flights.py
"""

import argparse
import itertools
import math
import multiprocessing

import cv2
import numpy as np

from cf_tracker.control.settings import FollowSettings
from cf_tracker.pipeline import Configuration
from cf_tracker.simulation.flight.lockstep import Lockstep
from cf_tracker.simulation.flight.mission import Mission
from cf_tracker.simulation.flight.simulator import DRONE

FLIGHTS = {
    # By route: the altitude, and the follower's parameters.
    "stand": (6, DRONE | {"camera_pitch": 45}),
    "walk": (4, DRONE),
    "run": (4, DRONE),
    "roof": (4, DRONE | {"follow_unseen_for": 4}),
    "turn-back": (0, DRONE | {"vehicle": "ground", "camera_pitch": 0, "distance": 2.5}),
}
STRAIGHTS = ((12.5, 16.5), (21.5, 25.5))
"""Seconds of `walk`, each from two after a bend."""


def flight(route, rough, seed):
    altitude, follower = FLIGHTS[route]
    mission = Mission(route=route, seed=seed, altitude=altitude, rough=rough)
    configuration = Configuration.from_values({"auto_start": "never", "target_height": 1.7})
    return Lockstep(mission, configuration, FollowSettings(**follower))


def figures(route, rough, seed):
    cv2.setNumThreads(1)
    log = flight(route, rough, seed).fly()
    swing = max(
        np.ptp([each.truth.pitch for each in log.entries if start < each.truth.time < stop]) / 2
        for start, stop in STRAIGHTS
    )
    return log.error, log.held, log.nearest, math.degrees(swing)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--routes", nargs="+", choices=FLIGHTS, default=list(FLIGHTS))
    parser.add_argument("--seeds", type=int, nargs="+", default=range(5))
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    with multiprocessing.get_context("spawn").Pool(options.jobs) as pool:
        for route, rough in itertools.product(options.routes, (False, True)):
            runs = np.array(pool.starmap(figures, [(route, rough, s) for s in options.seeds], 1))
            errors, held, nearest, swing = runs.T
            print(
                f"{route}, {'rough' if rough else 'exact'}: error {errors.max():.2f} m "
                f"(mean {errors.mean():.2f}), tracking {held.min():.0%}, "
                f"nearest {nearest.min():.1f} m"
                + f", pitch ±{swing.max():.1f}°"
                * (route == "walk"),
                flush=True,
            )


if __name__ == "__main__":
    main()
