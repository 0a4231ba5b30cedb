"""Run the tracker node on your camera and detector."""

from cf_tracker_ros.launch_arguments import launch_description
from cf_tracker_ros.launching import TRACKER_ARGUMENTS, tracker_node


def generate_launch_description():
    return launch_description(TRACKER_ARGUMENTS, lambda *given: [tracker_node(*given)])
