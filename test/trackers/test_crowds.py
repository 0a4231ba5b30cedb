"""Following one person through generated crowds, and through real ones where they are present."""

import numpy as np
import pytest

from cf_tracker import create_tracker
from cf_tracker.evaluation.datasets import find_clips, select_clips
from cf_tracker.evaluation.detector import Delivery, Detector
from cf_tracker.evaluation.entrant import Entrant
from cf_tracker.evaluation.experiment import evaluate
from cf_tracker.evaluation.metrics import RIGHT_OVERLAP, score
from cf_tracker.simulation.crowd import Crowd
from test.trackers.stage import SEQUENCES

CROWDS = SEQUENCES.with_name("crowds")
DELIVERIES = {"none": None, "prompt": Delivery(), "late": Delivery(5, 0.2)}


def shares(crowd, results):
    """False lock and coverage."""
    reported = np.array([result.state == "tracking" for result in results])
    boxes = [crowd.box(index) for index in range(1, len(crowd))]
    on = [b and r.box.overlap(b) >= RIGHT_OVERLAP for r, b in zip(results, boxes, strict=True)]
    right = reported & np.array(on, bool)
    visible = np.array([crowd.visibility(index) >= 0.5 for index in range(1, len(crowd))])
    return 1 - right.sum() / reported.sum(), right[visible].mean()


@pytest.mark.parametrize("dress", ["varied", "alike", "twins"])
def test_a_moving_camera_stays_with_its_person(dress):
    figures = {name: [] for name in DELIVERIES}
    for seed in range(3):
        crowd = Crowd(seed, dress=dress, camera="moving", width=480, height=360, fps=10, frames=90)
        frames, detections = list(crowd), {i: crowd.detections(i) for i in range(len(crowd))}
        for name, delivery in DELIVERIES.items():
            tracker = Entrant("strcf").create(delivery and Detector(delivery, detections, fps=10))
            tracker.init(frames[0], crowd.box(0), 0.0)
            results = [tracker.update(frames[i], crowd.time(i)) for i in range(1, len(crowd))]
            figures[name].append(shares(crowd, results))
    means = {name: np.mean(each, axis=0) for name, each in figures.items()}
    twins = dress == "twins"  # after they have crossed, it often cannot tell and says so
    for name in ("prompt", "late"):
        assert means[name][0] < (0.2 if twins else 0.05)
        assert means[name][1] > (0.5 if twins else 0.8)
    assert means["none"][0] < (0.35 if twins else 0.1)


def test_a_crowd_is_followed_with_the_cameras_motion_given():
    crowd, tracker = (
        Crowd(1, camera="moving", width=480, height=360, fps=10, frames=60),
        create_tracker(),
    )
    tracker.init(crowd.frame(0), crowd.box(0), 0.0)
    results = [
        tracker.update(
            crowd.frame(i),
            crowd.time(i),
            [(*each.box, each.score) for each in crowd.detections(i)],
            crowd.camera_motion(i),
        )
        for i in range(1, len(crowd))
    ]
    false_lock, coverage = shares(crowd, results)
    assert false_lock < 0.05
    assert coverage > 0.85


@pytest.mark.skipif(not CROWDS.is_dir(), reason="../shared/crowds is absent")
@pytest.mark.parametrize(
    ("delivery", "false_lock", "coverage"), [("prompt", 0.06, 0.8), ("late", 0.1, 0.75)]
)
def test_scores_on_a_real_crowd_hold(delivery, false_lock, coverage):
    clips = select_clips(find_clips(CROWDS), ["MOT16-09"])
    outcome = evaluate(clips, [Entrant("strcf", starts=1)], delivery=DELIVERIES[delivery])
    scores = score(outcome.runs, "strcf")
    assert scores.false_lock <= false_lock
    assert scores.coverage >= coverage
