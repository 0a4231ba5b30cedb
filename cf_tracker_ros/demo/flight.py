"""The follow demo's vehicle: the simulator, with its sensors and its commands on ROS topics."""

from __future__ import annotations

import time
from typing import Any

import cv2
from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo
from std_srvs.srv import SetBool
from tf2_msgs.msg import TFMessage
from vision_msgs.msg import Detection2DArray

from cf_tracker import State
from cf_tracker.bridges.messages import STATES, box_from
from cf_tracker.control.gimbal import Pointing
from cf_tracker.control.steering import Command
from cf_tracker.imaging.drawing import draw_track
from cf_tracker.recordings.bags.camera import camera_info_message
from cf_tracker.recordings.video import VideoWriter
from cf_tracker.simulation.flight.lockstep import CHOSEN_AT, sensor_messages
from cf_tracker.simulation.flight.log import Entry, FlightLog
from cf_tracker.simulation.flight.simulator import FIELD_OF_VIEW, SIZE, TICK, Shot, Simulator
from cf_tracker_ros.demo.client import TrackerClient
from cf_tracker_ros.msg import FollowState, GimbalCommand
from cf_tracker_ros.support.conversions import MESSAGES, image_message


class Flight:
    """It runs in real time, or slower if the tracker cannot keep up: no frame is skipped."""

    def __init__(self, client: TrackerClient, simulator: Simulator, stamped: bool) -> None:
        self._client, self._simulator, node = client, simulator, client.node
        self._publishers = {
            "odom": node.create_publisher(Odometry, "odom", 100),
            "tf": node.create_publisher(TFMessage, "/tf", 100),
            "detections": node.create_publisher(Detection2DArray, "detections", 10),
            "camera_info": node.create_publisher(CameraInfo, "camera_info", 1),
            "clock": node.create_publisher(Clock, "/clock", 1),
        }
        self._enable = node.create_client(SetBool, "follow_node/enable")
        if stamped:
            node.create_subscription(TwistStamped, "cmd_vel", lambda m: self._on_twist(m.twist), 1)
        else:
            node.create_subscription(Twist, "cmd_vel", self._on_twist, 1)
        node.create_subscription(GimbalCommand, "cmd_gimbal", self._on_gimbal, 1)
        node.create_subscription(FollowState, "follow_node/state", self._on_state, 1)
        self._activity = ""
        self._chosen = self._enabled = False

    def fly(self, log: FlightLog, video: VideoWriter) -> None:
        client, simulator, publishers = self._client, self._simulator, self._publishers
        client.wait_until_ready()
        client.wait("the follower", lambda: self._activity)
        client.wait("the nodes to subscribe", self._is_heard)
        publishers["camera_info"].publish(_calibration())
        due = time.monotonic()
        while not simulator.is_over:
            # Time that was lost is not made up: the follower's timer would fall behind.
            due = max(due + TICK, time.monotonic() - TICK)
            client.spin_until(due)
            sensed = simulator.tick()
            for name, message in sensor_messages(MESSAGES, sensed):
                publishers[name].publish(message)
            publishers["clock"].publish(Clock(clock=MESSAGES.header(sensed.stamp).stamp))
            if sensed.shot:
                log.entries.append(self._show(sensed.shot))
                video.write(sensed.shot.image)

    def _is_heard(self) -> bool:
        return all(
            publisher.get_subscription_count() >= (2 if name in ("odom", "clock") else 1)
            for name, publisher in self._publishers.items()
        )

    def _show(self, shot: Shot) -> Entry:
        """Send a picture, act as its operator would, and draw the answers on it."""
        client, simulator, box = self._client, self._simulator, None
        status = client.show(image_message(shot.image, shot.stamp))
        for track in status.tracks:
            if track.id == status.selected_id and (state := STATES.get(track.state)):
                draw_track(shot.image, box_from(track.bbox), state, track.confidence)
                box = box_from(track.bbox) if state == State.TRACKING else None
        if box and not self._enabled:
            self._enabled = client.call(self._enable, SetBool.Request(data=True)).success
        elif shot.target and not self._chosen and simulator.time > CHOSEN_AT:
            reply = client.start(shot.target, shot.stamp, "person")
            if not reply.success:
                raise ValueError(reply.message)
            self._chosen = True
        elif not self._chosen and simulator.time > 4 * CHOSEN_AT:
            raise ValueError("the camera does not see the target; check its mount and --altitude")
        truth = simulator.truth()
        caption = f"{truth.distance:.1f} m, {self._activity}"
        shot.image[:24] //= 3
        font, white = cv2.FONT_HERSHEY_SIMPLEX, (255, 255, 255)
        cv2.putText(shot.image, caption, (8, 17), font, 0.5, white, 1, cv2.LINE_AA)
        return Entry(truth, shot.target, box)

    def _on_twist(self, twist: Any) -> None:
        linear = twist.linear
        self._simulator.command = Command(linear.x, linear.y, linear.z, twist.angular.z)

    def _on_gimbal(self, command: Any) -> None:
        self._simulator.pointing = Pointing(*(getattr(command, name) for name in Pointing._fields))

    def _on_state(self, state: Any) -> None:
        self._activity = state.reason


def _calibration() -> CameraInfo:
    ideal = camera_info_message(*SIZE, FIELD_OF_VIEW, 0)
    return CameraInfo(width=ideal.width, height=ideal.height, k=ideal.k, r=ideal.r, p=ideal.p)
