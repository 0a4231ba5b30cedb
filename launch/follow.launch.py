"""Run the tracker and the reference controller, which stays disabled until it is enabled."""

from cf_tracker_ros.launching import TRACKER_ARGUMENTS, launch_description, node, tracker_node

ARGUMENTS = {
    **TRACKER_ARGUMENTS,
    "cmd_vel": "The vehicle's velocity topic, which must take commands in the body frame.",
    "stamped": "true for TwistStamped; empty keeps the value of params_file, or Twist.",
}


def nodes(values):
    follower = node(values, "follow_node", "follow_node", {"cmd_vel": "cmd_vel"}, {"stamped": bool})
    return [tracker_node(values), follower]


def generate_launch_description():
    return launch_description(ARGUMENTS, nodes)
