"""The floor for the node's latency: an rclpy subscriber that only replies.

With `--tuned` it has the node's allocator settings, and so shows what tracking itself adds.
"""

import sys

import rclpy
from sensor_msgs.msg import Image
from vision_msgs.msg import Detection2DArray

from cf_tracker_ros.support.process import tune_process
from cf_tracker_ros.support.session import ros_session

if __name__ == "__main__":
    if "--tuned" in sys.argv:
        tune_process()
    with ros_session():
        node = rclpy.create_node("cf_tracker")
        replies = node.create_publisher(Detection2DArray, "~/tracks", 10)
        node.create_subscription(
            Image, "image", lambda image: replies.publish(Detection2DArray(header=image.header)), 1
        )
        rclpy.spin(node)
