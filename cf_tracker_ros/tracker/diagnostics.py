"""`/diagnostics`: how well frames flow, and which input is silent or misconfigured."""

from __future__ import annotations

import itertools
import statistics
import time
from collections import deque

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from cf_tracker.pipeline import Pipeline
from cf_tracker.pipeline.repeats import FROZEN_AFTER
from cf_tracker.pipeline.target import FROZEN
from cf_tracker.stamps import NANOSECONDS
from cf_tracker_ros.support.input import QUIET, Input
from cf_tracker_ros.support.publisher import create_publisher
from cf_tracker_ros.tracker.inputs import Inputs

PERIOD = 1.0
"""Seconds between reports."""

STALE_AGE = 0.5
"""Seconds from a frame's stamp to its result beyond which it is too old to steer by."""

_LONGEST_GAP = 30
"""Intervals. A longer gap between stamps is an outage or a clock step, not dropped frames."""


class Diagnostics:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._publisher = create_publisher(node, DiagnosticArray, "/diagnostics", 10)
        self._since = time.monotonic()
        self._frames: deque[tuple[int, float, float]] = deque(maxlen=1000)
        self._last_stamp = 0
        self._out_of_order = self._missing = 0
        self._warning, self._warned_at = "", -QUIET
        self._logged_at: dict[str, float] = {}

    def count_frame(self, stamp: int, seconds: float) -> None:
        """A frame whose results were published just now, after `seconds` of work."""
        age = (self._node.get_clock().now().nanoseconds - stamp) / NANOSECONDS
        self._frames.append((stamp, age, seconds))

    def count_out_of_order(self) -> None:
        self._out_of_order += 1

    def warn(self, text: str) -> None:
        """Of input that the pipeline accepted, and could not use after all."""
        self._warning, self._warned_at = text, time.monotonic()
        self._log(text.partition(":")[0], text)

    def report_if_due(self, inputs: Inputs, pipeline: Pipeline, outage: str) -> None:
        elapsed = time.monotonic() - self._since
        if elapsed < PERIOD:
            return
        self._since += elapsed
        values, problems = self._frame_figures(elapsed)
        values["skipped frames: unusable"] = str(inputs.image.refused)
        values["skipped frames: out of order"] = str(self._out_of_order)
        values["skipped frames: gaps in the stamps"] = str(self._missing)
        values["targets"] = str(sum(not track.ended for track in pipeline.tracks))
        if outage:
            problems["image"] = outage
        elif pipeline.repeated_for > FROZEN_AFTER:
            problems["frozen"] = (
                f"{inputs.image.topic} has repeated the same picture for "
                f"{pipeline.repeated_for:.0f} s: the camera is frozen, or a simulation is at rest"
            )
        failed = outage or any(track.reason == FROZEN for track in pipeline.tracks)
        for name, each in inputs.by_name.items():
            values[name] = f"{each.topic}: {each.used} used, {each.refused} refused"
            cause = self._fault(name, each, pipeline) or pipeline.problems.get(name)
            if cause:
                problems[f"{name} input"] = f"{each.topic}: {cause}"
        for name, text in problems.items():
            if inputs.image.used or inputs.image.silence > QUIET:
                self._log(name, text)
        for each in inputs.by_name.values():
            if each.refusal:
                problems[each.topic] = f"{each.topic}: {each.refusal}"
        if self._since - self._warned_at < QUIET:
            problems["pipeline"] = self._warning
        level = DiagnosticStatus.WARN if problems else DiagnosticStatus.OK
        status = DiagnosticStatus(
            level=DiagnosticStatus.ERROR if failed else level,
            name=f"{self._node.get_fully_qualified_name().lstrip('/')}: tracking",
            hardware_id=inputs.image.topic,
            message="; ".join(problems.values()) or "OK",
            values=[KeyValue(key=key, value=value) for key, value in values.items()],
        )
        report = DiagnosticArray(status=[status])
        report.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(report)

    def _frame_figures(self, elapsed: float) -> tuple[dict[str, str], dict[str, str]]:
        """Values and problems of the frames since the last report."""
        values = {"rate (Hz)": f"{len(self._frames) / elapsed:.1f}"}
        if not self._frames:
            return values, {}
        stamps, ages, seconds = zip(*self._frames, strict=True)
        self._frames.clear()
        values["processing time, median (ms)"] = f"{1000 * statistics.median(seconds):.2f}"
        values["processing time, longest (ms)"] = f"{1000 * max(seconds):.2f}"
        if not all(stamps):
            return values, {"stamps": "images have blank stamps, so they are timed by arrival"}
        gaps = [b - a for a, b in itertools.pairwise((self._last_stamp, *stamps)) if b > a]
        self._last_stamp = stamps[-1]
        if gaps:
            usual = sorted(gaps)[len(gaps) // 4]
            steps = (round(gap / usual) for gap in gaps)
            self._missing += sum(step - 1 for step in steps if 1 < step <= _LONGEST_GAP)
        age = statistics.median(ages)
        values["frame age (s)"] = f"{age:.3f}"
        if abs(age) <= STALE_AGE:
            return values, {}
        text = f"frames are {age:.2f} s old by this node's clock: a backlog, or see use_sim_time"
        return values, {"age": text}

    def _fault(self, name: str, source: Input, pipeline: Pipeline) -> str:
        published = source.subscription.published_types
        if others := published - {source.type_name}:
            hint = " (see image_transport)" if name == "image" else ""
            return f"its publisher sends {', '.join(sorted(others))}, not {source.type_name}{hint}"
        if name == "image":
            compressed = not published and self._node.count_publishers(f"{source.topic}/compressed")
            return "only /compressed is published (see image_transport)" if compressed else ""
        settings = pipeline.configuration.pipeline
        if name == "camera_info" and not source.used and source.silence > QUIET:
            return "no valid calibration has arrived, so there is no bearing or pose"
        remapped = source.topic != self._node.resolve_topic_name(name, only_expand=True)
        expected = name in ("depth", "detections", "odom") and (
            published or source.used or remapped
        )
        if name == "detections" and settings.detection_classes:
            expected = True
        return f"silent for {source.silence:.0f} s" if expected and source.silence > QUIET else ""

    def _log(self, name: str, text: str) -> None:
        """A camera's outage is repeated often; what may be a robot's normal state, seldom."""
        now, last = time.monotonic(), self._logged_at.get(name)
        if last is None or now - last >= (QUIET if name == "image" else 12 * QUIET):
            self._logged_at[name] = now
            self._node.get_logger().warning(text)
