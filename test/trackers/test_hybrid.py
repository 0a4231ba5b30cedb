"""When `hybrid`'s network looks, and what its answer may do."""

from itertools import pairwise

import cv2
import numpy as np

from cf_tracker import Box
from cf_tracker.tracking.pursuit import DOUBT
from test.trackers.stage import BAR, GROUND, TARGET, Run, frame_with, is_on, target_at, walk

BOX = Box(200, 220, 44, 44)


def models_of(result):
    return {rating.model for rating in result.decision.ratings}


def test_the_network_counts_only_in_the_frames_in_which_it_has_looked():
    results = Run("hybrid", BOX, check_interval=5).follow(walk(BOX, (1, 0), 40))
    checked = ["undrifted_with_network" in models_of(each) for each in results]
    assert checked == [index % 5 == 4 for index in range(40)]


def test_the_network_looks_in_every_frame_while_the_box_is_in_doubt():
    run = Run("hybrid", BOX, check_interval=30)
    fading = (cv2.addWeighted(TARGET, 1 - at, BAR, at, 0) for at in np.linspace(0, 1, 40))
    results = [run.see(frame_with((picture, BOX))) for picture in fading]
    doubted = [models_of(now) for last, now in pairwise(results) if last.decision.belief < DOUBT]
    followed = [models for models in doubted if "undrifted" in models]
    assert len(followed) > 5
    assert all("undrifted_with_network" in models for models in followed)


def test_an_occluder_of_the_targets_shape_is_not_reported():
    run = Run("hybrid", BOX)
    run.follow(walk(BOX.moved(-20, 0), (1, 0), 20))
    assert all(run.see(frame_with((BAR, BOX))).state != "tracking" for _ in range(30))
    assert is_on([run.see(target_at(BOX)) for _ in range(15)][-1], BOX)


def test_a_target_that_returns_elsewhere_and_larger_is_found():
    run, back = Run("hybrid", BOX), BOX.moved(110, 0).scaled(1.6, 1.6)
    run.follow(walk(BOX.moved(-20, 0), (1, 0), 20))
    for _ in range(45):
        run.see(GROUND)
    path = walk(back, (1, 0), 30)
    assert is_on(run.follow(path)[-1], path[-1])
