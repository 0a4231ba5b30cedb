"""Run the tracker node on your camera and detector."""

from cf_tracker_ros.launching import TRACKER_ARGUMENTS, launch_description, tracker_node


def generate_launch_description():
    return launch_description(TRACKER_ARGUMENTS, lambda values: [tracker_node(values)])
