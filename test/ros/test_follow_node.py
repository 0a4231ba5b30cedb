"""The tracker and the follower as processes, steering a simulated vehicle."""

import signal
import time

import pytest
from geometry_msgs.msg import PoseStamped, Twist
from sensor_msgs.msg import CameraInfo
from std_srvs.srv import SetBool

from cf_tracker_ros.support.conversions import image_message
from test.control.world import FOCAL, PersonWorld, World
from test.ros.robot import camera_info_message

STEP = 0.05


class Vehicle:
    """It moves one step for each frame, so a slow machine only makes the flight longer."""

    def __init__(self, robot):
        self.robot, self.world = robot, World(45, 4, (7, -2))
        self.commands = robot.listen(Twist, "cmd_vel")
        self.calibration = robot.publisher(CameraInfo, "camera_info")

    def step(self, picture=None):
        self.calibration.publish(camera_info_message(focal=FOCAL))
        picture = self.world.picture() if picture is None else picture
        self.robot.show(image_message(picture, time.time_ns()))
        if self.commands:
            linear, angular = self.commands[-1].linear, self.commands[-1].angular
            self.world.move((linear.x, linear.y, linear.z, angular.z), STEP)
        time.sleep(STEP / 2)

    def fly_until(self, what, outcome):
        self.robot.wait(what, lambda: self.step() or outcome(), seconds=90)

    def enable(self, data=True):
        return self.robot.ask(SetBool, "follow_node/enable", data=data)

    def set_off(self):
        self.commands.clear()
        self.robot.wait("control", lambda: self.enable().success)
        self.fly_until("motion", lambda: self.commands and self.commands[-1].linear.x)

    def assert_stops_then_falls_silent(self):
        def a_while():
            return [self.robot.status_when(bool) for _ in range(4)]

        self.robot.wait("zero", lambda: self.commands[-1] == Twist())
        a_while()
        count = len(self.commands)
        a_while()
        assert (len(self.commands), self.commands[-1]) == (count, Twist())


def test_a_flight_from_enabling_to_shutdown(spawn_node, connect):
    follower = spawn_node("follow_node", camera_pitch=45, distance=4)
    robot = connect(spawn_node(target_width=1.0))
    vehicle = Vehicle(robot)
    world = vehicle.world
    assert not vehicle.enable().success
    vehicle.step()
    first = robot.start(world.box()).id
    vehicle.step()
    assert vehicle.commands == []

    vehicle.set_off()
    assert f"following {first}" in follower.log()
    vehicle.fly_until("the set distance", lambda: abs(world.distance - 4) < 0.5)
    assert world.box().centre[0] == pytest.approx(160, abs=10)
    assert world.vehicle[2] == 4
    robot.wait("a stop without frames", lambda: vehicle.commands[-1] == Twist())

    assert "out of range" in robot.set_parameter("distance", -1.0, "follow_node").reason
    assert robot.set_parameter("distance", 2.0, "follow_node").successful
    vehicle.set_off()
    assert vehicle.enable(False).success
    vehicle.assert_stops_then_falls_silent()

    vehicle.set_off()
    second = robot.start(world.box()).id
    robot.wait("the new id", lambda: f"changed to {second}" in follower.log())
    vehicle.assert_stops_then_falls_silent()

    vehicle.set_off()
    follower.send_signal(signal.SIGINT)
    assert follower.wait(30) == 0
    vehicle.assert_stops_then_falls_silent()
    assert "disabled: shutting down" in follower.log()
    assert "Traceback" not in follower.log()


def test_a_picture_that_never_changes_stops_the_vehicle(spawn_node, connect):
    follower = spawn_node("follow_node", camera_pitch=45, distance=4)
    robot = connect(spawn_node(target_width=1.0))
    vehicle = Vehicle(robot)
    picture = vehicle.world.picture()
    vehicle.step(picture)
    assert robot.start(vehicle.world.box()).success
    robot.wait("control", lambda: vehicle.step(picture) or vehicle.enable().success)
    robot.wait("a hold", lambda: vehicle.step(picture) or "does not change" in follower.log())
    robot.wait("zero", lambda: vehicle.step(picture) or vehicle.commands[-1:] == [Twist()])


def test_the_tracker_learns_the_mount_from_the_follower(spawn_node, connect):
    spawn_node("follow_node", camera_pitch=45)
    robot = connect(spawn_node(target_height=1.7))
    vehicle, poses = Vehicle(robot), robot.listen(PoseStamped, "cf_tracker/pose")
    world = vehicle.world = PersonWorld(45, 6, (5, 0))
    vehicle.step()
    assert robot.start(world.box(), class_id="person").success
    true_depth = world.in_camera((0, 0, 0.85))[2]
    vehicle.fly_until("a range", lambda: poses and poses[-1].pose.position.z < true_depth)
    assert poses[-1].pose.position.z > 0.75 * true_depth


def test_a_bad_parameter_ends_the_follower_with_one_line(spawn_node):
    process = spawn_node("follow_node", vehicle="boat")
    assert process.wait(120) == 2
    assert (
        process.log()
        == "follow_node: vehicle must be one of multirotor, ground, none, not 'boat'\n"
    )
