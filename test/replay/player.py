"""Plays a bag over DDS with `/clock`, in place of `ros2 bag play`.

It waits for the tracker's answer to each image, so that a loaded machine skips no frame, and
prints the tracks as a line of JSON.
"""

import argparse
import json
from pathlib import Path

import rclpy
from rclpy.serialization import deserialize_message
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Image

from cf_tracker.bridges.messages import box_from
from cf_tracker.recordings.bags.reader import open_bag
from cf_tracker_ros.demo.client import TrackerClient
from cf_tracker_ros.support.conversions import MESSAGES


def play(client, path, topics):
    """The status after each image."""
    clock = client.node.create_publisher(Clock, "/clock", 10)
    with open_bag(path, print) as bag:
        for record in bag.records(topics):
            clock.publish(Clock(clock=MESSAGES.time(record.time)))
            yield client.show(deserialize_message(record.data, Image))


def tracks(status):
    running = [each for each in status.tracks if each.state != each.ENDED]
    return [[*box_from(each.bbox), each.confidence, each.state] for each in running]


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("words", nargs=3, metavar="bag play BAG")
    for option in ("--clock", "--delay", "--rate"):
        parser.add_argument(option, type=float, required=True)
    for option in ("--loop", "--disable-keyboard-controls"):
        parser.add_argument(option, action="store_true")
    parser.add_argument("--topics", nargs="+")
    arguments = parser.parse_args()
    rclpy.init()
    client = TrackerClient(rclpy.create_node("player"))
    client.wait_until_ready()
    for _ in range(2 if arguments.loop else 1):
        statuses = play(client, Path(arguments.words[2]), arguments.topics)
        print("played", json.dumps([tracks(status) for status in statuses]), flush=True)


if __name__ == "__main__":
    main()
