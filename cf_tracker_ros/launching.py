"""What the launch files share. An empty argument leaves the node's own default."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch.launch_description import LaunchDescription
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

TRACKER_ARGUMENTS = {
    "image": "The camera's image topic, without /compressed.",
    "image_transport": "raw or compressed; empty keeps that of params_file, or raw.",
    "camera_info": "Its sensor_msgs/CameraInfo topic; empty for the one beside the image.",
    "depth": "A depth image that is aligned with the camera's.",
    "detections": "The detector's vision_msgs/Detection2DArray topic.",
    "click": "A geometry_msgs/Point topic; empty for ~/click.",
    "tracker": "The algorithm; empty keeps that of params_file, or the node's default.",
    "params_file": "A YAML parameter file, such as those in this package's config folder.",
    "namespace": "The namespace to run in.",
    "use_sim_time": "true to follow /clock; empty keeps the value of params_file, or false.",
}


def launch_description(
    arguments: Mapping[str, str], actions: Callable[[dict[str, str]], list[Any]]
) -> LaunchDescription:
    """Declare `arguments` with their descriptions, and run `actions` on their values."""

    def resolved(context: Any) -> list[Any]:
        return actions({name: LaunchConfiguration(name).perform(context) for name in arguments})

    declarations = [
        DeclareLaunchArgument(name, default_value="", description=description)
        for name, description in arguments.items()
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=resolved)])


def node(
    values: Mapping[str, str],
    executable: str,
    name: str,
    topics: Mapping[str, str],
    settings: Mapping[str, type],
) -> Node:
    """`topics` maps arguments to the names they remap, and `settings` to parameter types."""
    parameters: list[Any] = []
    if path := values["params_file"]:
        # launch_ros would only warn, and the vehicle would fly on default settings.
        if not Path(path).is_file():
            raise FileNotFoundError(f"params_file {path!r} is not a file")
        parameters.append(path)
    remappings = [(topic, values[each]) for each, topic in topics.items() if values[each]]
    parameters += [
        {each: ParameterValue(LaunchConfiguration(each), value_type=kind)}
        for each, kind in {**settings, "use_sim_time": bool}.items()
        if values[each]
    ]
    return Node(
        package="cf_tracker_ros",
        executable=executable,
        name=name,
        namespace=values["namespace"],
        parameters=parameters,
        remappings=remappings,
        output="screen",
    )


def tracker_node(values: Mapping[str, str], **more_settings: type) -> Node:
    topics = {name: name for name in ("image", "camera_info", "depth", "detections")}
    settings = {"tracker": str, "image_transport": str, **more_settings}
    return node(values, "tracker_node", "cf_tracker", {**topics, "click": "~/click"}, settings)
