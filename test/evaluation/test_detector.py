import numpy as np
import pytest

from cf_tracker import Box, State
from cf_tracker.evaluation.detector import Delivery, Detector, DetectorFeed
from cf_tracker.evaluation.entrant import Entrant
from cf_tracker.pipeline import Detection, Pipeline

BOX = Box(30, 30, 32, 32)
NOISE = np.random.default_rng(0).integers(0, 256, (96, 96, 3), np.uint8)


class Recorder:
    """Notes each message as (its frame, the frame that it came before)."""

    def __init__(self):
        self.frames, self.arrivals = 0, []

    def receive(self, message):
        self.arrivals.append((message.frame, self.frames))

    def init(self, frame, box, stamp):
        self.update(frame, stamp)

    def update(self, frame, stamp):
        self.frames += 1


def play(tracker, frames, stamps):
    results = [tracker.init(frames[0], BOX, stamps[0])]
    return results + [tracker.update(*each) for each in zip(frames[1:], stamps[1:], strict=True)]


def arrivals(delivery, stamps):
    recorder = Recorder()
    play(DetectorFeed(recorder, Detector(delivery)), range(len(stamps)), stamps)
    return recorder.arrivals


@pytest.mark.parametrize("rate", [None, 30, 100])
def test_without_delay_each_message_comes_before_its_own_frame(rate):
    in_milliseconds = np.round(np.arange(60) / 30, 3)
    assert arrivals(Delivery(rate), in_milliseconds) == [(at, at) for at in range(60)]


def test_the_mean_rate_is_exact_when_it_does_not_divide_the_frame_rate():
    frames = [own for own, _ in arrivals(Delivery(5), 3 + np.arange(70) / 7)]
    assert (frames[:6], len(frames)) == ([0, 2, 3, 5, 6, 7], 50)


@pytest.mark.parametrize(("fps", "late"), [(30, 6), (25, 5), (7, 2)])
def test_a_message_comes_before_the_first_frame_that_is_late_enough(fps, late):
    pairs = arrivals(Delivery(5, 0.2), np.arange(100) / fps)
    assert {before - own for own, before in pairs} == {late}


def test_the_pipeline_gets_scores_stamps_and_empty_messages(monkeypatch):
    messages, add = [], Pipeline.add_detections

    def spy(pipeline, detections, stamp):
        settings = pipeline.configuration.pipeline
        assert (settings.auto_start, settings.detection_min_score) == ("never", 0.6)
        messages.append((list(detections), pipeline.newest.stamp - stamp))
        add(pipeline, detections, stamp)

    monkeypatch.setattr(Pipeline, "add_detections", spy)
    weak = [Detection(BOX, score=0.2)]
    detector = Detector(Delivery(delay=4, min_score=0.6), {8: weak}, first_frame=7)
    results = play(Entrant("strcf").create(detector), [NOISE] * 23, np.arange(23) / 5)
    assert messages == [(each, 3_800_000_000) for each in ([], weak, [])]
    assert results[-1].state is State.TRACKING


def test_a_delay_that_the_history_cannot_hold_is_an_error():
    tracker = Entrant("mosse").create(Detector(Delivery(delay=2)))
    with pytest.raises(ValueError, match="older than the history"):
        play(tracker, [NOISE] * 802, np.arange(802) / 400)


def test_a_track_that_was_given_up_stays_lost():
    tracker = Entrant("strcf", settings={"give_up_after": 0.3}).create(Detector(Delivery()))
    results = play(tracker, [NOISE] + [np.zeros_like(NOISE)] * 14, np.arange(15) / 5)
    assert {result.state for result in results[4:]} == {State.LOST}
