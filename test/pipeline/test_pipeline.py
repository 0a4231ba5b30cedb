import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cf_tracker import Box
from cf_tracker.pipeline import MAX_DETECTIONS, Configuration, Detection, Pipeline
from test.pipeline.footage import ELSEWHERE, SCENE, frame, stamp


def pipeline_with(warn=print, **values):
    return Pipeline(Configuration.from_values(values), image_topic="/front/image", warn=warn)


def play(pipeline, indices):
    for index in indices:
        pipeline.add_frame(frame(index), stamp(index))
    return pipeline


def person(index):
    return Detection(SCENE.box(index), "person", 0.8)


def running(pipeline):
    return [track for track in pipeline.tracks if not track.ended]


def lose_target(pipeline, first):
    for index in range(first, first + 90):
        pipeline.add_frame(np.zeros_like(frame(0)), stamp(index))
        if not running(pipeline):
            break
    return index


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
    assert [track.id for track in play(used, [40]).tracks] == [second]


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
    pipeline = play(pipeline_with(auto_start="never"), [0])
    pipeline.add_detections([person(0)], stamp(0))
    pipeline.add_detections([], stamp(0))
    with pytest.raises(ValueError, match="none of the 0 current detections"):
        pipeline.start_on_detection()
    pipeline.add_detections([person(0)], stamp(0))
    with pytest.raises(ValueError, match="older than the history"):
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


def test_hints_are_this_frames_detections_of_the_targets_class(monkeypatch):
    pipeline = play(pipeline_with(), [0])
    pipeline.start(SCENE.box(0), class_id="person")
    kind, hints = type(Configuration.from_values({}).create_tracker()), []
    update = kind.update

    def recorded(self, image, stamp, detections):
        hints.append(list(detections))
        return update(self, image, stamp, detections)

    monkeypatch.setattr(kind, "update", recorded)
    pipeline.add_detections([Detection(ELSEWHERE, "car"), person(2)], stamp(2))
    play(pipeline, [1, 2, 3])
    assert hints == [[], [SCENE.box(2)], []]


def test_a_change_of_image_size_ends_the_track():
    pipeline = play(pipeline_with(), [0])
    pipeline.start(SCENE.box(0))
    pipeline.add_frame(frame(1)[::2, ::2], stamp(1))
    assert pipeline.tracks[0].reason == "the image size changed to 160x120"
    with pytest.raises(ValueError, match="older than the history"):
        pipeline.start(ELSEWHERE, stamp(0))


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
    st.tuples(st.just(Pipeline.start_on_detection)),
    st.tuples(st.just(Pipeline.stop), st.sampled_from(["", "1", "2"])),
)


@settings(max_examples=60)
@given(st.lists(calls, min_size=8, max_size=25))
def test_any_order_of_calls_keeps_the_promises(sequence):
    pipeline = pipeline_with(auto_start="always")
    ended = set()
    for call, *arguments in sequence:
        before = pipeline.tracks
        try:
            call(pipeline, *arguments)
        except ValueError:
            assert call not in (Pipeline.add_frame, Pipeline.add_detections)
            assert pipeline.tracks == before
        ids = [track.id for track in running(pipeline)]
        assert ids == ([pipeline.selected_id] if pipeline.selected_id else [])
        assert not ended.intersection(ids)
        ended.update(track.id for track in pipeline.tracks if track.ended)
