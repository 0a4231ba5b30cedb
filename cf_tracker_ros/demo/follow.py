"""Fly the tracker node and the follower in the simulator, and write a video and a plot."""

from __future__ import annotations

import argparse
import contextlib
import json
import posixpath
import tempfile
from pathlib import Path
from typing import Any

import rclpy

from cf_tracker.control.settings import FollowSettings
from cf_tracker.pipeline import PipelineSettings
from cf_tracker.pipeline.configuration import overridden
from cf_tracker.recordings.output import check_outputs, new_file
from cf_tracker.recordings.parameter_file import NODE_NAME, read_parameters
from cf_tracker.recordings.video import VideoWriter
from cf_tracker.simulation.flight.log import FlightLog
from cf_tracker.simulation.flight.mission import Mission
from cf_tracker.simulation.flight.simulator import DRONE, FPS, USUAL_HEIGHT, Simulator
from cf_tracker_ros.demo.client import TrackerClient
from cf_tracker_ros.demo.flight import Flight
from cf_tracker_ros.demo.flight_plot import flight_plot
from cf_tracker_ros.demo.processes import running_nodes
from cf_tracker_ros.support.session import ros_session

_OF_THE_ROBOT = {
    *("auto_activate", "initial_box", "image_transport", "image_geometry"),
    *("fixed_frame", "base_frame", "ground_height"),
}
"""Parameters that describe the user's own camera and odometry, for which the simulator's stand."""


def add_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("a simulated flight")
    group.add_argument("--follow", action="store_true", help=__doc__)
    group.add_argument(
        "--params", type=Path, metavar="FILE", help="both nodes' parameters; default: a fast drone"
    )
    for name, each in Mission.declarations().items():
        kind: dict[str, Any] = (
            {"action": "store_true"} if each.kind is bool else {"type": each.kind}
        )
        if each.choices:
            kind["choices"] = each.choices
        group.add_argument(
            f"--{name}", default=None, help=each.description.replace("%", "%%"), **kind
        )


def mission_values(options: argparse.Namespace) -> dict[str, Any]:
    values = {name: getattr(options, name) for name in Mission.declarations()}
    return {name: value for name, value in values.items() if value is not None}


def fly(options: argparse.Namespace, output: Path) -> bool:
    """False if it was interrupted."""
    mission, plot = Mission(**mission_values(options)), output.with_suffix(".svg")
    check_outputs([output, plot], [], overwrite=False)
    tracker, follower = _parameters(options.params)
    tracker |= {"auto_start": "never"} | ({"tracker": options.tracker} if options.tracker else {})
    settings = overridden(FollowSettings(), follower)
    simulator = Simulator(mission, settings, overridden(PipelineSettings(), tracker).target_height)
    log = FlightLog(settings.distance)
    with contextlib.ExitStack() as stack:
        file = Path(stack.enter_context(tempfile.TemporaryDirectory()), "parameters.yaml")
        sections = {
            name: {"ros__parameters": values | {"use_sim_time": True}}
            for name, values in ((NODE_NAME, tracker), ("follow_node", follower))
        }
        file.write_text(json.dumps(sections, ensure_ascii=False), encoding="utf-8")
        nodes = running_nodes(["tracker_node", "follow_node"], ["--params-file", str(file)])
        check = stack.enter_context(nodes)
        stack.enter_context(ros_session())
        client = TrackerClient(rclpy.create_node("simulator"), check=check)
        with VideoWriter(output, FPS) as video:
            Flight(client, simulator, settings.stamped).fly(log, video)
        with new_file(plot) as scratch:
            scratch.write_text(flight_plot(log), encoding="utf-8")
        print(f"{log.summary()}\nwrote {output} and {plot}", flush=True)
        return True
    return False


def _parameters(path: Path | None) -> tuple[dict[str, Any], dict[str, Any]]:
    """The tracker's and the follower's."""
    if path is None:
        return {"target_height": USUAL_HEIGHT}, dict(DRONE)
    try:
        name, tracker = read_parameters(path)
        _, follower = read_parameters(path, posixpath.join(posixpath.dirname(name), "follow_node"))
    except ValueError as error:
        raise ValueError(str(error).removesuffix("; use --node")) from None
    return {name: each for name, each in tracker.items() if name not in _OF_THE_ROBOT}, follower
