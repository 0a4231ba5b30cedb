"""Tracks in one pipeline are each other's rivals."""

import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cf_tracker import Box
from cf_tracker.box import ONE_OBJECT
from test.pipeline.footage import pipeline_with, stamp
from test.trackers.stage import TARGET, frame_with, walk

BOX = Box(200, 220, 44, 44)


def follow(scenes, **values):
    """The tracks after each scene of twins, all of which are tracked from the first."""
    pipeline = pipeline_with(max_targets=len(scenes[0]), **values)
    for index, boxes in enumerate(scenes):
        pipeline.add_frame(frame_with(*((TARGET, box) for box in boxes)), stamp(index))
        for box in boxes if not index else ():
            pipeline.start(box)
        yield pipeline.tracks


@pytest.mark.parametrize("widths", [1.3, 3, 8])
def test_a_track_whose_target_vanishes_does_not_join_its_twins(widths):
    twin = BOX.moved(widths * BOX.w, 0)
    for gone, stayed in list(follow([(BOX, twin)] * 5 + [(twin,)] * 45))[5:]:
        assert not gone.visible
        assert stayed.visible
        assert stayed.result.box.overlap(twin) > 0.8


def test_each_keeps_its_own_twin_through_a_crossing():
    paths = walk(BOX, (3, 0), 70), walk(BOX.moved(200, 4), (-3, 0), 70)
    history = list(follow(list(zip(*paths, strict=True))))
    assert any("hidden" in track.reason for tracks in history for track in tracks)
    for track, path in zip(history[-1], paths, strict=True):
        assert track.visible
        assert track.result.box.overlap(path[-1]) > 0.7


steps = st.tuples(st.floats(-4, 4), st.floats(-4, 4))


@settings(max_examples=10)
@given(st.lists(steps, min_size=3, max_size=3), st.sampled_from(["default", "paper"]))
def test_two_ids_are_never_reported_on_one_object(steps, preset):
    """Three twins head for one spot, and stay there."""
    starts = [BOX.moved(-90, 0), BOX.moved(90, 0), BOX.moved(0, 90)]
    scenes = [
        [
            BOX.moved(rest * (start.x - BOX.x) + dx, rest * (start.y - BOX.y) + dy)
            for start, (dx, dy) in zip(starts, steps, strict=True)
        ]
        for rest in (max(1 - index / 15, 0) for index in range(22))
    ]
    for tracks in follow(scenes, preset=preset, tracker="dsst"):
        boxes = [track.result.box for track in tracks if track.visible]
        assert all(a.overlap(b) <= ONE_OBJECT for a, b in itertools.combinations(boxes, 2))
    assert boxes
