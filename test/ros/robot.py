"""The rest of a robot, as the tracker node sees it: camera, detector, operator and controller."""

import contextlib

from rcl_interfaces.srv import GetParameters, SetParameters
from rclpy.parameter import Parameter
from sensor_msgs.msg import CameraInfo
from vision_msgs.msg import Detection2DArray

from cf_tracker_ros.demo.client import TrackerClient
from cf_tracker_ros.support.conversions import MESSAGES, image_message
from test.pipeline import footage


def scene_image(index):
    return image_message(footage.frame(index), footage.stamp(index))


def detections_message(stamp, detections):
    header = MESSAGES.header(stamp)
    messages = [MESSAGES.detection(header, detection) for detection in detections]
    return Detection2DArray(header=header, detections=messages)


def camera_info_message(**changes):
    fields = vars(footage.camera_info(**changes))
    return CameraInfo(**{name: fields[name] for name in ("width", "height", "k", "p")})


class Robot(TrackerClient):
    def __init__(self, node, process, image_qos=1, detections_qos=10, camera=None, active=True):
        super().__init__(node, image_qos, self._check_alive)
        self.process = process
        self.tracks = []
        self.detector = node.create_publisher(Detection2DArray, "detections", detections_qos)
        self._parameters = node.create_client(GetParameters, "cf_tracker/get_parameters")
        node.create_subscription(Detection2DArray, "cf_tracker/tracks", self.tracks.append, 100)
        if camera:
            self.camera = self.publisher(*camera)
        if active:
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

    def detect(self, message):
        """A call is made after it, so that the next image does not overtake `message`."""
        self.detector.publish(message)
        self.call(self._parameters, GetParameters.Request())

    def wait_until_detections_arrive(self, stamp):
        """For the image with `stamp`. A message that discovery loses holds up later ones."""
        with self.repeating(self.detector, detections_message(stamp, [])):
            self.wait("detections", lambda: "none of the 0" in self.start_on_detection().message)

    def status_when(self, condition):
        self.statuses.clear()
        return self.wait("a status", lambda: next(filter(condition, self.statuses), None))

    def detect_until_started(self, message):
        with self.repeating(self.detector, message):
            return self.status_when(lambda status: status.selected_id)

    @contextlib.contextmanager
    def repeating(self, publisher, message):
        """As a driver would, since discovery may lose the first."""
        timer = self.node.create_timer(0.05, lambda: publisher.publish(message))
        yield
        self.node.destroy_timer(timer)

    def publisher(self, kind, topic, qos=10):
        return self.node.create_publisher(kind, topic, qos)

    def listen(self, kind, topic):
        """The list that a topic's messages go to."""
        messages = []
        self.node.create_subscription(kind, topic, messages.append, 100)
        return messages

    def ask(self, kind, name, **fields):
        service = self.node.create_client(kind, name)
        reply = self.call(service, kind.Request(**fields))
        self.node.destroy_client(service)
        return reply

    def set_parameter(self, name, value, node="cf_tracker"):
        change = Parameter(name, value=value).to_parameter_msg()
        return self.ask(SetParameters, f"{node}/set_parameters", parameters=[change]).results[0]

    def wait_for_log(self, text):
        self.wait(f"{text!r} in the log", lambda: text in self.process.log())
