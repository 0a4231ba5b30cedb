"""The `cf_tracker` node: connects topics and services to a pipeline."""

from __future__ import annotations

import secrets
import sys
import time

import rclpy
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from sensor_msgs.msg import Image
from std_msgs.msg import Header
from vision_msgs.msg import Detection2DArray

from cf_tracker.imaging.encodings import decode
from cf_tracker.pipeline import Pipeline
from cf_tracker.pipeline.detections import check_count
from cf_tracker_ros.conversions import detection_from, stamp_from, status_message, tracks_message
from cf_tracker_ros.msg import TrackStatusArray
from cf_tracker_ros.parameters import declare_parameters
from cf_tracker_ros.services import TrackingServices
from cf_tracker_ros.session import ros_session
from cf_tracker_ros.subscription import MatchingSubscription

TICK = 0.1
"""Seconds between status messages without images, and between looks at the publishers."""

QUIET = 5.0
"""Seconds between repeats of a complaint, and without images before the first."""


class TrackerNode(Node):
    def __init__(self) -> None:
        super().__init__("cf_tracker")
        transport, configuration = declare_parameters(self)
        name = configuration.pipeline.tracker
        self.get_logger().info(f"loading {name}; the first run compiles it, which takes a while")
        self._pipeline = Pipeline(
            configuration,
            image_topic=self.resolve_topic_name("image"),
            # A controller bound to an id must not take a restarted node's first track for it.
            id_prefix=f"{secrets.token_hex(3)}-",
            warn=self._warn_of_detections,
        )
        self._header = Header()
        self._last_arrival = time.monotonic()
        self._bad_images = 0
        self._logged: dict[str, bool] = {}

        self._tracks = self.create_publisher(Detection2DArray, "~/tracks", 10)
        self._status = self.create_publisher(TrackStatusArray, "~/status", 10)
        # A queue of one: a frame that is overtaken while we work is dropped, not delayed.
        self._images = MatchingSubscription(
            self, Image, "image", self._on_image, depth=1, reliability=transport.image_reliability
        )
        self._detections = MatchingSubscription(
            self, Detection2DArray, "detections", self._on_detections, depth=5
        )
        self._tracking_services = TrackingServices(self, self._pipeline)
        # Steady, so that status goes on when simulated time is paused or absent.
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        self._heartbeat = self.create_timer(TICK, self._publish_status, clock=steady)
        self.create_timer(TICK, self._check_inputs, clock=steady)
        self.get_logger().info(f"ready: {name} on {self._images.topic}")

    def _on_image(self, message: Image) -> None:
        self._last_arrival = time.monotonic()
        try:
            frame = decode(message)
            self._pipeline.add_frame(frame, stamp_from(message.header.stamp), self._last_arrival)
        except ValueError as error:
            self._bad_images += 1
            self.get_logger().error(
                f"skipped an image on {self._images.topic} ({self._bad_images} so far): {error}",
                throttle_duration_sec=QUIET,
            )
            return
        self._header = message.header
        self._tracks.publish(tracks_message(self._header, self._pipeline.tracks))
        self._publish_status()
        self._heartbeat.reset()

    def _on_detections(self, message: Detection2DArray) -> None:
        try:
            check_count(len(message.detections))
            detections = [detection_from(each) for each in message.detections]
            self._pipeline.add_detections(detections, _stamp_of_detections(message))
        except ValueError as error:
            self._warn_of_detections(f"detections ignored: {error}")

    def _warn_of_detections(self, text: str) -> None:
        self.get_logger().warning(text, throttle_duration_sec=QUIET)

    def _publish_status(self) -> None:
        tracks = self._pipeline.tracks
        self._status.publish(status_message(self._header, self._pipeline.selected_id, tracks))
        for track in tracks:
            if self._logged.get(track.id) != track.ended:
                event = f"ended: {track.reason}" if track.ended else "started"
                self.get_logger().info(f"track {track.id} {event}")
        self._logged = {track.id: track.ended for track in tracks}
        self._tracking_services.wake()

    def _check_inputs(self) -> None:
        self._images.match_publishers()
        self._detections.match_publishers()
        silence = time.monotonic() - self._last_arrival
        if silence > QUIET:
            self.get_logger().warning(
                f"no image on {self._images.topic} for {silence:.0f} s", throttle_duration_sec=QUIET
            )


def _stamp_of_detections(message: Detection2DArray) -> int:
    """The array's stamp or, since some detectors fill in only those, its first detection's."""
    stamps = (stamp_from(each.header.stamp) for each in (message, *message.detections[:1]))
    return next(filter(None, stamps), 0)


def run() -> int:
    """Spin a node until it is told to stop, and return the exit status."""
    with ros_session():
        try:
            node = TrackerNode()
        except ValueError as error:
            print(f"tracker_node: {error}", file=sys.stderr)
            return 2
        rclpy.spin(node)
    return 0
