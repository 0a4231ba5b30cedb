"""The `follow_node` executable: turns the tracker's outputs into velocity commands."""

from __future__ import annotations

import signal
import sys
import threading
import time
from collections.abc import Mapping
from typing import Any

import rclpy
from geometry_msgs.msg import Quaternion, Twist, TwistStamped
from nav_msgs.msg import Odometry
from rclpy.clock import Clock, ClockType
from rclpy.duration import Duration
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from std_srvs.srv import SetBool

from cf_tracker.bridges.messages import OUTPUT_TYPES
from cf_tracker.bridges.pilot import FROM_TRACKER, Pilot
from cf_tracker.control.follower import Follower
from cf_tracker.control.settings import FollowSettings
from cf_tracker.control.steering import Command
from cf_tracker.pipeline.configuration import overridden
from cf_tracker_ros.msg import FollowState, GimbalCommand
from cf_tracker_ros.support.conversions import MESSAGES, message_class
from cf_tracker_ros.support.input import POSES, Input
from cf_tracker_ros.support.parameters import declare_parameters, given_values
from cf_tracker_ros.support.publisher import create_publisher
from cf_tracker_ros.support.session import refuse_to_start, start_ros


class FollowNode(Node):
    def __init__(self) -> None:
        super().__init__("follow_node")
        settings = overridden(FollowSettings(), given_values(self))
        self._follower = Follower(settings)
        declare_parameters(self, [settings], self._change, read_only=("stamped", "rate"))
        kind = TwistStamped if settings.stamped else Twist
        self._commands = self.create_publisher(kind, "cmd_vel", 1)
        self._gimbal = create_publisher(self, GimbalCommand, "cmd_gimbal", 1)
        self._state = create_publisher(self, FollowState, "~/state", 10)
        self._mount = create_publisher(self, Quaternion, "cf_tracker/mount", 1)
        pilot = Pilot(self._follower, time.monotonic)
        for name in FROM_TRACKER:
            kind, handle = message_class(OUTPUT_TYPES[name]), getattr(pilot, f"on_{name}")
            # A queue of one, so that a backlog is never taken for news.
            Input(self, kind, f"cf_tracker/{name}", handle, depth=1)
        self._odometry = Input(
            self, Odometry, "odom", pilot.on_odom, raw=True, **POSES
        ).subscription
        self.create_service(SetBool, "~/enable", self._on_enable)
        # Steady, so that the vehicle is stopped even if simulated time is not running.
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        self.create_timer(1 / settings.rate, self._steer, clock=steady)
        self.create_timer(1.0, self._tell_mount, clock=steady)
        self._logged = self._follower.activity
        self.get_logger().info(f"disabled; {self.resolve_service_name('~/enable')} starts it")

    def stop(self) -> None:
        """Before the process ends: if it is in control, send zero and see that it arrives."""
        self._follower.disable("shutting down")
        if self._steer():
            for publisher in (self._commands, self._gimbal):
                publisher.wait_for_all_acked(Duration(seconds=1))

    def _change(self, changes: Mapping[str, Any]) -> None:
        settings, old = overridden(self._follower.settings, changes), self._follower.settings
        for name in ("vehicle", "gimbal"):
            # What it stopped commanding would keep its last speed.
            if self._follower.target_id and getattr(settings, name) != getattr(old, name):
                raise ValueError(f"{name} cannot change while following is enabled")
        self._follower.settings = settings
        self._tell_mount()

    def _tell_mount(self) -> None:
        """The tracker needs it for range, and to place the target."""
        self._mount.publish(MESSAGES.quaternion(self._follower.settings.mount))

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
        self._odometry.poll()
        follower, now = self._follower, self.get_clock().now().nanoseconds
        command = follower.command(time.monotonic(), now)
        header = MESSAGES.header(now, follower.settings.frame_id)
        if command is not None and follower.settings.vehicle != "none":
            twist = _twist(command)
            stamped = follower.settings.stamped
            self._commands.publish(TwistStamped(header=header, twist=twist) if stamped else twist)
        if follower.pointing:
            self._gimbal.publish(GimbalCommand(header=header, **follower.pointing._asdict()))
        state = FollowState(header=header, reason=follower.activity, target_id=follower.target_id)
        state.state = int(follower.mode)
        self._state.publish(state)
        if follower.activity != self._logged:
            self._logged = follower.activity
            self.get_logger().info(self._logged)
        return command is not None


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
