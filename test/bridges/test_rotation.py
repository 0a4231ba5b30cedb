import math

import cv2
import pytest

from cf_tracker.recordings.bags.definitions import builder
from test.pipeline.footage import SCENE, frame, pipeline_with, stamp


def test_the_angle_of_ldes_is_the_theta_of_both_messages():
    pipeline, box = pipeline_with(tracker="ldes"), SCENE.box(0)
    for index in range(11):
        clockwise = cv2.getRotationMatrix2D(box.centre, -2.0 * index, 1.0)
        image = cv2.warpAffine(frame(0), clockwise, (SCENE.width, SCENE.height))
        pipeline.add_frame(image, stamp(index))
        if not index:
            pipeline.start(box)
    tracks = builder().blank_tracks(1)
    builder().fill_tracks(tracks, stamp(10), "camera", pipeline.tracks)
    status = builder().status(tracks.header, "", pipeline.tracks)
    assert tracks.detections[0].bbox.center.theta == pytest.approx(math.radians(20), abs=0.06)
    assert status.tracks[0].bbox.center.theta == tracks.detections[0].bbox.center.theta
