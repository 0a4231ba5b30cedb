"""Run the tracker node on your camera and detector."""

from pathlib import Path

from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchDescription

ARGUMENTS = {
    "image": ("image", "The camera's sensor_msgs/Image topic."),
    "detections": ("detections", "The detector's vision_msgs/Detection2DArray topic."),
    "tracker": ("", "The algorithm; empty keeps that of params_file, or the node's default."),
    "params_file": ("", "A YAML parameter file, such as those in this package's config folder."),
    "namespace": ("", "The node's namespace."),
    "use_sim_time": ("", "true to follow /clock; empty keeps the value of params_file, or false."),
}


def tracker_node(context):
    value = {name: LaunchConfiguration(name).perform(context) for name in ARGUMENTS}
    parameters = []
    if value["params_file"]:
        # launch_ros would only warn, and the vehicle would fly on default settings.
        if not Path(value["params_file"]).is_file():
            raise FileNotFoundError(f"params_file {value['params_file']!r} is not a file")
        parameters.append(value["params_file"])
    for name, kind in (("tracker", str), ("use_sim_time", bool)):
        if value[name]:
            parameters.append({name: ParameterValue(LaunchConfiguration(name), value_type=kind)})
    node = Node(
        package="cf_tracker_ros",
        executable="tracker_node",
        name="cf_tracker",
        namespace=value["namespace"],
        parameters=parameters,
        remappings=[(topic, value[topic]) for topic in ("image", "detections")],
        output="screen",
    )
    return [node]


def generate_launch_description():
    arguments = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in ARGUMENTS.items()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=tracker_node)])
