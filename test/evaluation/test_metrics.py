from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cf_tracker.evaluation.clip import Clip
from cf_tracker.evaluation.metrics import overlaps, score
from cf_tracker.evaluation.persons import Person
from cf_tracker.evaluation.runner import ClipRun, Trace
from cf_tracker.evaluation.scenarios import Event

TRUE, HIDDEN, FAR = (0, 0, 10, 10), (np.nan,) * 4, (100, 0, 10, 10)


def trace(boxes, reported=None, seconds=None):
    ones = np.ones(len(boxes))
    flags = np.array(reported or ones, bool)
    return Trace(np.array(boxes, float), ones, flags, np.array(seconds or ones))


def run(truth, *traces, event=None):
    clip = Clip("group", "clip", Path(), Path())
    return ClipRun(clip, np.array(truth, float), {"t": list(traces)}, event)


def test_success_counts_visible_frames_whether_or_not_they_are_reported():
    # Overlaps of 1, 0.52 and 0 exceed 20, 11 and 0 of the 21 thresholds.
    estimates = trace([TRUE, (0, 0, 10, 5.2), FAR, FAR], [1, 0, 1, 1])
    scores = score([run([TRUE, TRUE, TRUE, HIDDEN], estimates)], "t")
    assert scores.success_auc == pytest.approx(31 / 63)
    assert scores.precision == pytest.approx(2 / 3)
    assert scores.false_lock == pytest.approx(2 / 3)
    assert scores.coverage == pytest.approx(1 / 3)


def test_the_bounds_of_right_and_precise_are_included():
    scores = score([run([TRUE, TRUE], trace([(0, 0, 10, 2), (20, 0, 10, 10)]))], "t")
    assert (scores.coverage, scores.precision) == (0.5, 1.0)


def test_auc_weighs_clips_and_false_lock_weighs_frames():
    scores = score([run([TRUE], trace([TRUE])), run([TRUE] * 9, trace([FAR] * 9))], "t")
    assert scores.success_auc == pytest.approx(10 / 21)
    assert scores.false_lock == pytest.approx(0.9)


def test_scores_are_means_over_the_starts():
    starts = trace([TRUE, TRUE], [1, 0]), trace([TRUE, FAR])
    scores = score([run([TRUE, TRUE], *starts)], "t")
    assert scores.success_auc_by_start == pytest.approx([20 / 21, 10 / 21])
    assert scores.false_lock == pytest.approx(0.25)


def test_a_takeover_is_a_second_of_wrong_frames_in_total():
    taken = trace([FAR] * 15 + [TRUE] * 10 + [FAR] * 15)
    spared = trace([FAR] * 40, [1] * 29 + [0] * 11)
    assert score([run([TRUE] * 40, each) for each in (taken, spared)], "t").takeovers == 0.5


def test_a_crowd_leaves_out_the_first_frame_and_covers_only_clear_frames():
    truth = np.array([TRUE] * 5 + [HIDDEN], float)
    person = Person("street", 1, range(6), truth, np.array([1, 0.5, 0.4, 1, 1, 0]))
    clip = Clip("group", "clip", Path(), Path(), person=person)
    estimates = trace([TRUE, TRUE, TRUE, FAR, TRUE, TRUE], [1, 1, 1, 1, 0, 1])
    scores = score([ClipRun(clip, truth, {"t": [estimates]}, fps=2)], "t")
    assert (scores.false_lock, scores.coverage, scores.takeovers) == (2 / 4, 1 / 3, 1)


def test_times_leave_out_the_first_frame():
    scores = score([run([TRUE] * 3, trace([TRUE] * 3, seconds=[9, 0.001, 0.003]))], "t")
    assert (scores.mean_ms, scores.p99_ms) == pytest.approx((2, 2.98))


def test_an_event_is_recovered_only_by_a_right_report():
    truth, event = [TRUE, HIDDEN, HIDDEN, TRUE, TRUE], Event(1, 3, 3, 5)
    late = trace([TRUE] * 5, [1, 1, 0, 0, 1])
    stranger_then_silent = trace([TRUE, TRUE, TRUE, FAR, TRUE], [1, 0, 0, 1, 0])
    scores = score([run(truth, each, event=event) for each in (late, stranger_then_silent)], "t")
    assert (scores.held_before, scores.recovered, scores.absent_reported) == (1, 0.5, 0.25)


boxes = st.tuples(st.integers(0, 15), st.integers(0, 15), st.integers(1, 15), st.integers(1, 15))


@given(boxes, boxes)
def test_overlap_equals_a_count_of_pixels(first, second):
    masks = np.zeros((2, 30, 30), bool)
    for mask, (x, y, w, h) in zip(masks, (first, second), strict=True):
        mask[y : y + h, x : x + w] = True
    counted = masks.all(axis=0).sum() / masks.any(axis=0).sum()
    assert overlaps(np.array([first], float), np.array([second], float)) == pytest.approx([counted])


def test_curves_equal_those_of_the_got10k_toolkit():
    otb = pytest.importorskip("got10k.experiments.otb")
    random = np.random.default_rng(0)
    truth = random.uniform(10, 120, (500, 4))
    estimates = np.abs(truth + random.normal(0, 12, truth.shape))
    # Its constructor would download the data set.
    success, precision = otb.ExperimentOTB._calc_curves(
        SimpleNamespace(nbins_iou=21, nbins_ce=51),
        otb.rect_iou(estimates, truth),
        otb.center_error(estimates, truth),
    )
    scores = score([run(truth, trace(estimates))], "t")
    assert scores.success_curve == pytest.approx(success)
    assert scores.precision_curve == pytest.approx(precision)
    assert (scores.success_auc, scores.precision) == pytest.approx((success.mean(), precision[20]))
