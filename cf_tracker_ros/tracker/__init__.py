"""The parts of the tracker node; `tracker_node.py` starts it."""
