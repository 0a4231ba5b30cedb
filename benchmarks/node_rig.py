"""What the node's benchmarks share: processes, footage and a camera that times the replies."""

from __future__ import annotations

import contextlib
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any

import rclpy
from rclpy.executors import SingleThreadedExecutor
from sensor_msgs.msg import CameraInfo, Image
from vision_msgs.msg import Detection2DArray

from cf_tracker import Box
from cf_tracker.bridges.messages import stamp_from
from cf_tracker.pipeline import Detection
from cf_tracker.simulation.scene import Scene
from cf_tracker.stamps import NANOSECONDS
from cf_tracker_ros.demo.client import START_UP
from cf_tracker_ros.srv import StartTracking
from cf_tracker_ros.support.conversions import MESSAGES, image_message

PROFILE = Path(__file__).parents[1] / "config/fastdds.xml"
TRACKER = ("-m", "cf_tracker_ros.tracker_node")


def use_profile(wanted: bool) -> None:
    """For this process and its later children. Call before rclpy starts."""
    if wanted and os.environ.get("ROS_LOCALHOST_ONLY") == "1":
        sys.exit(f"under ROS_LOCALHOST_ONLY, {PROFILE.name} would send traffic off this machine")
    for name in ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE"):
        os.environ.pop(name, None)
        if wanted:
            os.environ[name] = str(PROFILE)


@contextlib.contextmanager
def running(
    program: Sequence[str], namespace: str, log: IO[str], **parameters: object
) -> Iterator[subprocess.Popen[bytes]]:
    options = [word for name, value in parameters.items() for word in ("-p", f"{name}:={value}")]
    command = [sys.executable, *program, "--ros-args", "-r", f"__ns:=/{namespace}", *options]
    with subprocess.Popen(command, stdout=log, stderr=log) as process:
        try:
            yield process
        finally:
            process.terminate()


class Footage:
    """A second of the generated scene, played forwards and backwards for ever."""

    def __init__(self, width: int, height: int, frames: int = 30) -> None:
        self.width, self.height = width, height
        self._scene = Scene(width, height, frames=frames)
        self._images = [image_message(frame, 0) for frame in self._scene]

    def image(self, index: int) -> Image:
        return self._images[self._place(index)]

    def box(self, index: int) -> Box:
        return self._scene.box(self._place(index))

    def calibration(self) -> CameraInfo:
        focal, x, y = float(self.width), self.width / 2, self.height / 2
        matrix = [focal, 0.0, x, 0.0, focal, y, 0.0, 0.0, 1.0]
        lens = {"distortion_model": "plumb_bob", "d": [-0.1, 0.01, 0.0, 0.0, 0.0]}
        return CameraInfo(width=self.width, height=self.height, k=matrix, **lens)

    def _place(self, index: int) -> int:
        last = len(self._images) - 1
        return last - abs(index % (2 * last) - last)


class Camera:
    """A default reliable publisher for whatever runs in `namespace`."""

    def __init__(self, namespace: str, process: subprocess.Popen[bytes]) -> None:
        self.node = rclpy.create_node("camera", namespace=namespace)
        self.images = self.node.create_publisher(Image, "image", 10)
        self.calibration = self.node.create_publisher(CameraInfo, "camera_info", 1)
        self.index, self.stamp = 0, time.time_ns()
        self.sent = 0
        self.latencies: list[float] = []
        """Seconds from before each image was published until its reply had arrived."""
        self.targets: list[int] = []
        """How many each reply held."""
        self._process = process
        self._unanswered: dict[int, float] = {}
        self._start = self.node.create_client(StartTracking, "cf_tracker/start")
        self.node.create_subscription(Detection2DArray, "cf_tracker/tracks", self._on_reply, 100)
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self.node)

    def _on_reply(self, reply: Detection2DArray) -> None:
        arrived = time.perf_counter()
        sent = self._unanswered.pop(stamp_from(reply.header.stamp), None)
        if sent is not None:
            self.latencies.append(arrived - sent)
            self.targets.append(len(reply.detections))

    def listen(self, seconds: float, done: Callable[[], Any] = lambda: False) -> None:
        deadline = time.perf_counter() + seconds
        while not done() and (left := deadline - time.perf_counter()) > 0:
            self._executor.spin_once(timeout_sec=left)
        if self._process.poll() is not None:
            raise ChildProcessError(f"the subscriber exited with status {self._process.returncode}")

    def play(self, footage: Footage, frames: int, rate: float) -> None:
        began = time.perf_counter()
        for count in range(1, frames + 1):
            self.index, self.stamp = self.index + 1, self.stamp + round(NANOSECONDS / rate)
            image = footage.image(self.index)
            image.header.stamp = MESSAGES.time(self.stamp)
            self.sent += 1
            self._unanswered[self.stamp] = time.perf_counter()
            self.images.publish(image)
            self.listen(max(began + count / rate - time.perf_counter(), 0.002))

    def connect(self, footage: Footage) -> None:
        """Return once a frame of `footage` is the last that the subscriber has processed."""
        deadline = time.monotonic() + START_UP
        while True:
            self.reset()
            self.play(footage, 1, 30)
            self.listen(0.5, lambda: self.latencies)
            if self.latencies:
                self.calibration.publish(footage.calibration())
                return
            if time.monotonic() > deadline:
                raise TimeoutError("the subscriber does not answer")

    def start(self, box: Box, stamp: int = 0) -> bool:
        self._start.wait_for_service(10)
        target = MESSAGES.detection(MESSAGES.header(stamp), Detection(box))
        reply = self._start.call_async(StartTracking.Request(target=target))
        self.listen(10, reply.done)
        return bool(reply.done() and reply.result().success)

    def reset(self) -> None:
        self.sent, self.latencies, self.targets = 0, [], []
        self._unanswered.clear()


def print_table(rows: Sequence[tuple[str, str, str, bool]]) -> int:
    """Of what was measured, its target, its value and whether it passed. Gives the exit status."""
    print("| Measure | Target | Measured | |\n|---|---|---|---|")
    for *cells, passed in rows:
        print(f"| {' | '.join(cells)} | {'met' if passed else 'MISSED'} |")
    return 0 if all(row[-1] for row in rows) else 1
