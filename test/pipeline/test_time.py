import cv2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cf_tracker import Box, State, create_tracker
from cf_tracker.pipeline.timeline import Step, Timeline
from test.pipeline.footage import SCENE, frame, person, pipeline_with, play, running, stamp

SECOND = 10**9


def started(**values):
    return play(pipeline_with(initial_box=list(SCENE.box(0)), **values), range(10))


def assert_still_tracking(pipeline, box):
    (track,) = pipeline.tracks
    assert (track.id, track.visible) == ("1", True)
    assert track.result.box.overlap(box) > 0.6


def arrive(pipeline, indices, stamped=0.0, arrived=0.0):
    """Frames as a live camera's, but stamped and arriving that many seconds later."""
    return [
        pipeline.add_frame(frame(i), stamp(i) + round(stamped * SECOND), i / SCENE.fps + arrived)
        for i in indices
    ]


def live(**values):
    pipeline = pipeline_with(initial_box=list(SCENE.box(0)), **values)
    arrive(pipeline, range(10))
    return pipeline


@pytest.mark.parametrize("step", [-1.6e9, -3600, -18, -0.5, -0.1, 0.2, 0.9, 3, 18, 3e8])
def test_a_clock_step_costs_no_track(step):
    pipeline = live(give_up_after=2.0)
    processed = arrive(pipeline, range(10, 20), stamped=step)
    assert all(processed[1:])
    assert_still_tracking(pipeline, SCENE.box(19))


def test_a_paused_recording_costs_no_track():
    pipeline = live()
    arrive(pipeline, range(10, 12), arrived=60)
    assert_still_tracking(pipeline, SCENE.box(11))


@pytest.mark.parametrize("stamped", [15, 3600, -500, -1 / SCENE.fps])
def test_a_long_outage_ends_the_track_whatever_the_cameras_clock_did_meanwhile(stamped):
    pipeline = live()
    arrive(pipeline, [10], stamped, arrived=15)
    (track,) = pipeline.tracks
    assert (track.ended, pipeline.selected_id) == (True, "")
    assert "given up" in track.reason


def test_an_outage_is_noticed_in_a_recording_that_is_played_fast():
    timeline = Timeline()
    for index in [*range(10), 460]:
        timeline.advance(stamp(index, 30), index / 30 / 8)
    assert timeline.time == pytest.approx(460 / 30)


@pytest.mark.parametrize("missing", [15, 45, 100])
def test_a_gap_ages_a_track_as_in_the_library(missing):
    pipeline, tracker = live(), create_tracker(give_up_after=10.0)
    tracker.init(frame(0), SCENE.box(0), 0.0)
    for index in [*range(1, 10), *range(10 + missing, 25 + missing)]:
        expected = tracker.update(frame(index), (stamp(index) - stamp(0)) / SECOND)
        if index >= 10:
            arrive(pipeline, [index])
            assert pipeline.tracks[0].result == expected


def test_a_box_goes_on_trial_after_a_long_gap():
    tracker = create_tracker()
    tracker.init(frame(0), SCENE.box(0), 0.0)
    tracker.update(frame(1), 0.03)
    result = tracker.update(frame(2), 5.0)
    assert "vindicated" in {each.model for each in result.decision.ratings}
    assert result.state is State.TRACKING


@pytest.mark.parametrize("restart", [False, True])
@pytest.mark.parametrize(
    "order", [[11, 10, 12], [10, 10, 10, 11], [13, 11, 12, 14], [12, 13, 16], [10, 9, 11]]
)
def test_reordered_repeated_and_dropped_frames_cost_no_track(order, restart):
    assert_still_tracking(play(started(restart_on_time_jump=restart), order), SCENE.box(order[-1]))


def test_an_overtaken_frame_changes_nothing():
    pipeline = started()
    before = pipeline.tracks
    assert not pipeline.add_frame(frame(7), stamp(7))
    assert pipeline.tracks == before


@pytest.mark.parametrize("fixed", [0, stamp(9)])
def test_stamps_may_go_blank_or_freeze(fixed):
    pipeline = started()
    for index in range(10, 20):
        assert pipeline.add_frame(frame(index), fixed, arrival=index / 30)
    assert_still_tracking(pipeline, SCENE.box(19))


def test_a_detection_from_before_a_clock_step_finds_its_frame():
    pipeline = play(pipeline_with(), range(5))
    pipeline.add_frame(frame(5), stamp(5) - 100 * SECOND)
    pipeline.add_detections([person(2)], stamp(2))
    assert_still_tracking(pipeline, SCENE.box(5))


def test_a_bag_loop_fires_the_initial_box_again_only_when_asked_to():
    pipeline = play(started(restart_on_time_jump=True), range(10, 20))
    first_pass = pipeline.tracks[0].result.box
    new, old = play(pipeline, range(20)).tracks
    assert (old.id, old.reason) == ("1", "time jumped back")
    assert new.id == pipeline.selected_id == "2"
    assert new.result.box == pytest.approx(first_pass)

    in_flight = play(started(), [*range(10, 20), *range(20)])
    assert [track.id for track in in_flight.tracks] == ["1"]


@pytest.mark.parametrize("restart", [False, True])
def test_a_bag_loop_lets_a_detection_start_again_only_when_asked_to(restart):
    pipeline = play(pipeline_with(restart_on_time_jump=restart), range(20))
    pipeline.add_detections([person(19)], stamp(19))
    pipeline.stop()
    play(pipeline, [0]).add_detections([person(0)], stamp(0))
    assert len(running(pipeline)) == restart


@pytest.mark.parametrize("factor", [0.5, 2])
def test_a_change_of_resolution_costs_no_track(factor):
    pipeline = started()
    for index in range(10, 14):
        pipeline.add_frame(cv2.resize(frame(index), None, fx=factor, fy=factor), stamp(index))
        pipeline.add_detections([person(9)], stamp(9))
    assert_still_tracking(pipeline, Box(*(factor * value for value in SCENE.box(13))))


@pytest.mark.parametrize("fps", [1, 5, 240])
def test_the_timeline_keeps_the_pace_of_any_steady_camera(fps):
    timeline, times = Timeline(), []
    for index in range(12):
        timeline.advance(stamp(index, fps), index / fps)
        times.append(timeline.time)
    assert times[11] - times[1] == pytest.approx(10 / fps)


@given(st.lists(st.integers(0, 2**61) | st.integers(0, 60).map(stamp), min_size=2))
def test_the_timeline_moves_forward_in_bounded_steps_whatever_the_stamps(stamps):
    timeline = Timeline()
    timeline.advance(stamps[0], 0.0)
    for each in stamps[1:]:
        before = timeline.time
        if timeline.advance(each, 0.0) is not Step.OVERTAKEN:
            assert 0 < timeline.time - before <= 4.001


def test_a_long_catch_up_is_spread_over_frames():
    pipeline = play(pipeline_with(history_seconds=10.0), range(100))
    pipeline.start(SCENE.box(0), stamp(0))
    visible = [play(pipeline, [index]).tracks[0].visible for index in range(100, 104)]
    assert visible == [False, False, True, True]
    assert_still_tracking(pipeline, SCENE.box(103))
