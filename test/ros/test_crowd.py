"""The real node follows one person through a crowd, with a detector that is slow and late."""

from collections import deque

import pytest

from cf_tracker import Box
from cf_tracker.bridges.messages import box_from
from cf_tracker.evaluation.datasets import find_clips, select_clips
from cf_tracker.recordings.mot_file import read_detections
from cf_tracker.simulation.crowd import Crowd
from cf_tracker_ros.support.conversions import image_message
from test.pipeline.footage import stamp
from test.ros.robot import detections_message
from test.trackers.test_crowds import CROWDS

RATE, DELAY = 5, 0.2


def generated():
    crowd = Crowd(0, dress="alike", camera="moving", width=480, height=360, fps=10, frames=90)
    return crowd.fps, [(crowd.frame(i), crowd.box(i), crowd.detections(i)) for i in range(90)]


def real():
    """Without rivals, the tracker leaves this person for another after four seconds."""
    if not CROWDS.is_dir():
        pytest.skip("../shared/crowds is absent")
    (clip,) = select_clips(find_clips(CROWDS), ["PETS09-S2L1-3"])
    detections = read_detections(clip.detection_file).by_frame
    footage = zip(range(120), clip.frames(), clip.truth().tolist(), strict=False)
    return clip.open().fps, [
        (frame, Box(*box), detections.get(clip.first_frame + index, ()))
        for index, frame, box in footage
    ]


@pytest.mark.parametrize("source", [generated, real])
def test_one_person_is_followed_with_late_detections(source, spawn_node, connect):
    fps, footage = source()
    robot = connect(spawn_node(auto_start="never", detection_min_score=0.3))
    under_way, overlaps = deque(), []
    for index, (frame, box, detections) in enumerate(footage):
        while under_way and under_way[0][0] <= index:
            robot.detect(under_way.popleft()[1])
        tracks = robot.track(image_message(frame, stamp(index, fps))).detections
        if not index:
            robot.wait_until_detections_arrive(stamp(0, fps))
            assert robot.start(box, stamp(0, fps), detections[0].class_id).success
        overlaps += [box_from(track.bbox).overlap(box) for track in tracks]
        if index * RATE // fps > (index - 1) * RATE // fps:
            message = detections_message(stamp(index, fps), detections)
            under_way.append((index + DELAY * fps, message))
    right = sum(overlap >= 0.2 for overlap in overlaps)
    assert len(overlaps) - right < fps, "a second or more on something else"
    assert right > 0.75 * len(footage)
