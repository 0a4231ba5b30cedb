"""Run the tracker and the reference controller, which stays disabled until it is enabled."""

from cf_tracker.control.settings import FollowSettings
from cf_tracker_ros.launch_arguments import launch_description
from cf_tracker_ros.launching import TRACKER_ARGUMENTS, node, tracker_node

ARGUMENTS = {
    **TRACKER_ARGUMENTS,
    "cmd_vel": "The vehicle's velocity topic, which must take commands in the body frame.",
    "cmd_gimbal": "The topic for a gimbal's cf_tracker_ros/GimbalCommand.",
    "stamped": "true for TwistStamped; empty keeps the value of params_file, or Twist.",
}
FOLLOWERS = FollowSettings.declarations()


def nodes(values, parameters):
    own = {name: value for name, value in parameters.items() if name in FOLLOWERS}
    trackers = {name: value for name, value in parameters.items() if name not in own}
    shared = {name: value for name, value in parameters.items() if name == "use_sim_time"}
    topics = {name: name for name in ("cmd_vel", "cmd_gimbal", "odom")}
    follower = node(values, "follow_node", "follow_node", topics, own | shared)
    return [tracker_node(values, trackers), follower]


def generate_launch_description():
    return launch_description(ARGUMENTS, nodes, {"follow_node": FOLLOWERS})
