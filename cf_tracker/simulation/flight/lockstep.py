"""A flight of the tracker's and the follower's own code in one process. It repeats exactly."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from cf_tracker.bridges.messages import MessageBuilder
from cf_tracker.bridges.motion import odometry_message, transform_message
from cf_tracker.bridges.pilot import FROM_TRACKER, Pilot
from cf_tracker.bridges.relay import Relay
from cf_tracker.control.follower import Follower
from cf_tracker.control.settings import FollowSettings
from cf_tracker.pipeline import Configuration, Pipeline
from cf_tracker.recordings.bags.camera import FRAME_ID, camera_info_message, image_message
from cf_tracker.recordings.bags.definitions import builder
from cf_tracker.simulation.flight.log import Entry, FlightLog
from cf_tracker.simulation.flight.mission import Mission
from cf_tracker.simulation.flight.simulator import FIELD_OF_VIEW, SIZE, TICK, Sensed, Simulator

CHOSEN_AT = 0.5
"""Seconds after which the operator draws a box around the target, and then enables following."""


def sensor_messages(builder: MessageBuilder, sensed: Sensed) -> Iterator[tuple[str, Any]]:
    """All but the image, by the name of the tracker's input."""
    header = builder.header(sensed.stamp, "odom")
    yield "odom", odometry_message(builder, header, "base_link", sensed.pose, sensed.twist)
    if sensed.gimbal:
        header = builder.header(sensed.stamp, "base_link")
        yield "tf", transform_message(builder, header, FRAME_ID, sensed.gimbal)
    if sensed.detections:
        found, stamp = sensed.detections
        header = builder.header(stamp, FRAME_ID)
        boxes = [builder.detection(header, each) for each in found]
        yield (
            "detections",
            builder.make("vision_msgs/msg/Detection2DArray", header=header, detections=boxes),
        )


class Lockstep:
    """Messages pass as they would between the nodes. A test may override `deliver`."""

    def __init__(
        self, mission: Mission, configuration: Configuration, settings: FollowSettings
    ) -> None:
        self.simulator = Simulator(mission, settings, configuration.pipeline.target_height)
        self.pipeline, self.follower = Pipeline(configuration), Follower(settings)
        self.log = FlightLog(settings.distance)
        self._relay = Relay(self.pipeline, builder(), self.deliver)
        self._pilot = Pilot(self.follower, lambda: self.simulator.time)
        self._chosen = self._enabled = False
        self.deliver("camera_info", camera_info_message(*SIZE, FIELD_OF_VIEW, 0))
        self.deliver("mount", builder().quaternion(settings.mount))

    def fly(self) -> FlightLog:
        while not self.simulator.is_over:
            self.tick()
        return self.log

    def tick(self) -> None:
        simulator, follower = self.simulator, self.follower
        sensed = simulator.tick()
        for name, message in sensor_messages(builder(), sensed):
            self.deliver(name, message)
        if shot := sensed.shot:
            self.deliver("image", image_message(shot.image, shot.stamp))
            tracks = (t for t in self.pipeline.tracks if t.id == self.pipeline.selected_id)
            box = next((each.result.box for each in tracks if each.visible), None)
            self.log.entries.append(Entry(simulator.truth(), shot.target, box))
            if box and self._chosen and not self._enabled:
                self._enabled = bool(follower.enable(simulator.time))
            elif shot.target and not self._chosen and simulator.time > CHOSEN_AT:
                self._chosen = bool(self.pipeline.start(shot.target, shot.stamp, "person"))
        if simulator.ticks % max(round(1 / follower.settings.rate / TICK), 1) == 0:
            command = follower.command(simulator.time, sensed.stamp)
            if command and follower.settings.vehicle != "none":
                simulator.command = command
            simulator.pointing = follower.pointing or simulator.pointing

    def deliver(self, name: str, message: Any) -> None:
        """To whichever nodes read a topic."""
        if name == "image":
            self._relay.on_image(message, self.simulator.time)
        elif handle := getattr(self._relay, f"on_{name}", None):
            handle(message)
        if name in (*FROM_TRACKER, "odom"):
            getattr(self._pilot, f"on_{name}")(message)
