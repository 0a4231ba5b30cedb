"""Drives the pipeline from a bag or a video, as the node does from topics. Needs no ROS."""
