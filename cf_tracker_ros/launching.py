"""The nodes of the launch files. An empty argument leaves the node's own default."""

from __future__ import annotations

import atexit
import json
import tempfile
from collections.abc import Mapping
from typing import Any

from launch.actions import Shutdown
from launch_ros.actions import Node

from cf_tracker.recordings.parameter_file import NODE_NAME

TRACKER_ARGUMENTS = {
    "image": "The camera's image topic, without /compressed.",
    "image_transport": "raw or compressed; empty keeps that of params_file, or raw.",
    "camera_info": "Its sensor_msgs/CameraInfo topic; empty for the one beside the image.",
    "depth": "A depth image that is aligned with the camera's.",
    "detections": "The detector's vision_msgs/Detection2DArray topic.",
    "odom": "The vehicle's nav_msgs/Odometry topic, if it has one.",
    "click": "A geometry_msgs/Point topic; empty for ~/click.",
    "tracker": "The algorithm; empty keeps that of params_file, or the node's default.",
    "model_dir": "The folder of hybrid's network; empty keeps that of params_file, or the cache.",
    "params_file": "A YAML parameter file, such as those in this package's config folder.",
    "namespace": "The namespace to run in.",
    "use_sim_time": "true to follow /clock; empty keeps the value of params_file, or false.",
}


def node(
    values: Mapping[str, str],
    executable: str,
    name: str,
    topics: Mapping[str, str],
    parameters: Mapping[str, Any],
) -> Node:
    """`topics` maps arguments to the names they remap. The launch ends with the node."""
    files = [path] if (path := values.get("params_file")) else []
    return Node(
        package="cf_tracker_ros",
        executable=executable,
        name=name,
        namespace=values.get("namespace", ""),
        parameters=[*files, *([_overriding_file(name, parameters)] if parameters else [])],
        remappings=[(topic, values[each]) for each, topic in topics.items() if values.get(each)],
        output="screen",
        on_exit=end_launch,
    )


def tracker_node(values: Mapping[str, str], parameters: Mapping[str, Any]) -> Node:
    topics = {name: name for name in ("image", "camera_info", "depth", "detections", "odom")}
    return node(values, "tracker_node", NODE_NAME, {**topics, "click": "~/click"}, parameters)


def _overriding_file(name: str, parameters: Mapping[str, Any]) -> str:
    """The path of a parameter file that wins over earlier ones, and lasts as long as the launch.

    ROS merges a section into the first of the same name, where any later section overrides it.
    So launch_ros's own file, named after the node or `/**`, can lose; this one's name is unique.
    """
    file = tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".yaml")  # noqa: SIM115
    atexit.register(file.close)
    json.dump({f"/**/**/{name}": {"ros__parameters": parameters}}, file, ensure_ascii=False)
    file.flush()
    return file.name


def end_launch(event: Any, context: Any) -> Shutdown | None:
    """For `on_exit`. Interrupts the other processes, so that the follower sends its last zero."""
    if context.is_shutdown:
        return None
    if event.returncode:
        # Only an exception gives the launch a failing exit status.
        raise ChildProcessError(f"{event.process_name} ended with status {event.returncode}")
    return Shutdown(reason=f"{event.process_name} ended")
