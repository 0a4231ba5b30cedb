"""Drives the pipeline from a bag, as the node does from topics. Needs no ROS."""
