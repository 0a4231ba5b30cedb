"""The `cf_tracker` lifecycle node: connects topics, services and parameters to a pipeline."""

from __future__ import annotations

import posixpath
import secrets
import time
from collections.abc import Mapping
from typing import Any

import rclpy
from rclpy.clock import Clock, ClockType
from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn

from cf_tracker.bridges.messages import OUTPUT_TYPES, stamp_from
from cf_tracker.bridges.relay import Relay
from cf_tracker.pipeline import Configuration, Pipeline, PipelineSettings
from cf_tracker.pipeline.configuration import overridden
from cf_tracker_ros.support.conversions import MESSAGES, message_class
from cf_tracker_ros.support.parameters import declare_parameters, given_values
from cf_tracker_ros.support.process import settle_memory
from cf_tracker_ros.support.publisher import create_publisher
from cf_tracker_ros.support.session import refuse_to_start, ros_session
from cf_tracker_ros.tracker.debug_image import DebugImage
from cf_tracker_ros.tracker.diagnostics import Diagnostics
from cf_tracker_ros.tracker.inputs import Inputs, image_topic
from cf_tracker_ros.tracker.services import TrackingServices
from cf_tracker_ros.tracker.settings import NodeSettings

TICK = 0.1
"""Seconds between status messages without images, and between looks at the inputs."""

_READ_ONLY = ("tracker", "preset", "auto_activate")
_READ_ON_ACTIVATION = ("image_transport", "image_reliability", "image_geometry")


class TrackerNode(LifecycleNode):
    """It has a pipeline from `configure` on, and subscribes while it is active."""

    def __init__(self) -> None:
        super().__init__("cf_tracker")
        self._values = given_values(self)
        self._settings = overridden(NodeSettings(), self._values)
        name = overridden(PipelineSettings(), self._values).tracker
        self.get_logger().info(f"loading {name}; a first run takes a while to compile kernels")
        self._configuration = Configuration.from_values(self._values)
        self._relay: Relay | None = None
        self._inputs: Inputs | None = None
        groups = (self._settings, self._configuration.pipeline, self._configuration.tracker)
        declare_parameters(self, groups, self._change, _READ_ONLY)

        self._outputs = {
            name: create_publisher(self, message_class(kind), posixpath.join("~", name), 10)
            for name, kind in OUTPUT_TYPES.items()
        }
        self._debug_image = DebugImage(self)
        self._diagnostics = Diagnostics(self)
        self._tracking_services = TrackingServices(self, self._active_relay)
        self._status_at = 0.0
        self._logged: dict[str, bool] = {}
        # Steady, so that the watchdog goes on when simulated time is paused or absent.
        self.create_timer(TICK, self._tick, clock=Clock(clock_type=ClockType.STEADY_TIME))
        self._survive_impossible_transitions()
        if self._settings.auto_activate:
            if self.trigger_configure() != TransitionCallbackReturn.SUCCESS:
                raise ValueError(f"{name} could not be loaded")
            self.trigger_activate()

    def on_configure(self, state: LifecycleState) -> TransitionCallbackReturn:
        try:
            self._configuration.rehearse()
        except Exception as error:  # noqa: BLE001
            # rclpy would swallow the cause.
            self.get_logger().error(f"cannot configure: {error}")
            return TransitionCallbackReturn.FAILURE
        pipeline = Pipeline(
            self._configuration,
            image_topic=image_topic(self),
            # A controller bound to an id must not take a restarted node's first track for it.
            id_prefix=f"{secrets.token_hex(3)}-",
            warn=self._diagnostics.warn,
        )
        self._relay = Relay(pipeline, MESSAGES, self._publish)
        settle_memory()
        return TransitionCallbackReturn.SUCCESS

    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        assert self._relay is not None
        admit = self._tracking_services.admit
        self._inputs = Inputs(self, self._settings, self._relay, self._on_image, admit)
        name = self._configuration.pipeline.tracker
        self.get_logger().info(f"ready: {name} on {self._inputs.image.topic}")
        return TransitionCallbackReturn.SUCCESS

    def on_deactivate(self, state: LifecycleState) -> TransitionCallbackReturn:
        if self._inputs is not None and self._relay is not None:
            self._inputs.close()
            self._inputs = None
            if any(not track.ended for track in self._relay.pipeline.tracks):
                self._relay.pipeline.stop(reason="the node was deactivated")
            self._relay.publish_status()
            self._log_tracks(self._relay.pipeline)
        return TransitionCallbackReturn.SUCCESS

    def on_cleanup(self, state: LifecycleState) -> TransitionCallbackReturn:
        self.on_deactivate(state)
        self._relay = None
        return TransitionCallbackReturn.SUCCESS

    on_shutdown = on_error = on_cleanup

    def _survive_impossible_transitions(self) -> None:
        """rclpy lets a request such as `activate` while active raise out of `spin`."""
        service = self._service_change_state
        change_state = service.callback

        def answer(request: Any, response: Any) -> Any:
            try:
                return change_state(request, response)
            except RuntimeError as error:
                self.get_logger().warning(f"refused a lifecycle transition: {error}")
                return response

        service.callback = answer

    def _change(self, changes: Mapping[str, Any]) -> None:
        for name in _READ_ON_ACTIVATION:
            if self._inputs and name in changes and changes[name] != self.get_parameter(name).value:
                raise ValueError(f"{name} cannot change while the node is active; deactivate it")
        values = {**self._values, **changes}
        settings = overridden(NodeSettings(), values)
        configuration = Configuration.from_values(values)
        if self._relay is not None:
            self._relay.pipeline.reconfigure(configuration)
        elif configuration.tracker != self._configuration.tracker:
            configuration.rehearse()
        self._values, self._settings, self._configuration = values, settings, configuration

    def _active_relay(self) -> Relay:
        if self._inputs is None or self._relay is None:
            raise ValueError("the node is not active")
        return self._relay

    def _publish(self, name: str, message: Any) -> None:
        self._outputs[name].publish(message)

    def _on_image(self, message: Any) -> None:
        assert self._relay is not None
        assert self._inputs is not None
        arrival, stamp = time.monotonic(), stamp_from(message.header.stamp)
        # An image is usually older than the poses that are waiting, which can then follow it.
        posed = self._relay.pipeline.navigation.reaches(stamp)
        if not posed:
            self._inputs.poll_poses()
        if not self._relay.on_image(message, arrival):
            self._diagnostics.count_out_of_order()
            return
        self._status_at = time.monotonic()
        self._diagnostics.count_frame(stamp, self._status_at - arrival)
        if posed:
            self._inputs.poll_poses()
        self._tracking_services.wake()
        self._debug_image.publish_if_due(self._relay, self._settings.debug_image_rate)

    def _tick(self) -> None:
        self._tracking_services.wake()
        if self._inputs is None or self._relay is None:
            return
        self._inputs.poll_poses()
        image, outage = self._inputs.image, ""
        if image.silence > self._settings.camera_timeout:
            kind = "usable image" if image.refusal else "image"
            outage = f"no {kind} on {image.topic} for {image.silence:.1f} s"
        if time.monotonic() - self._status_at > 0.8 * TICK:
            self._relay.publish_status(outage)
        self._log_tracks(self._relay.pipeline)
        self._inputs.match_publishers()
        self._diagnostics.report_if_due(self._inputs, self._relay.pipeline, outage)

    def _log_tracks(self, pipeline: Pipeline) -> None:
        tracks = pipeline.tracks
        for track in tracks:
            if self._logged.get(track.id) != track.ended:
                event = f"ended: {track.reason}" if track.ended else "started"
                self.get_logger().info(f"track {track.id} {event}")
        self._logged = {track.id: track.ended for track in tracks}


def run() -> int:
    """Spin a node until it is told to stop, and return the exit status."""
    with ros_session():
        try:
            node = TrackerNode()
        except (ImportError, ValueError) as error:
            return refuse_to_start("tracker_node", error)
        rclpy.spin(node)
    return 0
