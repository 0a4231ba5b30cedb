"""The library in a node of your own: follows a box from the first image, and logs where it is.

python3 examples/cv_bridge_node.py --ros-args -r image:=/camera/image_raw -p box:=[300,200,40,80]
"""

import rclpy
from cv_bridge import CvBridge
from rclpy.node import Node
from sensor_msgs.msg import Image

from cf_tracker import create_tracker


class BoxFollower(Node):
    def __init__(self) -> None:
        super().__init__("box_follower")
        self._box = self.declare_parameter("box", [300, 200, 40, 80]).value
        self._bridge, self._tracker = CvBridge(), create_tracker("strcf")
        self._started = False
        self.create_subscription(Image, "image", self._on_image, 1)

    def _on_image(self, message: Image) -> None:
        frame = self._bridge.imgmsg_to_cv2(message, "bgr8")
        stamp = message.header.stamp.sec + message.header.stamp.nanosec / 1e9
        if self._started:
            result = self._tracker.update(frame, stamp)
        else:
            result = self._tracker.init(frame, self._box, stamp)
            self._started = True
        self.get_logger().info("{} {:.1f} {:.1f} {:.1f} {:.1f}".format(result.state, *result.box))


if __name__ == "__main__":
    rclpy.init()
    rclpy.spin(BoxFollower())
