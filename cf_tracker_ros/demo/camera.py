"""The demo's camera: plays footage to a tracker node, starts a track and records the answers."""

from __future__ import annotations

import argparse
import itertools
import sys
import time
from collections.abc import Callable
from pathlib import Path

import rclpy
from rclpy.utilities import remove_ros_args

from cf_tracker import Box
from cf_tracker.bridges.messages import STATES, box_from
from cf_tracker.cli import values
from cf_tracker.imaging.contrast import Contrast
from cf_tracker.imaging.drawing import draw_track
from cf_tracker.numeric.arrays import Frame
from cf_tracker.recordings.video import VideoReader, VideoWriter
from cf_tracker.simulation.scene import Scene
from cf_tracker.stamps import NANOSECONDS
from cf_tracker_ros.demo.client import TrackerClient
from cf_tracker_ros.msg import TrackStatus
from cf_tracker_ros.support.conversions import image_message
from cf_tracker_ros.support.session import ros_session

_INTERRUPTED = 130


def option_parser(program: str, description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog=program, description=description)
    parser.add_argument("--video", type=Path, help="a video file; default: a generated scene")
    parser.add_argument(
        "--box", type=values.box, metavar="X,Y,W,H", help="the target in the first frame, in pixels"
    )
    parser.add_argument(
        "--output",
        type=Path,
        help="the annotated video, which must not exist; default: the first free demo-N.mp4",
    )
    return parser


def exit_status(run: Callable[[], bool]) -> int:
    """`run` returns False if it was interrupted."""
    try:
        return 0 if run() else _INTERRUPTED
    except (OSError, ValueError) as error:
        print(f"demo: {error}", file=sys.stderr)
        return 1


def run_camera(options: argparse.Namespace, check: Callable[[], None] = lambda: None) -> bool:
    """Play the footage that `options` name. False if it was interrupted."""
    output = options.output or free_name()
    footage, box = _footage(options.video, options.box)
    with ros_session():
        client = TrackerClient(rclpy.create_node("demo_camera"), check=check)
        with VideoWriter(output, footage.fps) as video:
            client.wait_until_ready()
            _play(client, footage, box, video)
        print(f"wrote {output}", flush=True)
        return True
    return False


def _play(
    client: TrackerClient, footage: Scene | VideoReader, box: Box, video: VideoWriter
) -> None:
    """At the footage's own rate, or slower if the tracker cannot keep up: no frame is skipped."""
    first_stamp, began = time.time_ns(), time.monotonic()
    tracked, contrast = 0, Contrast()
    for index, pixels in enumerate(footage):
        offset = index / footage.fps
        frame = contrast.to_bytes(pixels, offset)
        time.sleep(max(began + offset - time.monotonic(), 0.0))
        stamp = first_stamp + round(offset * NANOSECONDS)
        status = client.show(image_message(frame, stamp))
        if index == 0:
            reply = client.start(box, stamp)
            if not reply.success:
                raise ValueError(reply.message)
            print(f"{reply.message}\nframe       x       y       w       h  confidence  state")
            status = client.wait(
                "the new track", lambda: next((s for s in client.statuses if s.selected_id), None)
            )
        for track in status.tracks:
            tracked += track.state == TrackStatus.TRACKING
            _report(index, frame, track)
        video.write(frame)
    print(f"tracking in {tracked} of {index + 1} frames")


def _report(index: int, frame: Frame, track: TrackStatus) -> None:
    box, state = box_from(track.bbox), STATES.get(track.state)
    sides = "".join(f"{value:8.1f}" for value in box)
    print(f"{index:5d}{sides}{track.confidence:12.2f}  {state or track.reason}", flush=True)
    if state is not None:
        draw_track(frame, box, state, track.confidence, angle=track.bbox.center.theta)


def _footage(video: Path | None, box: Box | None) -> tuple[Scene | VideoReader, Box]:
    if video is None:
        scene = Scene()
        return scene, box or scene.box(0)
    if box is None:
        raise ValueError("a video needs a box too: X,Y,W,H around the target in its first frame")
    return VideoReader(video), box


def free_name() -> Path:
    names = (Path(f"demo-{number}.mp4") for number in itertools.count(1))
    return next(name for name in names if not (name.exists() or name.with_suffix(".svg").exists()))


def main() -> int:
    parser = option_parser("demo_camera", __doc__)
    options = parser.parse_args(remove_ros_args(sys.argv)[1:])
    return exit_status(lambda: run_camera(options))


if __name__ == "__main__":
    sys.exit(main())
