import dataclasses
import math
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cf_tracker import Box, Result, State
from cf_tracker.geometry.camera import Camera
from cf_tracker.geometry.mount import MountSettings
from cf_tracker.geometry.outline import Outline
from cf_tracker.geometry.ranging import TOO_CLOSE, depth_by_size, depth_in
from test.pipeline.footage import SCENE, camera_info, lose_target, pipeline_with, play, stamp

LENSES = [
    ("plumb_bob", [-0.3, 0.1, 0.002, -0.001, -0.01]),
    ("rational_polynomial", [0.5, -0.2, 0.001, 0.002, 0.03, 0.8, -0.1, 0.05]),
    ("equidistant", [-0.02, 0.04, -0.03, 0.005]),
    ("equidistant", [0.0] * 4),
]
BOX = Box(140, 90, 40, 60)
UP = (0, -1, 0)


def following(topic="/front/image", **values):
    pipeline = pipeline_with(topic=topic, initial_box=list(SCENE.box(0)), **values)
    pipeline.add_camera_info(camera_info())
    return play(pipeline, [0])


def flat(metres, shape=(240, 320)):
    return np.full(shape, metres, np.float32)


@pytest.mark.parametrize(("model", "lens"), LENSES)
@given(st.floats(-0.9, 0.9), st.floats(-0.7, 0.7), st.integers(0, 3), st.integers(0, 100))
def test_a_ray_undoes_opencvs_projection_with_binning_and_roi(model, lens, x, y, binning, offset):
    roi = SimpleNamespace(x_offset=offset, y_offset=7, width=600, height=300)
    info = camera_info(1280, 720, 500.0, distortion_model=model, d=lens, roi=roi, binning_x=binning)
    project = cv2.fisheye.projectPoints if model == "equidistant" else cv2.projectPoints
    point, still = np.array([[[x, y, 1.0]]]), np.zeros(3)
    u, v = project(point, still, still, np.reshape(info.k, (3, 3)), np.array(lens))[0].ravel()

    camera = Camera.from_info(info, rectified=False)
    ray = camera.ray((u + 0.5 - offset) / max(binning, 1), v + 0.5 - 7)
    assert camera.size == (600 // max(binning, 1), 300)
    assert ray == pytest.approx(point.ravel() / np.linalg.norm(point), abs=1e-6)


def test_the_middle_of_the_image_is_straight_ahead():
    assert Camera.from_info(camera_info(), rectified=False).ray(160, 120) == (0, 0, 1)


def test_a_fisheye_sees_behind_itself_and_a_folded_model_gives_no_ray():
    info = camera_info(focal=80.0, distortion_model="equidistant")
    assert Camera.from_info(info, False).ray(320, 120)[2] == pytest.approx(math.cos(2))
    info = camera_info(focal=80.0, distortion_model="plumb_bob", d=[-0.5, 0, 0, 0, 0])
    with pytest.raises(ValueError, match="outside the field"):
        Camera.from_info(info, False).ray(320, 120)


@pytest.mark.parametrize(
    ("topic", "kind", "rectified"),
    [
        ("/camera/image_rect_color", "auto", True),
        ("/direct/image_raw", "auto", False),
        ("/camera/image", "rectified", True),
        ("/camera/image_rect", "raw", False),
    ],
)
def test_a_rectified_image_is_read_by_the_projection_matrix(topic, kind, rectified):
    pipeline = following(topic, image_geometry=kind)
    plain = pipeline.bearing()
    lens = {"distortion_model": "plumb_bob", "d": LENSES[0][1]}
    pipeline.add_camera_info(camera_info(focal=200.0, p=camera_info().p, **lens))
    assert (pipeline.bearing() == plain) == rectified


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"focal": 0.0}, "calibrate the camera"),
        ({"focal": math.nan}, "calibrate the camera"),
        ({"distortion_model": "double_sphere", "d": [0.1]}, "'double_sphere'"),
        ({"distortion_model": "plumb_bob", "d": [math.inf]}, "does not fit"),
    ],
)
def test_a_bad_calibration_is_refused_and_the_last_good_one_holds(changes, cause):
    pipeline = following()
    before = pipeline.bearing()
    with pytest.raises(ValueError, match=cause):
        pipeline.add_camera_info(camera_info(**changes))
    pipeline.add_camera_info(camera_info(640, 480))
    assert pipeline.bearing() == before
    assert math.hypot(*before) == pytest.approx(1)


def test_a_calibration_for_another_resolution_gives_boxes_and_nothing_in_3d():
    pipeline = pipeline_with(initial_box=list(SCENE.box(0)), target_width=4.0)
    pipeline.add_camera_info(camera_info(640, 480))
    assert play(pipeline, range(3)).tracks[0].visible
    assert (pipeline.bearing(), pipeline.take_position()) == (None, None)
    assert pipeline.problems == {"camera_info": "it is for 640x480, not 320x240 images"}


def test_a_known_size_gives_a_position_once_a_frame_and_only_while_tracking():
    pipeline, box = following(target_width=4.0), SCENE.box(0)
    z = 300 * 4 / box.w
    position = pipeline.take_position()
    expected = (box.centre[0] - 160) * z / 300, (box.centre[1] - 120) * z / 300, z
    assert (position.stamp, position.point) == (stamp(0), pytest.approx(expected))
    assert pipeline.take_position() is None
    lose_target(pipeline, 1, frames=3)
    assert (pipeline.bearing(), pipeline.take_position()) == (None, None)


def test_a_clipped_or_hidden_box_gives_no_range_by_size():
    camera, result = Camera.from_info(camera_info(), False), Result(BOX, 1.0, State.TRACKING)
    assert depth_by_size(camera, result, 0, 1.8, UP) == pytest.approx(9)
    assert depth_by_size(camera, result, 0.8, 1.8, UP) == pytest.approx(6)
    assert depth_by_size(camera, dataclasses.replace(result, partly_hidden=True), 1, 1, UP) is None
    for move in [(-140, 0), (140, 0), (0, -95), (0, 90)]:
        clipped = dataclasses.replace(result, box=BOX.moved(*move))
        assert depth_by_size(camera, clipped, 1, 1, UP) is None


@pytest.mark.parametrize("hole", [0, np.nan, np.inf])
@given(seed=st.integers(0, 99), millimetres=st.booleans(), stride=st.integers(1, 2))
def test_depth_is_the_targets_despite_holes_speckles_and_background(
    hole, seed, millimetres, stride
):
    chance = np.random.default_rng(seed)
    depth = flat(20)
    depth[90:150, 156:166] = chance.normal(4, 0.05, (60, 10))
    depth[chance.random(depth.shape) < 0.03] = 0.5
    depth[chance.random(depth.shape) < 0.25] = hole
    if millimetres:
        depth = np.nan_to_num(depth * 1000, posinf=65535).astype(np.uint16)
    assert depth_in(depth[::stride, ::stride], BOX, (320, 240)) == pytest.approx(4, abs=0.06)


def test_depth_is_matched_by_stamp_whether_it_comes_before_or_after():
    pipeline = following(target_width=4.0)
    pipeline.add_depth(flat(5), stamp(0))
    pipeline.add_depth(flat(6), stamp(1))
    assert pipeline.take_position().point[2] == 5
    assert play(pipeline, [1]).take_position().point[2] == 6
    for index in (2, 3):
        assert play(pipeline, [index]).take_position() is None
    pipeline.add_depth(flat(7), stamp(2) + 3_000_000)
    position = pipeline.take_position()
    assert (position.stamp, position.point[2]) == (stamp(2), 7)


def test_late_depth_gives_no_position_of_a_target_that_is_no_longer_selected():
    pipeline = following()
    assert pipeline.take_position() is None
    play(pipeline, [1]).start(BOX)
    pipeline.add_depth(flat(5), stamp(0))
    assert pipeline.take_position() is None


def test_size_takes_over_when_depth_is_all_holes_or_stops():
    pipeline = following(target_width=4.0)
    pipeline.add_depth(flat(np.nan), stamp(0))
    assert pipeline.take_position().point[2] == pytest.approx(1200 / SCENE.box(0).w)
    positions = [play(pipeline, [index]).take_position() for index in range(1, 20)]
    assert positions[0] is None
    assert positions[-1].stamp == stamp(19)


def test_depth_that_trails_its_frames_is_used_however_late_the_track_starts():
    pipeline = pipeline_with(target_width=4.0)
    pipeline.add_camera_info(camera_info())
    for index in range(25):
        assert play(pipeline, [index]).take_position() is None
        pipeline.add_depth(flat(5), stamp(index))
        if index == 20:
            pipeline.start(SCENE.box(20))
        position = pipeline.take_position()
    assert (position.stamp, position.point[2]) == (stamp(24), 5)


def test_misconfigured_depth_is_named():
    pipeline = following()
    with pytest.raises(ValueError, match="424x240 depth is not aligned with 320x240"):
        pipeline.add_depth(flat(5, (240, 424)), stamp(0))
    for index in range(1, 20):
        play(pipeline, [index]).add_depth(flat(5), stamp(index + 1000))
        assert pipeline.take_position() is None
    assert "depth_tolerance" in pipeline.problems["depth"]


@pytest.mark.parametrize("hole", [0, np.nan, -np.inf])
@pytest.mark.parametrize("missing", [0.3, 0.5, 0.75])
def test_the_wall_behind_a_target_without_depth_is_not_its_range(hole, missing):
    depth = flat(9)
    depth[90:150, 140 : 150 + round(20 * missing)] = hole
    assert depth_in(depth, BOX, (320, 240)) in (None, TOO_CLOSE)


def test_a_target_that_is_too_close_for_the_depth_camera_has_no_range_by_size_either():
    pipeline = following(target_height=5.0)
    pipeline.add_depth(flat(-np.inf), stamp(0))
    assert pipeline.take_position() is None


def test_depth_that_came_before_the_first_image_is_checked_too():
    pipeline = pipeline_with(initial_box=list(SCENE.box(0)))
    pipeline.add_camera_info(camera_info())
    pipeline.add_depth(flat(4, (10, 500)), stamp(0))
    assert play(pipeline, [0]).take_position() is None
    assert pipeline.problems["depth"] == "500x10 depth is not aligned with 320x240 images"


@given(st.floats(-50, 50), st.floats(-10, 10), st.floats(3, 30), st.sampled_from([0, 180]))
def test_an_upright_targets_range_by_height_is_never_too_far(pitch, off_axis, distance, roll):
    mount = MountSettings(camera_pitch=pitch, camera_roll=roll).mount
    to_optical = np.array(mount.axes).T
    drop = distance * math.tan(math.radians(pitch + off_axis))
    ends = np.array([(distance, 0, 0.85 - drop), (distance, 0, -0.85 - drop)]) @ to_optical.T
    top, bottom = sorted(120 + 300 * ends[:, 1] / ends[:, 2])
    result = Result(Box(150, top, 20, bottom - top), 1.0, State.TRACKING)
    depth = depth_by_size(Camera.from_info(camera_info(), False), result, 0, 1.7, mount.axes[2])
    if depth is None:
        assert abs(pitch + off_axis) > 55 or top < 3 or bottom > 237
    else:
        assert 0.85 < depth / ends[:, 2].mean() < 1.01


def test_the_trackers_own_mount_counts_before_the_one_it_is_told():
    def depth(told, **values):
        pipeline = following(target_height=1.7, **values)
        pipeline.navigation.told_mount = MountSettings(camera_pitch=told).mount
        return pipeline.take_position().point[2]

    assert depth(45) == pytest.approx(depth(10, camera_pitch=45))
    assert depth(45) < 0.8 * depth(0)


def test_a_box_that_loses_one_side_is_not_whole_but_one_that_recedes_is():
    def wholeness(boxes):
        outline = Outline()
        return [outline.is_whole(i / 10, h, w, False) for i, (w, h) in enumerate(boxes)]

    assert all(wholeness((50 * 0.95**i, 80 * 0.95**i) for i in range(30)))
    assert all(wholeness((40 + 15 * math.sin(i), 100) for i in range(30)))
    hidden = wholeness([(50, 80)] * 5 + [(50, 45)] * 40 + [(30, 48)])
    assert hidden == [True] * 5 + [False] * 40 + [True]
