"""From the target's bearing and position to a vehicle's velocity commands. Needs no ROS."""
