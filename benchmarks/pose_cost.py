"""What odometry at 100 Hz adds to a frame of the tracker node, on real rclpy.

    scripts/env python benchmarks/pose_cost.py

Two nodes in this process take turns on the same 20 Hz frames, and one of them also gets odometry.
Times are the CPU time of the image callback, which takes the odometry and publishes the outputs.
"""

import sys
import time

import numpy as np
import rclpy
from nav_msgs.msg import Odometry

from cf_tracker.control.settings import FollowSettings
from cf_tracker.recordings.bags.camera import camera_info_message
from cf_tracker.simulation.flight.lockstep import sensor_messages
from cf_tracker.simulation.flight.mission import Mission
from cf_tracker.simulation.flight.simulator import DRONE, FIELD_OF_VIEW, SIZE, Simulator
from cf_tracker_ros.isolation import isolate
from cf_tracker_ros.support.conversions import MESSAGES, image_message
from cf_tracker_ros.support.process import tune_process
from cf_tracker_ros.tracker.node import TrackerNode


def main():
    isolate()
    tune_process()
    rclpy.init(
        args=[sys.argv[0], "--ros-args", "-p", "target_height:=1.7", "-p", "camera_pitch:=30"]
    )
    plain, posed = TrackerNode(), TrackerNode()
    plain._inputs.by_name["odom"].subscription.poll = lambda: None
    odometry = rclpy.create_node("vehicle").create_publisher(Odometry, "odom", 10)
    for node in (plain, posed):
        node._relay.on_camera_info(camera_info_message(*SIZE, FIELD_OF_VIEW, 0))
    published = []
    for node in (plain, posed):
        node._outputs["tracks"].publish = lambda _: published.append(time.thread_time())
    simulator, times = Simulator(Mission(route="stand"), FollowSettings(**DRONE), 1.7), []
    while not simulator.is_over:
        sensed = simulator.tick()
        odometry.publish(dict(sensor_messages(MESSAGES, sensed))["odom"])
        if shot := sensed.shot:
            image, row = image_message(shot.image, shot.stamp), {}
            for node in (plain, posed)[:: 1 if len(times) % 2 else -1]:
                began = time.thread_time()
                node._on_image(image)
                row[node is posed] = published[-1] - began, time.thread_time() - began
                if not node._relay.pipeline.selected_id:
                    node._relay.pipeline.start(shot.target, shot.stamp, "person")
            times.append((row[False], row[True]))
    assert posed._inputs.by_name["odom"].used > 2900
    without, added = 1000 * np.median([(a, np.subtract(b, a)) for a, b in times], axis=0)
    for at, name in enumerate(("until the boxes are ready", "with every other output")):
        print(f"{name}: {without[at]:.2f} ms, and {added[at]:+.2f} ms with odometry")


if __name__ == "__main__":
    main()
