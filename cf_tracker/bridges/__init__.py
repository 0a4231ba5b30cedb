"""ROS-shaped messages of any library, to and from the pipeline. Needs no ROS."""
