"""Follow a target in a generated scene or your own video, write an annotated video and exit."""

from launch.actions import LogInfo
from launch_ros.actions import Node

from cf_tracker_ros.isolation import isolate
from cf_tracker_ros.launch_arguments import launch_description
from cf_tracker_ros.launching import end_launch, tracker_node

CAMERA_OPTIONS = {
    "video": "A video file; empty for the generated scene.",
    "box": "The target in the video's first frame: X,Y,W,H in pixels.",
    "output": "The annotated video, which must not exist; empty for the first free demo-N.mp4.",
}
ARGUMENTS = {
    **CAMERA_OPTIONS,
    "tracker": "The algorithm; empty for the node's default.",
    "model_dir": "The folder of hybrid's network; empty for the cache.",
    "domain": "The ROS_DOMAIN_ID to run in; empty for a free one, out of a real robot's hearing.",
}


def nodes(value, parameters):
    domain = isolate(int(value["domain"]) if value["domain"] else None)
    tracker = tracker_node(value, parameters)
    camera = Node(
        package="cf_tracker_ros",
        executable="demo_camera",
        arguments=[f"--{name}={value[name]}" for name in CAMERA_OPTIONS if value[name]],
        output="screen",
        on_exit=end_launch,
    )
    return [LogInfo(msg=f"ROS_DOMAIN_ID={domain}, on this machine only"), tracker, camera]


def generate_launch_description():
    return launch_description(ARGUMENTS, nodes)
