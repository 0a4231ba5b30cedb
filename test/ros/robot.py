"""The rest of a robot, as the tracker node sees it: camera, detector, operator and controller."""

from vision_msgs.msg import Detection2DArray

from cf_tracker_ros.client import TrackerClient
from cf_tracker_ros.conversions import MESSAGES, image_message
from test.pipeline import footage


def scene_image(index):
    return image_message(footage.frame(index), footage.stamp(index))


def detections_message(stamp, detections):
    header = MESSAGES.header(stamp)
    messages = [MESSAGES.detection(header, detection) for detection in detections]
    return Detection2DArray(header=header, detections=messages)


class Robot(TrackerClient):
    def __init__(self, node, process, image_qos=1, detections_qos=10):
        super().__init__(node, image_qos, self._check_alive)
        self.process = process
        self.tracks = []
        self.detector = node.create_publisher(Detection2DArray, "detections", detections_qos)
        node.create_subscription(Detection2DArray, "cf_tracker/tracks", self.tracks.append, 100)
        self.wait_until_ready()
        self.wait("the tracker to hear the detector", self.detector.get_subscription_count)

    def _check_alive(self):
        assert self.process.poll() is None, self.process.log()

    def track(self, image):
        """The `~/tracks` message for `image`."""
        self.show(image)
        return self.wait(
            "tracks", lambda: next((m for m in self.tracks[::-1] if m.header == image.header), None)
        )

    def status_when(self, condition):
        self.statuses.clear()
        return self.wait("a status", lambda: next(filter(condition, self.statuses), None))

    def detect_until_started(self, message):
        """Repeats `message`, as a detector would, since discovery may lose the first."""
        timer = self.node.create_timer(0.05, lambda: self.detector.publish(message))
        status = self.status_when(lambda status: status.selected_id)
        self.node.destroy_timer(timer)
        return status

    def wait_for_log(self, text):
        self.wait(f"{text!r} in the log", lambda: text in self.process.log())
