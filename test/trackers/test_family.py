"""What every name promises, in both presets. Kept lean: it runs some forty times."""

import functools
import math
import subprocess
import sys

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cf_tracker import Box, tracker_names, tracker_settings
from cf_tracker.tracking.settings import TrackSettings
from test.trackers import stage
from test.trackers.stage import BAR, GROUND, NETWORKS, RUNNABLE, Run, frame_with, is_on, walk

BOX = Box(300, 220, 48, 40)
FIXED_SIZE = {"mosse", "csk", "kcf", "cn", "cflb", "hcf"}
UNSTEADY_SIZE = {"stc"}
"""Its size follows the height of its peak, which a zoom need not change."""

target_at = functools.lru_cache(maxsize=128)(stage.target_at)
names = pytest.mark.parametrize("name", tracker_names())
presets = pytest.mark.parametrize("preset", ["default", "paper"])


def follow(name, preset, first, path):
    run = Run(name, first, preset, frame=target_at(first))
    return [run.see(target_at(box)) for box in path]


def precision(name, preset):
    """Pixels. Without Newton steps a paper's peak is a whole cell, which is up to 4 pixels."""
    if name in ("hcf", *NETWORKS):  # a network has 16 of them to a cell
        return 4.5
    return 2.5 if tracker_settings(name, preset).newton_steps else 3.5


@names
@presets
def test_a_still_scene_holds_the_box(name, preset):
    results = follow(name, preset, BOX, [BOX] * 15)
    assert results[-1].box.centre == pytest.approx(BOX.centre, abs=0.5)
    assert results[-1].box[2:] == pytest.approx(BOX[2:], rel=0.04)
    assert all(result.state == "tracking" and result.confidence > 0.8 for result in results)


@names
@presets
def test_known_shifts_are_followed(name, preset):
    path = walk(BOX, (2.3, -1.4) if preset == "paper" else (-2.3, 1.4), 14)
    pairs = zip(follow(name, preset, BOX, path), path, strict=True)
    assert max(math.dist(r.box.centre, b.centre) for r, b in pairs) < precision(name, preset)


@names
@pytest.mark.parametrize(("preset", "zoom"), [("default", 1.01), ("paper", 0.99)])
def test_known_zooms_are_followed_by_those_that_measure_size(name, preset, zoom):
    path = [BOX.scaled(zoom**i, zoom**i) for i in range(1, 21)]
    box = follow(name, preset, BOX, path)[-1].box
    assert math.dist(box.centre, BOX.centre) < 6
    if name not in UNSTEADY_SIZE:
        assert box.side == pytest.approx(
            BOX.side if name in FIXED_SIZE and preset == "paper" else path[-1].side, 0.08
        )


@names
@presets
def test_grey_frames_are_tracked(name, preset):
    path = [BOX, *walk(BOX, (2, 1), 6)]
    first, *frames = (cv2.cvtColor(target_at(box), cv2.COLOR_BGR2GRAY) for box in path)
    run = Run(name, BOX, preset, frame=first)
    assert is_on([run.see(frame) for frame in frames][-1], path[-1], 0.75)


@names
@pytest.mark.parametrize(
    ("preset", "box"),
    [
        ("paper", Box(-8, -8, 40, 40)),
        ("default", Box(600, 440, 40, 40)),
        ("paper", Box(200, 200, 200, 8)),
        ("default", Box(300, 200, 8, 8)),
    ],
)
def test_edges_and_odd_shapes_are_tracked(name, preset, box):
    least = 0.3 if name == "siamese" else 0.5  # the network draws no box as thin as 25:1
    path = walk(box, (-0.7, -0.3) if box.x > 310 else (0.7, 0.3), 5)
    assert follow(name, preset, box, path)[-1].box.overlap(path[-1]) > least


@names
@presets
def test_bad_boxes_change_nothing_and_a_restart_repeats_the_results(name, preset):
    path = walk(BOX, (3, 2), 4)
    run = Run(name, BOX, preset, frame=target_at(BOX))
    expected = [run.see(target_at(box)) for box in path]
    run.tracker.init(target_at(BOX), BOX, stamp=0.0)
    run.count = 0
    for bad in [(100, 100, 0, 0), (900, 100, 40, 40), (math.nan, 0, 40, 40), "box"]:
        with pytest.raises(ValueError, match="box"):
            run.tracker.init(GROUND, bad)
    assert [run.see(target_at(box)) for box in path] == expected


@names
@presets
def test_a_blank_is_not_reported_and_the_default_gets_its_target_back(name, preset):
    run, blank = Run(name, BOX, preset, frame=target_at(BOX)), np.zeros_like(GROUND)
    assert is_on([run.see(target_at(BOX)) for _ in range(4)][-1], BOX)
    for result in [run.see(blank) for _ in range(3)]:
        assert (result.state, result.confidence < 0.5) == ("coasting", True)
        assert np.isfinite(result.box).all()
    if preset == "default":
        moved = BOX.moved(120, -60)
        assert any(is_on(run.see(target_at(moved)), moved) for _ in range(45))


@names
def test_a_start_on_a_blank_frame_is_finite_and_not_trusted(name):
    tracker, blank = stage.new_tracker(name, "paper"), np.zeros_like(GROUND)
    tracker.init(blank, BOX)
    assert tracker.update(blank).state != "tracking"
    assert np.isfinite(tracker.update(target_at(BOX)).box).all()


@settings(max_examples=40)
@given(st.sampled_from(RUNNABLE), st.data())
def test_a_setting_at_an_end_of_its_range_gives_finite_results(name, data):
    declared = tracker_settings(name).declarations()
    ends = {
        setting: (False, True) if each.kind is bool else (each.low, each.high)
        for setting, each in declared.items()
        if each.kind is not str and setting not in TrackSettings.declarations()
    }
    setting = data.draw(st.sampled_from(sorted(ends)))
    run = Run(
        name, BOX, frame=target_at(BOX), **{setting: data.draw(st.sampled_from(ends[setting]))}
    )
    for frame in (target_at(BOX.moved(2, 1)), target_at(BOX), GROUND):
        result = run.see(frame)
        assert np.isfinite([*result.box, result.confidence, result.angle]).all()


def turned_by(angle):
    turn = cv2.getRotationMatrix2D(np.subtract(BOX.centre, 0.5), -math.degrees(angle), 1.0)
    return cv2.warpAffine(target_at(BOX), turn, GROUND.shape[1::-1])


@presets
@pytest.mark.parametrize("step", [0.04, -0.04])
def test_ldes_measures_clockwise_rotation(preset, step):
    run = Run("ldes", BOX, preset)
    result = [run.see(turned_by(step * i)) for i in range(1, 31)][-1]
    assert result.angle == pytest.approx(step * 30, abs=0.08)
    assert result.box.overlap(BOX) > 0.8


def test_ldes_keeps_its_angle_when_a_detection_reframes_the_box():
    run, larger = Run("ldes", BOX), BOX.scaled(1.35, 1.35)
    for step in range(1, 16):
        run.see(turned_by(0.04 * step))
    result = [run.see(turned_by(0.6), [larger]) for _ in range(8)][-1]
    assert result.box.overlap(larger) > 0.8
    assert result.angle == pytest.approx(0.6, abs=0.08)


def test_parts_follows_a_target_that_is_half_hidden():
    box, bar = Box(200, 200, 80, 80), Box(290, 150, 200, 200)
    path, run = walk(box, (2, 0), 25), Run("parts", box, "paper")
    result = [run.see(frame_with((stage.TARGET, each), (BAR, bar))) for each in path][-1]
    assert path[-1].intersection(bar).area == box.area / 2
    assert result.box.overlap(path[-1]) > 0.85


def test_strcf_loads_no_kernels_of_the_others():
    script = "import sys, cf_tracker; cf_tracker.create_tracker(); print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    others = "numeric.spectra", "numeric.components", "features.pixels", "imaging.warping"
    assert "cf_tracker.filters.admm" in loaded
    assert not loaded & {"onnxruntime", *(f"cf_tracker.{module}" for module in others)}
