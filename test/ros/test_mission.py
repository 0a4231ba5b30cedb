"""What a mission needs of the tracker node: selection, geometry, health and the lifecycle."""

import itertools
import math
import signal
import sys
import threading

import cv2
import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from geometry_msgs.msg import Point, PoseStamped, Vector3Stamped
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState, GetState
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from vision_msgs.msg import Detection2D

from cf_tracker.bridges.messages import box_from, stamp_from
from cf_tracker.imaging.encodings import decode
from cf_tracker.pipeline import Detection
from cf_tracker_ros.msg import TrackStatus
from cf_tracker_ros.srv import StartTracking
from cf_tracker_ros.support.conversions import MESSAGES, image_message
from test.pipeline.footage import ELSEWHERE, SCENE, frame, stamp
from test.ros.robot import camera_info_message, detections_message, scene_image

FIRST_BOX = str(list(SCENE.box(0))).replace(" ", "")

VIEWER = """
import rclpy, sys
from sensor_msgs.msg import Image
rclpy.init()
node = rclpy.create_node("viewer")
node.create_subscription(Image, sys.argv[1], lambda _: print("seen", flush=True), 10)
rclpy.spin(node)
"""


def show_until(robot, what, outcome):
    """Shows the first picture under ever later stamps."""
    indices = itertools.count(1)
    return robot.wait(
        what, lambda: robot.show(image_message(frame(0), stamp(next(indices)))) and outcome()
    )


def health_when(robot, text):
    reports = robot.listen(DiagnosticArray, "/diagnostics")
    return lambda: next((r.status[0] for r in reports if text in r.status[0].message), None)


def test_targets_are_chosen_by_selection_and_by_click(spawn_node, connect):
    robot = connect(spawn_node(max_targets=2, click_size=40))
    robot.show(scene_image(0))
    selection = MESSAGES.detection(MESSAGES.header(stamp(0)), Detection(SCENE.box(0), "car"))
    with robot.repeating(robot.publisher(Detection2D, "cf_tracker/select"), selection):
        robot.status_when(lambda status: status.selected_id)
    with robot.repeating(robot.publisher(Point, "cf_tracker/click"), Point(x=40.0, y=40.0)):
        status = robot.status_when(lambda s: s.selected_id != s.tracks[0].id)
    car, clicked = status.tracks
    assert (car.class_id, status.selected_id) == ("car", clicked.id)
    assert box_from(clicked.bbox) == ELSEWHERE
    assert [each.id for each in robot.track(scene_image(1)).detections] == [car.id, clicked.id]


def test_bearing_and_pose_come_from_a_latched_calibration_and_depth(spawn_node, connect):
    remaps = ["image:=front/image_raw"]
    robot = connect(spawn_node(remaps=remaps, initial_box=FIRST_BOX), remaps=remaps)
    bearings = robot.listen(Vector3Stamped, "cf_tracker/bearing")
    poses = robot.listen(PoseStamped, "cf_tracker/pose")
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    robot.publisher(CameraInfo, "front/camera_info", latched).publish(camera_info_message())
    depth_camera = robot.publisher(Image, "depth")
    millimetres = np.full((240, 320), 4500, "<u2").tobytes()
    depth = Image(encoding="16UC1", width=320, height=240, step=640, data=millimetres)

    def send_depth():
        depth.header = robot.statuses[-1].header
        depth_camera.publish(depth)
        return poses and bearings

    show_until(robot, "a pose and a bearing", send_depth)
    x, y = SCENE.box(0).centre
    expected = np.array([x - 160, y - 120, 300]) / 300
    ray, point = bearings[-1].vector, poses[-1].pose.position
    assert (ray.x, ray.y, ray.z) == pytest.approx(expected / math.hypot(*expected), abs=0.01)
    assert (point.x, point.y, point.z) == pytest.approx(4.5 * expected, abs=0.05)
    assert poses[-1].header.frame_id == bearings[-1].header.frame_id == "camera"
    assert stamp_from(poses[-1].header.stamp) > stamp(0)


def test_the_watchdog_reports_a_silent_camera_and_the_track_resumes(spawn_node, connect, namespace):
    robot = connect(spawn_node(initial_box=FIRST_BOX, camera_timeout=0.2, give_up_after=0.1))
    outage = health_when(robot, f"no image on {namespace}/image")
    (before,) = robot.track(scene_image(0)).detections
    (lost,) = robot.status_when(lambda status: status.tracks[0].state == TrackStatus.LOST).tracks
    assert f"no image on {namespace}/image" in lost.reason
    assert robot.wait("diagnostics", outage).level == DiagnosticStatus.ERROR
    assert [each.id for each in robot.track(scene_image(1)).detections] == [before.id]


def test_diagnostics_give_figures_and_name_what_is_wrong(spawn_node, connect):
    robot = connect(spawn_node(initial_box=FIRST_BOX))
    miscalibrated = health_when(robot, "it is for 640x480, not 320x240 images")
    info = camera_info_message(width=640, height=480)
    with robot.repeating(robot.publisher(CameraInfo, "camera_info"), info):
        status = show_until(robot, "diagnostics", miscalibrated)
    values = {each.key: each.value for each in status.values}
    assert status.level == DiagnosticStatus.WARN
    assert "s old" in status.message
    assert float(values["frame age (s)"]) > 1000
    assert float(values["rate (Hz)"]) > 0 < float(values["processing time, median (ms)"])
    assert values["skipped frames: unusable"] == "0"

    with robot.repeating(robot.camera, image_message(frame(0), 0)):
        robot.wait_for_log("blank stamps")


def test_compressed_images_are_tracked_and_drawn(spawn_node, connect):
    process = spawn_node(image_transport="compressed", initial_box=FIRST_BOX)
    robot = connect(process, camera=(CompressedImage, "image/compressed"))
    kinds = {Image: "cf_tracker/debug_image", CompressedImage: "cf_tracker/debug_image/compressed"}
    views = [robot.listen(*each) for each in kinds.items()]
    jpeg = cv2.imencode(".jpg", frame(0))[1].tobytes()
    image = CompressedImage(header=MESSAGES.header(stamp(0)), data=jpeg)
    with robot.repeating(robot.camera, image):
        robot.wait("both debug images", lambda: all(views))
    assert box_from(robot.track(image).detections[0].bbox).overlap(SCENE.box(0)) > 0.8
    for view in views:
        change = np.abs(decode(view[-1]).astype(int) - frame(0))
        assert np.median(change) < 8
        assert change.max() > 100


def test_tracks_go_on_while_a_viewer_is_frozen(spawn, spawn_node, connect, namespace):
    robot = connect(spawn_node(initial_box=FIRST_BOX, debug_image_rate=60))
    viewer = spawn(sys.executable, "-c", VIEWER, f"{namespace}/cf_tracker/debug_image")
    show_until(robot, "the viewer", lambda: "seen" in viewer.log())
    viewer.send_signal(signal.SIGSTOP)
    try:
        images = [image_message(frame(0), stamp(index)) for index in range(9000, 9040)]
        assert all(robot.track(image).detections for image in images)
    finally:
        viewer.send_signal(signal.SIGCONT)


def test_a_lifecycle_manager_can_drive_the_node(spawn_node, connect):
    robot = connect(spawn_node(auto_activate=False), active=False)

    def change(label):
        transition = Transition(id=getattr(Transition, f"TRANSITION_{label.upper()}"))
        return robot.ask(ChangeState, "cf_tracker/change_state", transition=transition).success

    assert robot.start(SCENE.box(0)).message == "the node is not active"
    assert not change("activate")
    ids = set()
    for _ in range(2):
        assert change("configure")
        assert robot.set_parameter("image_reliability", "reliable").successful
        assert change("activate")
        robot.show(scene_image(0))
        ids.add(robot.start(SCENE.box(0)).id)
        assert change("deactivate")
        robot.wait("the end", lambda: "deactivated" in str(robot.statuses[-1]))
        assert change("cleanup")
    assert len(ids - {""}) == 2
    assert change("unconfigured_shutdown")
    assert robot.ask(GetState, "cf_tracker/get_state").current_state.label == "finalized"


def test_a_stop_cancels_the_starts_that_were_asked_for_before_it(spawn_node, connect):
    robot = connect(spawn_node(initial_box=FIRST_BOX))
    robot.show(scene_image(0))
    client = robot.node.create_client(StartTracking, "cf_tracker/start")
    target = MESSAGES.detection(MESSAGES.header(stamp(1)), Detection(SCENE.box(1)))
    assert not robot.call(client, StartTracking.Request(use_detection=True)).success
    assert not robot.stop("no such track").success
    # The node finds all four calls waiting, as it would after a long callback.
    robot.process.send_signal(signal.SIGSTOP)
    starts = [client.call_async(StartTracking.Request(target=target)) for _ in range(3)]
    threading.Timer(0.3, robot.process.send_signal, [signal.SIGCONT]).start()
    assert robot.stop().message.startswith("stopped")
    replies = [robot.wait("a reply", each.result) for each in starts]
    assert {(each.success, each.message) for each in replies} == {(False, "cancelled by a stop")}
    assert not robot.show(scene_image(1)).selected_id
    assert robot.start(SCENE.box(1)).success


def test_a_frozen_camera_is_named_and_gives_no_boxes(spawn_node, connect):
    robot = connect(spawn_node(initial_box=FIRST_BOX, give_up_after=1e6))
    frozen = health_when(robot, "has repeated the same picture")
    for index in range(5):
        assert robot.track(scene_image(index)).detections
    indices = itertools.count(5)

    def repeat():
        return robot.track(image_message(frame(4), stamp(next(indices))))

    robot.wait("diagnostics", lambda: repeat() and frozen())
    assert not repeat().detections
    assert robot.statuses[-1].tracks[0].reason.startswith("the camera is frozen")


def test_a_huge_message_of_detections_is_refused_before_it_is_unpacked(spawn_node, connect):
    robot = connect(spawn_node())
    message = detections_message(stamp(0), [Detection(ELSEWHERE, "x" * 3_000_000)])
    with robot.repeating(robot.detector, message):
        robot.wait_for_log("over the limit of 2 MB")
    assert not robot.show(scene_image(0)).tracks
