import signal
from pathlib import Path

import numpy as np
import pytest
from rcl_interfaces.srv import DescribeParameters, GetParameters
from rclpy.qos import qos_profile_sensor_data

from cf_tracker import Box
from cf_tracker.bridges.messages import box_from, stamp_from
from cf_tracker.pipeline import Configuration, Detection
from cf_tracker.recordings.video import VideoReader
from cf_tracker_ros.msg import TrackStatus
from cf_tracker_ros.support.conversions import image_message
from test.pipeline.footage import ELSEWHERE, SCENE, frame, stamp
from test.ros.robot import detections_message, scene_image
from test.trackers.stage import MODELS, needs_models

AERIAL = Path(__file__).parents[3] / "shared/sequences/aerial/boat1"


def test_a_track_from_start_to_stop(spawn_node, connect, namespace):
    robot = connect(spawn_node())
    refusal = robot.start(SCENE.box(0))
    assert (refusal.success, refusal.id) == (False, "")
    assert f"{namespace}/image" in refusal.message

    assert [robot.track(scene_image(index)).detections for index in range(6)] == [[]] * 6
    started = robot.start(SCENE.box(0), stamp(0), "person")
    assert started.success
    assert "minimum" in robot.start(Box(0, 0, 0, 0)).message
    assert "ahead of the newest image" in robot.start(ELSEWHERE, stamp(500)).message
    assert not robot.stop("other").success

    for index in range(6, 20):
        image = scene_image(index)
        (track,) = robot.track(image).detections
        assert (track.id, track.header) == (started.id, image.header)
        assert box_from(track.bbox).overlap(SCENE.box(index)) > 0.5
    status = robot.status_when(lambda status: status.header == image.header)
    (reported,) = status.tracks
    hypothesis = track.results[0].hypothesis
    assert status.selected_id == reported.id == started.id
    assert (reported.state, reported.bbox) == (TrackStatus.TRACKING, track.bbox)
    assert reported.class_id == hypothesis.class_id == "person"
    assert 0 < reported.confidence == hypothesis.score <= 1
    assert reported.last_seen == image.header.stamp

    assert robot.stop().success
    (ended,) = robot.show(scene_image(20)).tracks
    assert (ended.state, ended.reason) == (TrackStatus.ENDED, "stopped on request")
    assert robot.track(scene_image(21)).detections == []


def test_an_unseen_target_leaves_tracks_and_is_given_up(spawn_node, connect):
    robot = connect(spawn_node(give_up_after=3))
    robot.show(scene_image(0))
    robot.start(SCENE.box(0))
    states = []
    for index in range(5, 120, 5):
        blank = image_message(np.zeros_like(frame(0)), stamp(index))
        states += [track.state for track in robot.show(blank).tracks]
    assert TrackStatus.LOST in states
    assert states[-1] == TrackStatus.ENDED
    assert not any(message.detections for message in robot.tracks[-10:])


def test_a_request_that_overtakes_its_image_waits_for_it(spawn_node, connect):
    robot = connect(spawn_node())
    robot.show(scene_image(0))
    robot.node.create_timer(0.1, lambda: robot.camera.publish(scene_image(9)))
    assert robot.start(SCENE.box(9), stamp(9)).success
    assert box_from(robot.track(scene_image(10)).detections[0].bbox).overlap(SCENE.box(10)) > 0.7


def test_a_best_effort_camera_and_detector_are_heard(spawn_node, connect):
    qos = qos_profile_sensor_data
    robot = connect(spawn_node(), image_qos=qos, detections_qos=qos)
    robot.show(scene_image(0))
    message = detections_message(stamp(0), [Detection(SCENE.box(0))])
    message.detections[0].results = []
    (track,) = robot.detect_until_started(message).tracks
    assert box_from(track.bbox) == pytest.approx(SCENE.box(0))


def test_a_request_can_take_the_best_detection(spawn_node, connect):
    robot = connect(spawn_node(auto_start="never", detection_classes="[0, 2]"))
    robot.show(scene_image(0))
    assert "no current detections" in robot.start_on_detection().message
    detections = [Detection(ELSEWHERE, "1", 0.9), Detection(SCENE.box(0), "2", 0.7)]

    def accepted():
        robot.detector.publish(detections_message(stamp(0), detections))
        return robot.start_on_detection().id

    track_id = robot.wait("a start", accepted)
    (track,) = robot.show(scene_image(1)).tracks
    assert (track.id, track.class_id) == (track_id, "2")


def test_a_bad_image_is_skipped_and_the_track_goes_on(spawn_node, connect):
    robot = connect(spawn_node())
    robot.show(scene_image(0))
    track_id = robot.start(SCENE.box(0)).id
    bad = scene_image(1)
    bad.encoding = "h264"
    robot.camera.publish(bad)
    robot.wait_for_log("encoding 'h264'")
    assert robot.track(scene_image(2)).detections[0].id == track_id
    assert stamp(1) not in [stamp_from(message.header.stamp) for message in robot.tracks]


def test_the_newest_frame_wins(spawn_node, connect):
    robot = connect(spawn_node(), image_qos=20)
    robot.track(scene_image(0))
    robot.process.send_signal(signal.SIGSTOP)
    images = [image_message(frame(0)[:32, :32], stamp(index)) for index in range(1, 21)]
    for image in images:
        robot.camera.publish(image)
    robot.process.send_signal(signal.SIGCONT)
    robot.wait("the last frame", lambda: robot.tracks[-1].header == images[-1].header)
    assert len(robot.tracks) < 1 + len(images)


def test_an_idle_node_reports_without_a_clock_and_names_the_silent_topic(
    spawn_node, connect, namespace
):
    robot = connect(spawn_node(use_sim_time=True, camera_timeout=1.0))
    robot.wait_for_log(f"no image on {namespace}/image")
    assert len(robot.statuses) > 1
    assert not any(status.tracks or status.selected_id for status in robot.statuses)


def test_parameters_are_described_and_change_or_say_why_not(spawn_node, connect):
    robot = connect(spawn_node(tracker="dsst", give_up_after=4, auto_strat="never"))

    def call(kind, name, **fields):
        return robot.ask(kind, f"cf_tracker/{name}_parameters", **fields)

    configuration = Configuration.from_values({"tracker": "dsst"})
    declarations = configuration.pipeline.declarations() | configuration.tracker.declarations()
    descriptors = call(DescribeParameters, "describe", names=list(declarations)).descriptors
    for descriptor, declaration in zip(descriptors, declarations.values(), strict=True):
        assert descriptor.description.startswith(declaration.description)
        if declaration.kind in (int, float) and not declaration.many:
            (limits,) = [*descriptor.integer_range, *descriptor.floating_point_range]
            assert (limits.from_value, limits.to_value) == (declaration.low, declaration.high)

    assert call(GetParameters, "get", names=["give_up_after"]).values[0].double_value == 4
    assert robot.set_parameter("give_up_after", 5.0).successful
    assert robot.set_parameter("detection_classes", ["dog"]).successful
    robot.show(scene_image(0))
    pets = [Detection(ELSEWHERE, "cat"), Detection(SCENE.box(0), "dog", 0.7)]
    robot.detect_until_started(detections_message(stamp(0), pets))
    assert robot.show(scene_image(1)).tracks[0].class_id == "dog"
    for name, value, reason in [
        ("give_up_after", 6.0, "stop it first"),
        ("auto_start", "sometimes", "must be one of"),
        ("image_transport", "compressed", "deactivate it"),
        ("max_targets", 99, "out of range"),
        ("tracker", "strcf", "read-only"),
    ]:
        assert reason in robot.set_parameter(name, value).reason
    assert call(GetParameters, "get", names=["give_up_after"]).values[0].double_value == 5
    robot.wait_for_log("unknown parameter auto_strat; did you mean auto_start?")


def test_a_bad_parameter_ends_the_node_with_one_line(spawn_node):
    process = spawn_node(detection_min_score=50)
    assert process.wait(120) == 2
    assert process.log() == "tracker_node: detection_min_score must be from 0 to 1, not 50\n"


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_node_quietly(spawn_node, connect, stop):
    process = connect(spawn_node()).process
    process.send_signal(stop)
    assert process.wait(30) == 0
    assert "Traceback" not in process.log()


@pytest.mark.skipif(not AERIAL.is_dir(), reason="needs the annotated clips in ../shared")
@pytest.mark.parametrize("started_by", ["service", "detection"])
def test_the_node_follows_a_real_aerial_clip(spawn_node, connect, started_by):
    robot = connect(spawn_node())
    rows = np.loadtxt(AERIAL / "groundtruth_rect.txt", delimiter=",")
    truth = [Box(*row).moved(-1, -1) for row in rows[:70]]
    video = VideoReader(AERIAL / "video.mp4")
    overlaps = []
    for index, (box, picture) in enumerate(zip(truth, video, strict=False)):
        tracks = robot.track(image_message(picture, stamp(index, video.fps))).detections
        if index > 3:
            overlaps.append(box_from(tracks[0].bbox).overlap(box) if tracks else 0.0)
        elif index == 3 and started_by == "service":
            assert robot.start(truth[0], stamp(0)).success
        elif index == 3:
            robot.detect_until_started(detections_message(stamp(0), [Detection(truth[0], "boat")]))
    assert len(overlaps) == 66
    assert np.mean(np.greater(overlaps, 0.5)) > 0.9


def test_missing_weights_stop_the_node_with_the_command_to_run(spawn_node, tmp_path):
    process = spawn_node(tracker="hybrid", model_dir=tmp_path / "none")
    assert process.wait(120) != 0
    assert "cf-tracker models fetch" in process.log()
    assert "Traceback" not in process.log()


@needs_models
def test_the_node_tracks_with_the_network(spawn_node, connect):
    robot = connect(spawn_node(tracker="hybrid", model_dir=MODELS))
    robot.show(scene_image(0))
    assert robot.start(SCENE.box(0)).success
    (track,) = [robot.track(scene_image(index)).detections for index in range(1, 15)][-1]
    assert box_from(track.bbox).overlap(SCENE.box(14)) > 0.5
