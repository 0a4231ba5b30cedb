"""`cf-tracker bag`"""

from __future__ import annotations

import argparse

from cf_tracker.bridges.topics import camera_info_topic
from cf_tracker.cli.progress import video_frames
from cf_tracker.recordings.bags.camera import (
    camera_info_message,
    empty_image_message,
    image_message,
)
from cf_tracker.recordings.bags.writer import new_bag
from cf_tracker.recordings.output import check_outputs
from cf_tracker.recordings.video import VideoReader
from cf_tracker.stamps import video_stamp


def run(arguments: argparse.Namespace) -> int:
    video = VideoReader(arguments.video)
    check_outputs([arguments.output], [arguments.video], arguments.overwrite)
    compression = "" if arguments.format == "raw" else arguments.format
    topic = arguments.image + ("/compressed" if compression else "")
    info_topic = camera_info_topic(arguments.image)
    frames = slots = 0
    with new_bag(arguments.output, arguments.overwrite) as write:
        for number, seconds, frame in video_frames(video, arguments.quiet):
            stamp = video_stamp(seconds)
            for _ in range(slots, number):
                write(topic, stamp - 1, empty_image_message(stamp - 1, compression))
            if arguments.field_of_view:
                height, width = frame.shape[:2]
                info = camera_info_message(width, height, arguments.field_of_view, stamp)
                write(info_topic, stamp, info)
            write(topic, stamp, image_message(frame, stamp, compression))
            frames, slots = frames + 1, number + 1
    print(f"{frames} frames on {topic} written to {arguments.output}")
    return 0
