"""Input messages in, output messages out: all that the node and a replay do with a topic."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from cf_tracker import State
from cf_tracker.bridges import motion
from cf_tracker.bridges.messages import MessageBuilder, detection_from, detections_from, stamp_from
from cf_tracker.geometry.pose import Pose
from cf_tracker.geometry.world import CameraView
from cf_tracker.imaging.encodings import decode, decode_depth
from cf_tracker.pipeline.pipeline import Pipeline
from cf_tracker.stamps import NANOSECONDS, stamp_text

_END_OF_TIME = 2**31 * NANOSECONDS
"""A damaged `nanosec` can carry a stamp past the 32 bits of the outputs' `sec`."""


class Relay:
    """Each `on_` method takes one message, or raises a ValueError and changes nothing."""

    def __init__(
        self, pipeline: Pipeline, builder: MessageBuilder, publish: Callable[[str, Any], object]
    ) -> None:
        """`publish` gets a name from `OUTPUT_TYPES` and a message."""
        self.pipeline = pipeline
        self.header = builder.header(0)
        """Of the newest processed image."""
        self._builder = builder
        self._publish = publish
        self._calibrated_frame = ""
        self._view: CameraView | None = None
        """The last that was published."""
        self._next_tracks = builder.blank_tracks(0)

    def on_image(self, message: Any, arrival: float | None = None) -> bool:
        """A raw or compressed image. False if a newer one has overtaken it."""
        stamp = stamp_from(message.header.stamp)
        if stamp >= _END_OF_TIME:
            raise ValueError(f"stamp {stamp_text(stamp)} is beyond what a header can hold")
        optical = message.header.frame_id or self._calibrated_frame
        self.pipeline.navigation.camera_frame = motion.frame_name(optical)
        if not self.pipeline.add_frame(decode(message), stamp, arrival):
            return False
        tracks, output = self.pipeline.tracks, self._next_tracks
        self._builder.fill_tracks(output, stamp, message.header.frame_id, tracks)
        self._publish("tracks", output)
        self.header = output.header
        self.publish_status()
        if ray := self.pipeline.bearing():
            self._publish("bearing", self._builder.bearing(self._optical_header(stamp), ray))
        self._publish_pose()
        self._publish_view()
        self._publish_target()
        self._next_tracks = self._builder.blank_tracks(len(output.detections))
        return True

    def on_detections(self, message: Any) -> None:
        self.pipeline.add_detections(*detections_from(message))

    def on_select(self, message: Any) -> None:
        target = detection_from(message)
        self.pipeline.select(target.box, stamp_from(message.header.stamp), target.class_id)

    def on_click(self, message: Any) -> None:
        self.pipeline.click(message.x, message.y)

    def on_camera_info(self, message: Any) -> None:
        self.pipeline.add_camera_info(message)
        self._calibrated_frame = message.header.frame_id
        if not self.header.frame_id:  # so that TF is already read for the first image
            self.pipeline.navigation.camera_frame = motion.frame_name(self._calibrated_frame)

    def on_mount(self, message: Any) -> None:
        self.pipeline.navigation.told_mount = motion.pose_from((0.0, 0.0, 0.0), message)

    def on_odom(self, message: Any) -> None:
        self.pipeline.navigation.add_odometry(motion.reading_from(message))

    def on_tf(self, message: Any, static: bool = False) -> None:
        """A bad transform raises, but only after the others have been taken."""
        refusal = None
        for each in message.transforms:
            parent, child = map(motion.frame_name, (each.header.frame_id, each.child_frame_id))
            stamp = None if static else stamp_from(each.header.stamp)
            try:
                read = functools.partial(_transform_from, each)
                self.pipeline.navigation.add_transform(parent, child, stamp, read)
            except ValueError as error:
                refusal = ValueError(f"from {parent[:80]} to {child[:80]}: {error}")
        if refusal:
            raise refusal

    def on_tf_static(self, message: Any) -> None:
        self.on_tf(message, static=True)

    def on_depth(self, message: Any) -> None:
        self.pipeline.add_depth(decode_depth(message), stamp_from(message.header.stamp))
        self._publish_pose()

    def publish_status(self, silence: str = "") -> None:
        """A `silence` is a reason to report every running track lost; none is changed."""
        tracks = self.pipeline.tracks
        if silence:
            tracks = [each if each.ended else each.unseen(State.LOST, silence) for each in tracks]
        status = self._builder.status(self.header, self.pipeline.selected_id, tracks)
        self._publish("status", status)

    def _publish_target(self) -> None:
        """After each image. It covers earlier ones too, whose poses or depths came late."""
        if located := self.pipeline.take_target():
            child = self.pipeline.configuration.pipeline.target_frame
            message = motion.target_message(self._builder, located, child)
            self._publish("target", message)
            if child:
                pose = Pose(located.estimate.position)
                transform = motion.transform_message(self._builder, message.header, child, pose)
                self._publish("/tf", transform)

    def _publish_view(self) -> None:
        """When it changes, and each second for a controller that starts later."""
        view, old = self.pipeline.camera_view(), self._view
        if view and not (old and old[1:] == view[1:] and 0 <= view.stamp - old.stamp < NANOSECONDS):
            self._view, header = view, self._optical_header(view.stamp)
            self._publish("view", motion.view_message(self._builder, header, view))

    def _publish_pose(self) -> None:
        if position := self.pipeline.take_position():
            header = self._optical_header(position.stamp)
            self._publish("pose", self._builder.pose(header, position.point))

    def _optical_header(self, stamp: int) -> Any:
        return self._builder.header(stamp, self.header.frame_id or self._calibrated_frame)


def _transform_from(message: Any) -> Pose:
    transform = message.transform
    return motion.pose_from(motion.vector_from(transform.translation), transform.rotation)
