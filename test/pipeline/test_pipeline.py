import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cf_tracker import Box
from cf_tracker.box import MAX_DETECTIONS
from cf_tracker.pipeline import Detection, Pipeline
from test.pipeline.footage import (
    ELSEWHERE,
    SCENE,
    frame,
    lose_target,
    person,
    pipeline_with,
    play,
    running,
    stamp,
)


def test_a_request_before_any_image_names_the_silent_topic():
    pipeline = pipeline_with()
    with pytest.raises(ValueError, match="/front/image"):
        pipeline.start(ELSEWHERE)
    with pytest.raises(ValueError, match="/front/image"):
        pipeline.start_on_detection()


def test_a_late_request_gives_what_a_prompt_one_would():
    prompt, late = play(pipeline_with(), [0]), play(pipeline_with(), range(11))
    prompt.start(SCENE.box(0))
    play(prompt, range(1, 11))
    late.start(SCENE.box(0), stamp(0))

    assert late.tracks == prompt.tracks
    assert late.tracks[0].result.box.overlap(SCENE.box(10)) > 0.6
    assert late.tracks[0].last_seen == stamp(10)


def test_a_second_start_is_a_fresh_one_with_a_new_id():
    used, fresh = play(pipeline_with(), [0]), play(pipeline_with(), range(3))
    first = used.start(ELSEWHERE)
    second = play(used, [1, 2]).start(SCENE.box(2))
    fresh.start(SCENE.box(2))

    new, old = play(used, [3, 4]).tracks
    assert new.result == play(fresh, [3, 4]).tracks[0].result
    assert used.selected_id == new.id == second != first
    assert (old.id, old.ended, old.reason) == (first, True, f"replaced by {second}")
    assert [track.id for track in play(used, range(5, 40)).tracks] == [second]


@pytest.mark.parametrize(
    "box", [(100, 100, 0, 0), (700, 500, 50, 50), (math.nan, 0, 9, 9), (50, 50, -20, 20)]
)
def test_a_bad_box_leaves_the_running_track(box):
    pipeline = play(pipeline_with(), [0])
    pipeline.start(SCENE.box(0))
    before = pipeline.tracks
    with pytest.raises(ValueError, match="on a 320x240 image"):
        pipeline.start(Box(*box))
    assert pipeline.tracks == before


def test_the_best_usable_detection_that_passes_the_filters_starts_a_track():
    pipeline = play(pipeline_with(detection_classes=["person", "dog"]), [0])
    pipeline.add_detections([Detection(ELSEWHERE, "person", 0.4)], stamp(0))
    assert pipeline.tracks == []

    others = [
        Detection(ELSEWHERE, "car", 0.99),
        Detection(ELSEWHERE, "dog", 0.7),
        Detection(ELSEWHERE, "dog", math.nan),
        Detection(Box(5, 5, 0, 0), "dog", 0.95),
    ]
    pipeline.add_detections([*others, person(0)], stamp(0))
    (track,) = pipeline.tracks
    assert track.class_id == "person"
    assert track.result.box == pytest.approx(SCENE.box(0))


def test_a_detection_waits_for_its_image():
    pipeline = pipeline_with()
    pipeline.add_detections([person(3)], stamp(3))
    assert play(pipeline, range(3)).tracks == []
    assert play(pipeline, [3]).tracks[0].result.box == pytest.approx(SCENE.box(3))


def test_detections_without_a_frame_are_ignored_with_the_reason():
    warnings = []
    pipeline = play(pipeline_with(warnings.append, history_seconds=0.1), range(10))
    pipeline.add_detections([person(0)], stamp(0))
    with pytest.raises(ValueError, match="older than the history"):
        pipeline.start_on_detection()
    for index in range(1000, 1040):
        pipeline.add_detections([person(0)], stamp(index))

    assert pipeline.tracks == []
    assert "older than the history" in warnings[0]
    assert "has not arrived" in warnings[-1]


def test_a_request_never_uses_a_stale_detection():
    pipeline = play(pipeline_with(auto_start="never", history_seconds=0.1), [0])
    pipeline.add_detections([person(0)], stamp(0))
    pipeline.add_detections([], stamp(0))
    with pytest.raises(ValueError, match="none of the 0 current detections"):
        pipeline.start_on_detection()
    pipeline.add_detections([person(0)], stamp(0))
    with pytest.raises(ValueError, match="older than the history"):
        play(pipeline, range(1, 6)).start_on_detection()
    pipeline.add_detections([person(5)], stamp(5))
    with pytest.raises(ValueError, match="since a jump in the image stamps"):
        play(pipeline, [100]).start_on_detection()


def test_too_many_detections_are_refused():
    with pytest.raises(ValueError, match="limit of 1000"):
        pipeline_with().add_detections([person(0)] * (MAX_DETECTIONS + 1), 0)


@pytest.mark.parametrize(("mode", "restarts"), [("once", 0), ("always", 1)])
def test_only_always_starts_again_after_giving_up(mode, restarts):
    pipeline = play(pipeline_with(auto_start=mode, give_up_after=0.5), [0])
    pipeline.add_detections([person(0)], stamp(0))
    index = lose_target(pipeline, 1) + 1
    (ended,) = pipeline.tracks
    assert "give_up_after" in ended.reason
    assert (ended.last_seen, pipeline.selected_id) == (stamp(0), "")

    play(pipeline, [index]).add_detections([person(index)], stamp(index))
    assert len(running(pipeline)) == restarts
    assert pipeline.selected_id == ""


def test_a_detection_never_replaces_a_target_seen_or_lost():
    pipeline = play(pipeline_with(auto_start="always"), [0])
    track_id = pipeline.start(SCENE.box(0))
    pipeline.add_detections([Detection(ELSEWHERE)], 0)
    lose_target(pipeline, 1)
    pipeline.add_detections([Detection(ELSEWHERE)], 0)
    assert [(track.id, track.result.state) for track in pipeline.tracks] == [(track_id, "lost")]


@pytest.mark.parametrize("mode", ["once", "always", "never"])
def test_after_a_stop_nothing_starts_until_asked(mode):
    pipeline = play(pipeline_with(auto_start=mode), [0])
    assert pipeline.stop() == []
    pipeline.add_detections([person(0)], stamp(0))
    assert pipeline.tracks == []

    track_id = pipeline.start_on_detection()
    with pytest.raises(ValueError, match=f"'other'; running: {track_id}"):
        pipeline.stop("other")
    assert pipeline.stop(track_id) == [track_id]
    pipeline.add_detections([person(0)], stamp(0))
    assert running(pipeline) == []


def test_unstamped_frames_are_tracked_by_arrival_time():
    pipeline = pipeline_with()
    for index in range(8):
        pipeline.add_frame(frame(index), 0, arrival=50 + index / 30)
        pipeline.add_detections([person(index)], 0)
    (track,) = pipeline.tracks
    assert track.visible
    assert track.result.box.overlap(SCENE.box(7)) > 0.6


boxes = st.builds(Box, *[st.floats(-50, 300) | st.just(math.nan)] * 4) | st.just(ELSEWHERE)
indices = st.integers(0, 9)
stamps = indices.map(stamp) | st.sampled_from([0, 1, stamp(10**6)])
calls = st.one_of(
    st.tuples(st.just(Pipeline.add_frame), indices.map(frame), stamps),
    st.tuples(st.just(Pipeline.add_detections), st.lists(st.builds(Detection, boxes)), stamps),
    st.tuples(st.just(Pipeline.start), boxes, stamps),
    st.tuples(st.just(Pipeline.select), boxes, stamps),
    st.tuples(st.just(Pipeline.click), *[st.floats(-50, 400) | st.just(math.nan)] * 2),
    st.tuples(st.just(Pipeline.start_on_detection)),
    st.tuples(st.just(Pipeline.stop), st.sampled_from(["", "1", "2"])),
)


@settings(max_examples=60)
@given(st.lists(calls, min_size=8, max_size=25), st.integers(1, 3), st.booleans())
def test_any_order_of_calls_keeps_the_promises(sequence, room, restart):
    pipeline = pipeline_with(auto_start="always", max_targets=room, restart_on_time_jump=restart)
    ended = set()
    for call, *arguments in sequence:
        before = pipeline.tracks
        try:
            call(pipeline, *arguments)
        except ValueError:
            assert call not in (Pipeline.add_frame, Pipeline.add_detections)
            assert pipeline.tracks == before
        ids = [track.id for track in running(pipeline)]
        assert len(set(ids)) == len(ids) <= room
        assert pipeline.selected_id in ["", *ids]
        assert not ended.intersection(ids)
        ended.update(track.id for track in pipeline.tracks if track.ended)
