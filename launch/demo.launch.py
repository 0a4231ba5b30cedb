"""Follow a target in a generated scene or your own video, write an annotated video and exit."""

from launch.actions import LogInfo, Shutdown
from launch_ros.actions import Node

from cf_tracker_ros.isolation import isolate
from cf_tracker_ros.launching import launch_description

CAMERA_OPTIONS = {
    "video": "A video file; empty for the generated scene.",
    "box": "The target in the video's first frame: X,Y,W,H in pixels.",
    "output": "The annotated video, which must not exist; empty for the first free demo-N.mp4.",
}
ARGUMENTS = {
    **CAMERA_OPTIONS,
    "tracker": "The algorithm; empty for the node's default.",
    "domain": "The ROS_DOMAIN_ID to run in; empty for a free one, out of a real robot's hearing.",
}


def nodes(value):
    domain = isolate(int(value["domain"]) if value["domain"] else None)
    tracker = Node(
        package="cf_tracker_ros",
        executable="tracker_node",
        parameters=[{"tracker": value["tracker"]}] if value["tracker"] else [],
        output="screen",
        on_exit=Shutdown(),
    )
    camera = Node(
        package="cf_tracker_ros",
        executable="demo_camera",
        arguments=[f"--{name}={value[name]}" for name in CAMERA_OPTIONS if value[name]],
        output="screen",
        on_exit=Shutdown(),
    )
    return [LogInfo(msg=f"ROS_DOMAIN_ID={domain}, on this machine only"), tracker, camera]


def generate_launch_description():
    return launch_description(ARGUMENTS, nodes)
