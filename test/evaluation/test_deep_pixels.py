import cv2
import numpy as np
import pytest

from cf_tracker.evaluation.datasets import find_clips
from cf_tracker.evaluation.entrant import Entrant
from cf_tracker.evaluation.runner import run_clip
from cf_tracker.evaluation.scenarios import stage
from cf_tracker.recordings.box_file import format_boxes
from test.evaluation.clips import thermal, write_clip
from test.pipeline.footage import SCENE, pipeline_with, stamp

FRAMES = 24


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("clips")
    (root / "thermal/img").mkdir(parents=True)
    for index in range(FRAMES):
        cv2.imwrite(str(root / f"thermal/img/{index}.png"), thermal(index))
    boxes = np.array([SCENE.box(index) for index in range(FRAMES)])
    (root / "thermal/groundtruth_rect.txt").write_text(format_boxes(boxes))
    write_clip(root / "visible", frames=3, seed=1)  # another car
    return root


def test_a_thermal_folder_is_tracked_as_the_node_would(folder):
    clip = find_clips(folder, SCENE.fps)[0]
    trace = run_clip(clip, [Entrant("strcf", starts=1)]).traces["strcf"][0]
    pipeline = pipeline_with(initial_box=clip.truth()[0].tolist())
    for index in range(FRAMES):
        pipeline.add_frame(thermal(index), stamp(index))
        assert pipeline.tracks[0].result.box == pytest.approx(trace.boxes[index], abs=0.01)
    assert pipeline.tracks[0].result.box.overlap(SCENE.box(FRAMES - 1)) > 0.6


@pytest.mark.parametrize("name", ["occlusion-1s", "cut"])
def test_a_loss_can_be_staged_in_deep_pixels(folder, name):
    clips = find_clips(folder, 4)
    scenario = stage(name, clips[0], clips, lead_in=1.0)
    run = run_clip(
        clips[0], [Entrant("strcf", starts=1), Entrant("opencv-kcf", starts=1)], scenario
    )
    reported = run.traces["strcf"][0].reported
    assert reported[: scenario.event.start].all()
    assert not reported[scenario.event.stop - 1]
