"""Recorded flights over the generated scene: lists of (topic, time, message), and their bags."""

import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin
from rosbags.typesys import Stores, get_typestore

from cf_tracker.pipeline import Detection
from cf_tracker.recordings.bags import definitions as types
from cf_tracker.recordings.bags.camera import camera_info_message, image_message
from cf_tracker.recordings.bags.definitions import builder, known_types, message
from test.pipeline.footage import SCENE, frame, stamp


def images(count, topic="/camera/image", compression=""):
    return [
        (topic, stamp(index), image_message(frame(index), stamp(index), compression))
        for index in range(count)
    ]


def point(x, y):
    return message(types.POINT, x, y, 0.0)


def detection(index, box, class_id="car", score=0.9):
    return builder().detection(builder().header(stamp(index)), Detection(box, class_id, score))


def detections(index, *each):
    return message(types.DETECTIONS, builder().header(stamp(index)), list(each))


def depth(index, millimetres):
    pixels = np.full((SCENE.height, SCENE.width), millimetres, "<u2")
    layout = SCENE.height, SCENE.width, "16UC1", 0, 2 * SCENE.width
    return message(types.IMAGE, builder().header(stamp(index)), *layout, pixels.view("u1").ravel())


def camera_info():
    return camera_info_message(SCENE.width, SCENE.height, 60.0, stamp(0))


def write_ros2(path, flight, storage=StoragePlugin.MCAP, compression=CompressionMode.NONE):
    writer = rosbag2.Writer(path, version=8, storage_plugin=storage)
    writer.set_compression(compression, CompressionFormat.ZSTD)
    _write(writer, flight, known_types(), known_types().serialize_cdr)
    return path


def write_ros1(path, flight):
    """For standard messages whose layout ROS 2 kept."""

    def serialize(message, kind):
        return known_types().cdr_to_ros1(known_types().serialize_cdr(message, kind), kind)

    _write(rosbag1.Writer(path), flight, get_typestore(Stores.ROS1_NOETIC), serialize)
    return path


def _write(writer, flight, store, serialize):
    connections = {}
    with writer:
        for topic, time, each in sorted(flight, key=lambda entry: entry[1]):
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, each.__msgtype__, typestore=store)
            writer.write(connections[topic], time, serialize(each, each.__msgtype__))
