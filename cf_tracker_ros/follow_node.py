"""The `follow_node` executable: turns the tracker's outputs into velocity commands."""

from __future__ import annotations

import signal
import sys
import threading
import time
from collections.abc import Mapping
from typing import Any

import rclpy
from geometry_msgs.msg import PoseStamped, Twist, TwistStamped, Vector3, Vector3Stamped
from rclpy.clock import Clock, ClockType
from rclpy.duration import Duration
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from std_srvs.srv import SetBool

from cf_tracker.bridges.messages import stamp_from
from cf_tracker.control.follower import Follower
from cf_tracker.control.steering import Command, FollowSettings
from cf_tracker.pipeline.configuration import overridden
from cf_tracker_ros.msg import TrackStatus, TrackStatusArray
from cf_tracker_ros.support.parameters import declare_parameters, given_values
from cf_tracker_ros.support.session import refuse_to_start, start_ros


class FollowNode(Node):
    def __init__(self) -> None:
        super().__init__("follow_node")
        settings = overridden(FollowSettings(), given_values(self))
        self._follower = Follower(settings)
        declare_parameters(self, [settings], self._change, read_only=("stamped", "rate"))
        kind = TwistStamped if settings.stamped else Twist
        self._commands = self.create_publisher(kind, "cmd_vel", 1)
        # Queues of one, so that a backlog is never taken for news.
        self.create_subscription(TrackStatusArray, "cf_tracker/status", self._on_status, 1)
        self.create_subscription(Vector3Stamped, "cf_tracker/bearing", self._on_bearing, 1)
        self.create_subscription(PoseStamped, "cf_tracker/pose", self._on_pose, 1)
        self.create_service(SetBool, "~/enable", self._on_enable)
        # Steady, so that the vehicle is stopped even if simulated time is not running.
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        self.create_timer(1 / settings.rate, self._steer, clock=steady)
        self._up = self.create_publisher(Vector3, "cf_tracker/up", 1)
        self.create_timer(1.0, self._tell_mount, clock=steady)
        self._logged = ""
        self.get_logger().info(f"disabled; {self.resolve_service_name('~/enable')} starts it")

    def stop(self) -> None:
        """Before the process ends: if it is in control, send zero and see that it arrives."""
        self._follower.disable("shutting down")
        if self._steer():
            self._commands.wait_for_all_acked(Duration(seconds=1))

    def _change(self, changes: Mapping[str, Any]) -> None:
        self._follower.settings = overridden(self._follower.settings, changes)
        self._tell_mount()

    def _tell_mount(self) -> None:
        """Range by height depends on how steeply the camera looks down."""
        x, y, z = self._follower.settings.up
        self._up.publish(Vector3(x=x, y=y, z=z))

    def _on_status(self, status: TrackStatusArray) -> None:
        seen = [
            track
            for track in status.tracks
            if track.id == status.selected_id and track.state == TrackStatus.TRACKING
        ]
        stamp, repeated = stamp_from(status.header.stamp), any(track.reason for track in seen)
        self._follower.add_status(status.selected_id, bool(seen), stamp, time.monotonic(), repeated)

    def _on_bearing(self, message: Vector3Stamped) -> None:
        ray, stamp = message.vector, stamp_from(message.header.stamp)
        self._follower.add_bearing((ray.x, ray.y, ray.z), stamp, time.monotonic())

    def _on_pose(self, message: PoseStamped) -> None:
        point, stamp = message.pose.position, stamp_from(message.header.stamp)
        self._follower.add_position((point.x, point.y, point.z), stamp, time.monotonic())

    def _on_enable(self, request: SetBool.Request, response: SetBool.Response) -> SetBool.Response:
        try:
            if request.data:
                response.message = f"following {self._follower.enable(time.monotonic())}"
            else:
                self._follower.disable("on request")
                response.message = "disabled"
        except ValueError as error:
            response.message = str(error)
        else:
            response.success = True
            self._tell_mount()
            self._steer()
        return response

    def _steer(self) -> bool:
        """Send the command that is due, and say whether there was one."""
        now = self.get_clock().now()
        command = self._follower.command(time.monotonic(), now.nanoseconds)
        if command is None:
            return False
        message = twist = _twist(command)
        if self._follower.settings.stamped:
            message = TwistStamped(twist=twist)
            message.header.stamp = now.to_msg()
            message.header.frame_id = self._follower.settings.frame_id
        self._commands.publish(message)
        if self._follower.activity != self._logged:
            self._logged = self._follower.activity
            self.get_logger().info(self._logged)
        return True


def _twist(command: Command) -> Twist:
    twist = Twist()
    twist.linear.x, twist.linear.y, twist.linear.z, twist.angular.z = map(float, command)
    return twist


def main() -> int:
    # rclpy's own handlers would close the connection before the last command could be sent.
    interrupted = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: interrupted.set())
    start_ros(signal_handler_options=SignalHandlerOptions.NO)
    try:
        node = FollowNode()
    except ValueError as error:
        return refuse_to_start("follow_node", error)
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    try:
        while not interrupted.is_set():
            executor.spin_once(timeout_sec=0.05)
    finally:
        node.stop()
        rclpy.shutdown()
    return 0


if __name__ == "__main__":
    sys.exit(main())
