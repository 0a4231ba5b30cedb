"""Ten minutes of 720p with restarts, bad frames, clock steps and a camera that dies and returns.

scripts/env python benchmarks/node_soak.py
"""

from __future__ import annotations

import argparse
import itertools
import random
import re
import statistics
import sys
import tempfile
import time
from pathlib import Path

from node_rig import TRACKER, Camera, Footage, print_table, running, use_profile
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CompressedImage, Image
from vision_msgs.msg import Detection2DArray

from cf_tracker import create_tracker
from cf_tracker.pipeline import Detection
from cf_tracker.stamps import NANOSECONDS
from cf_tracker_ros.isolation import isolate
from cf_tracker_ros.support.conversions import MESSAGES
from cf_tracker_ros.support.process import tune_process
from cf_tracker_ros.support.session import ros_session

RATE = 30
BAD_IMAGES = (
    Image(encoding="h264", width=1280, height=720, step=1280),
    Image(encoding="bgr8", width=1280, height=720, step=3840, data=bytes(3840)),
    Image(encoding="nv12", width=1, height=1, step=1),
)


def megabytes(pid: int, field: str) -> float:
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition(f"{field}:")[2].split()[0]) * 1024 / 1e6


def abuse(camera: Camera, pid: int, seconds: float) -> tuple[list[float], int, int]:
    """Gives the resident megabytes over time, and the numbers of starts and outages."""
    footage, chance = Footage(1280, 720), random.Random(0)
    detector = camera.node.create_publisher(Detection2DArray, "detections", 10)
    viewed = "cf_tracker/debug_image/compressed"
    camera.node.create_subscription(CompressedImage, viewed, lambda _: None, 1)
    camera.connect(footage)
    memory, starts, outages, deadline = [], 0, 0, time.monotonic() + seconds
    for turn in itertools.takewhile(lambda _: time.monotonic() < deadline, itertools.count(1)):
        box, stamp = footage.box(camera.index), camera.stamp
        camera.play(footage, 10, RATE)
        header = MESSAGES.header(stamp)
        detections = [MESSAGES.detection(header, Detection(box))]
        detector.publish(Detection2DArray(header=header, detections=detections))
        starts += camera.start(box.scaled(chance.uniform(0.2, 3), chance.uniform(0.2, 3)), stamp)
        if turn % 3 == 0:
            camera.images.publish(chance.choice(BAD_IMAGES))
        if turn % 50 == 0:
            camera.stamp += chance.choice((-3600, 3600)) * NANOSECONDS
        if turn % 80 == 0:
            outages += 1
            camera.node.destroy_publisher(camera.images)
            camera.listen(3)
            qos = qos_profile_sensor_data if outages % 2 else 10
            camera.images = camera.node.create_publisher(Image, "image", qos)
        memory.append(megabytes(pid, "VmRSS"))
    return memory, starts, outages


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--minutes", type=float, default=10.0)
    minutes = max(parser.parse_args().minutes, 0.2)
    isolate()
    use_profile(True)
    tune_process()
    # Compiled here, once, so that the node starts as it would before a flight.
    create_tracker("strcf")
    with (
        tempfile.TemporaryFile("w+") as log,
        ros_session(),
        running(TRACKER, "soak", log, target_width=4.5) as process,
    ):
        camera = Camera("soak", process)
        try:
            memory, starts, outages = abuse(camera, process.pid, 60 * minutes)
        finally:
            log.seek(0)
            tracebacks = re.findall(r"Traceback.*", log.read(), re.DOTALL)
            print(*tracebacks, end="", file=sys.stderr)
        peak, fifth = megabytes(process.pid, "VmHWM"), len(memory) // 5
        early, late = map(statistics.median, (memory[fifth : 2 * fifth], memory[-fifth:]))
        print(
            f"{minutes:g} minutes: {len(camera.latencies)} of {camera.sent} frames processed, "
            f"{starts} starts, {outages} outages\n"
        )
        growth = f"{early:.0f} MB in the second fifth, {late:.0f} MB in the last"
        return print_table(
            [
                ("Exceptions", "none", str(len(tracebacks)), not tracebacks),
                ("Peak resident memory", "< 400 MB", f"{peak:.0f} MB", peak < 400),
                ("Growth of its median", "< 2%", growth, late < 1.02 * early),
            ]
        )
    return 130


if __name__ == "__main__":
    sys.exit(main())
