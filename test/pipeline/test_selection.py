import numpy as np
import pytest

from cf_tracker import Box, Tracker
from cf_tracker.pipeline import Configuration, Detection
from cf_tracker.pipeline.roster import CATCH_UP
from test.pipeline.footage import (
    ELSEWHERE,
    SCENE,
    frame,
    person,
    pipeline_with,
    play,
    running,
    stamp,
)

CORNER = Box(260.0, 180.0, 40.0, 40.0)


@pytest.fixture
def hints(monkeypatch):
    """The detections that each update of a real tracker was given, and their frame."""
    given, update = [], Tracker.update

    def recorded(self, image, stamp, detections, *rest, **more):
        given.append((list(detections), more["detected_in"]))
        return update(self, image, stamp, detections, *rest, **more)

    monkeypatch.setattr(Tracker, "update", recorded)
    return given


def test_a_click_takes_the_smallest_detection_under_it_or_else_a_box():
    pipeline = play(pipeline_with(auto_start="never", click_size=30), [0])
    crowd = Detection(SCENE.box(0).scaled(2, 2), "crowd", 0.99)
    pipeline.add_detections([crowd, person(0)], stamp(0))
    pipeline.click(*SCENE.box(0).centre)
    assert (pipeline.tracks[0].class_id, pipeline.tracks[0].result.box) == ("person", SCENE.box(0))

    track_id = pipeline.click(20, 25)
    assert pipeline.tracks[0].result.box == (5, 10, 30, 30)
    with pytest.raises(ValueError, match="outside the 320x240 image"):
        pipeline.click(321, 25)
    assert pipeline.selected_id == track_id


def test_a_selection_waits_for_its_frame_and_no_detection_gets_in_first():
    pipeline = play(pipeline_with(), [0])
    pipeline.select(SCENE.box(2), stamp(2), "car")
    pipeline.add_detections([Detection(ELSEWHERE)], stamp(0))
    assert play(pipeline, [1]).tracks == []
    (track,) = play(pipeline, [2]).tracks
    assert (track.class_id, track.result.box) == ("car", SCENE.box(2))


def test_a_waiting_selection_expires_or_is_cancelled():
    warnings = []
    pipeline = play(pipeline_with(warnings.append), [0])
    pipeline.select(SCENE.box(1), stamp(1))
    pipeline.stop()
    play(pipeline, [1]).select(SCENE.box(40), stamp(40))
    assert play(pipeline, range(2, 42)).tracks == []
    assert len(warnings) == 1
    assert "ahead of the newest image" in warnings[0]


def test_an_initial_box_starts_once():
    pipeline = play(pipeline_with(initial_box=list(SCENE.box(0))), range(5))
    (track,) = pipeline.tracks
    assert track.id == pipeline.selected_id
    assert track.result.box.overlap(SCENE.box(4)) > 0.6


def test_no_detection_stands_in_for_an_initial_box_that_is_refused():
    warnings = []
    pipeline = play(pipeline_with(warnings.append, initial_box=[700, 500, 50, 50]), [0])
    pipeline.add_detections([person(0)], stamp(0))
    assert pipeline.tracks == []
    assert "on a 320x240 image" in warnings[0]


@pytest.mark.parametrize(
    ("fit", "expected"), [("stretch", (200, 360, 80, 45)), ("letterbox", (200, 360, 80, 80))]
)
def test_a_detectors_coordinates_are_mapped_to_the_image(fit, expected):
    pipeline = pipeline_with(detection_size=[640, 640], detection_fit=fit)
    pipeline.add_frame(np.zeros((720, 1280), np.uint8), stamp(0))
    pipeline.add_detections([Detection(Box(100, 320, 40, 40))], stamp(0))
    assert pipeline.tracks[0].result.box == pytest.approx(expected)


def test_a_fast_target_is_caught_from_a_detection_ten_frames_late():
    pipeline, box = pipeline_with(), SCENE.box(0)
    wide = np.hstack([frame(0), frame(0)[::-1, ::-1] // 2])
    for index in range(11):
        pipeline.add_frame(np.roll(wide, 10 * index, axis=1), stamp(index))
    pipeline.add_detections([Detection(box)], stamp(0))
    assert pipeline.tracks[0].result.box.overlap(box.moved(100, 0)) > 0.6


def test_the_selection_never_falls_back_to_another_target():
    pipeline = play(pipeline_with(max_targets=2), [0])
    first, second = pipeline.start(SCENE.box(0)), pipeline.start(ELSEWHERE)
    assert pipeline.selected_id == second
    pipeline.stop(second)
    assert [track.id for track in running(play(pipeline, [1]))] == [first]
    assert pipeline.selected_id == ""

    assert pipeline.start(SCENE.box(1)) == pipeline.selected_id == first
    pipeline.start(ELSEWHERE)
    assert pipeline.click(*SCENE.box(1).centre) == first


def test_a_request_beyond_the_limit_replaces_the_oldest():
    pipeline = play(pipeline_with(max_targets=2), [0])
    ids = [pipeline.start(box) for box in (SCENE.box(0), ELSEWHERE, CORNER)]
    assert [track.id for track in running(pipeline)] == ids[1:]


@pytest.mark.parametrize(("mode", "count"), [("once", 1), ("always", 3)])
def test_detections_fill_the_room_without_doubling_a_target(mode, count):
    pipeline = pipeline_with(auto_start=mode, max_targets=5)
    others = [Detection(box, "person", 0.6) for box in (ELSEWHERE, ELSEWHERE.moved(2, 2), CORNER)]
    for index in range(2):
        play(pipeline, [index]).add_detections([*others, person(index)], stamp(index))
    assert len(pipeline.tracks) == count
    assert pipeline.selected_id == pipeline.tracks[0].id
    assert pipeline.tracks[0].result.box.overlap(SCENE.box(1)) > 0.6


def test_a_late_starter_catches_up_in_instalments(hints):
    prompt = play(pipeline_with(initial_box=list(SCENE.box(0))), range(30))
    pipeline = play(pipeline_with(max_targets=2), range(20))
    pipeline.start(ELSEWHERE)
    hints.clear()
    pipeline.start(SCENE.box(0), stamp(0))
    play(pipeline, [20])
    assert len(hints) <= 2 + CATCH_UP
    assert [track.visible for track in pipeline.tracks] == [True, False]
    assert "catching up" in pipeline.tracks[1].reason
    assert play(pipeline, range(21, 30)).tracks[1].result == prompt.tracks[0].result


def test_late_detections_of_the_targets_class_come_with_their_frame_and_once(hints):
    pipeline = play(pipeline_with(), [0])
    pipeline.start(SCENE.box(0), class_id="person")
    play(pipeline, range(1, 15))
    hints.clear()
    pipeline.add_detections([Detection(ELSEWHERE, "car"), person(2)], stamp(2))
    play(pipeline, [15, 16])
    (boxes, (image, time)), later = hints
    assert boxes == [(*SCENE.box(2), 0.8)]
    assert np.array_equal(image, frame(2))
    assert time == pytest.approx(2 / SCENE.fps)
    assert later == ([], None)
    assert pipeline.tracks[0].result.box.overlap(SCENE.box(16)) > 0.7


def test_what_was_detected_beside_a_new_target_is_its_rival_from_the_start():
    pipeline = play(pipeline_with(), [0])
    pipeline.add_detections([person(0), Detection(ELSEWHERE, "person", 0.6)], stamp(0))
    (track,) = play(pipeline, [1]).tracks
    assert any(rival.box.overlap(ELSEWHERE) > 0.7 for rival in track.result.decision.rivals)


def test_settings_change_under_a_track_or_are_refused_with_the_reason():
    pipeline = play(pipeline_with(max_targets=2), [0])
    pipeline.start(SCENE.box(0))
    pipeline.start(ELSEWHERE)
    for change, reason in [
        ({"max_targets": 1}, "2 tracks are running"),
        ({"give_up_after": 3}, "stop it first"),
        ({"initial_box": [1, 1, 9, 9]}, "has passed"),
    ]:
        with pytest.raises(ValueError, match=reason):
            pipeline.reconfigure(Configuration.from_values({"max_targets": 2} | change))
    pipeline.reconfigure(Configuration.from_values({"max_targets": 3, "click_size": 10}))
    pipeline.click(*CORNER.centre)
    assert [track.result.box.w for track in running(pipeline)][1:] == [40, 10]
