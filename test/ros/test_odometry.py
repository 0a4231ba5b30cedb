"""The vehicle's pose through the real nodes' topics."""

import math

import pytest
from diagnostic_msgs.msg import DiagnosticArray
from nav_msgs.msg import Odometry
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo
from std_srvs.srv import SetBool
from tf2_msgs.msg import TFMessage

from cf_tracker.bridges.motion import odometry_message, transform_message, vector_from
from cf_tracker.control.follower import Mode
from cf_tracker.geometry.mount import MountSettings
from cf_tracker.geometry.pose import Pose
from cf_tracker_ros.msg import FollowState
from cf_tracker_ros.support.conversions import MESSAGES, image_message
from test.control.world import FOCAL, PersonWorld
from test.pipeline.footage import stamp
from test.ros.robot import camera_info_message

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


@pytest.mark.parametrize("qos", [10, qos_profile_sensor_data], ids=["reliable", "best-effort"])
def test_odometry_and_a_latched_mount_place_the_target(spawn_node, connect, namespace, qos):
    tf = [f"/{name}:={namespace}/{name}" for name in ("tf", "tf_static")]
    robot = connect(spawn_node(remaps=tf, target_height=1.7))
    mount = MountSettings(camera_pitch=45).mount
    static = transform_message(MESSAGES, MESSAGES.header(0, "base_link"), "camera", mount)
    robot.publisher(TFMessage, "tf_static", LATCHED).publish(static)
    odometry = robot.publisher(Odometry, "odom", qos)
    calibration = robot.publisher(CameraInfo, "camera_info")
    targets, frames = robot.listen(Odometry, "cf_tracker/target"), robot.listen(TFMessage, "tf")
    reports = robot.listen(DiagnosticArray, "/diagnostics")
    world, indices = PersonWorld(45, 6, (5, 0)), iter(range(10**6))
    vehicle = Pose((10.0, 20.0, 6.0), Pose.turned(math.pi / 2).rotation)

    def step(with_odometry=True):
        at = stamp(next(indices))
        if with_odometry:
            header, still = MESSAGES.header(at, "odom"), ((0.0, 0.0, 0.0),) * 2
            odometry.publish(odometry_message(MESSAGES, header, "base_link", vehicle, still))
        calibration.publish(camera_info_message(focal=FOCAL))
        return robot.show(image_message(world.picture(), at))

    def is_placed():
        point = targets and vector_from(targets[-1].pose.pose.position)
        return point and math.dist(point, (10, 25, 0.85)) < 0.6

    step()
    assert robot.start(world.box()).success
    robot.wait("the target's place", lambda: step() and is_placed() and frames)
    assert (targets[-1].header.frame_id, frames[-1].transforms[0].child_frame_id) == (
        "odom",
        "target",
    )

    def is_named():
        return any("odom: it is late" in each.status[0].message for each in reports)

    robot.wait("a diagnosis", lambda: step(with_odometry=False).tracks and is_named())


def test_the_follower_says_what_it_does_and_survives_bad_odometry(spawn_node, connect):
    follower = spawn_node("follow_node")
    robot = connect(spawn_node())
    states = robot.listen(FollowState, "follow_node/state")
    robot.wait("a state", lambda: states)
    assert (states[-1].state, states[-1].target_id) == (FollowState.DISABLED, "")
    with robot.repeating(robot.publisher(Odometry, "odom"), Odometry()):
        robot.wait("a refusal", lambda: "it has no stamp" in follower.log())
    world = PersonWorld(0, 1, (5, 0))
    robot.show(image_message(world.picture(), stamp(0)))
    track = robot.start(world.box()).id
    robot.wait("control", lambda: robot.ask(SetBool, "follow_node/enable", data=True).success)
    robot.wait("a hold", lambda: states[-1].state >= FollowState.HOLDING)
    assert states[-1].target_id == track
    assert states[-1].reason
    assert "while following" in robot.set_parameter("gimbal", True, "follow_node").reason


def test_the_followers_modes_are_the_messages_states():
    assert all(getattr(FollowState, mode.name) == mode for mode in Mode)
