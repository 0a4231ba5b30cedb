"""The tracker node against a bare rclpy subscriber, as real processes over DDS.

    scripts/env python benchmarks/node_latency.py

It takes about three minutes and needs a quiet machine. The subscribers take turns, a second at a
time, so that they meet the same conditions. The node also publishes status, bearing and pose.
"""

from __future__ import annotations

import argparse
import contextlib
import multiprocessing
import signal
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from node_rig import TRACKER, Camera, Footage, print_table, running, use_profile

from cf_tracker import Box
from cf_tracker_ros.isolation import isolate
from cf_tracker_ros.support.process import settle_memory, tune_process
from cf_tracker_ros.support.session import ros_session

SIZES = ((640, 480), (1280, 720), (1920, 1080))
FLOOR = str(Path(__file__).with_name("node_floor.py"))
PROGRAMS = {"node": TRACKER, "bare": (FLOOR,), "tuned": (FLOOR, "--tuned")}

Row = tuple[str, str, str, bool]


@contextlib.contextmanager
def cameras_for(*names: str, targets: int = 1) -> Iterator[dict[str, Camera]]:
    with contextlib.ExitStack() as stack:
        log = stack.enter_context(tempfile.TemporaryFile("w+"))
        cameras = {}
        for name in names:
            namespace = f"{name}_{targets}"
            program = running(PROGRAMS[name], namespace, log, max_targets=targets, target_width=4.5)
            cameras[name] = Camera(namespace, stack.enter_context(program))
            stack.callback(cameras[name].node.destroy_node)
        try:
            yield cameras
        except OSError:
            log.seek(0)
            print(log.read(), file=sys.stderr)
            raise


def measure(
    cameras: dict[str, Camera], footage: Footage, rate: int, seconds: int, targets: int = 1
) -> None:
    for camera in cameras.values():
        camera.connect(footage)
    node = cameras["node"]
    car = node_box = footage.box(node.index)
    for number in range(targets):
        if number:
            column, row = number % 3, (number - 1) // 3
            centre = (0.35 + 0.15 * column) * footage.width, (0.2 + 0.3 * row) * footage.height
            node_box = Box.from_centre(*centre, car.h, car.h)
        if not node.start(node_box):
            raise ChildProcessError(f"the node refused to start on {node_box}")
    for camera in cameras.values():
        # Until the history is full, every frame faults new memory in.
        camera.play(footage, 2 * rate + 10 if camera is node else rate // 2, rate)
        camera.listen(0.1)
        camera.reset()
    settle_memory()
    for _ in range(seconds):
        for camera in cameras.values():
            camera.play(footage, rate, rate)
            if len(cameras) > 1:
                camera.listen(0.5, lambda camera=camera: len(camera.latencies) == camera.sent)
    node.listen(0.3)


def latency_rows(cameras: dict[str, Camera], size: str) -> Iterator[Row]:
    tracked = np.mean(cameras["node"].targets)
    for name, percentile, margin in (("median", 50, 1.5), ("99th percentile", 99, 5.0)):
        node, bare, tuned = (
            1000 * np.percentile(cameras[each].latencies, percentile) for each in PROGRAMS
        )
        measured = f"{node - bare:+.2f} ms: node {node:.2f}, bare {bare:.2f}, tuned {tuned:.2f}"
        passed = node - bare <= margin and tracked > 0.9
        note = "" if tracked > 0.9 else f"; tracking in only {tracked:.0%} of frames"
        yield f"{size} image to tracks, {name}", f"≤ bare + {margin} ms", measured + note, passed


def rate_row(node: Camera, name: str) -> Row:
    share = len(node.latencies) / node.sent
    measured = (
        f"{share:.1%} of {node.sent}; median {1000 * np.median(node.latencies):.1f} ms, "
        f"{np.mean(node.targets):.1f} targets seen"
    )
    return f"Frames processed, {name}", "≥ 99%", measured, share >= 0.99


def frozen_viewer_row(node: Camera, footage: Footage, seconds: int) -> Row:
    """A reliable viewer of the raw debug image stops taking and acknowledging it."""
    viewer = (FLOOR, "--ros-args", "-r", "__node:=viewer", "-r", "image:=cf_tracker/debug_image")
    measure({"node": node}, footage, 30, seconds // 4 + 1)
    alone = 1000 * np.percentile(node.latencies, 99)
    with running(viewer, node.node.get_namespace()[1:], sys.stderr) as process:
        while not node.node.count_subscribers(
            f"{node.node.get_namespace()}/cf_tracker/debug_image"
        ):
            node.play(footage, 10, 30)
        node.play(footage, 90, 30)
        process.send_signal(signal.SIGSTOP)
        try:
            node.reset()
            node.play(footage, 30 * seconds, 30)
            node.listen(0.3)
        finally:
            process.kill()
    frozen, lost = 1000 * np.percentile(node.latencies, 99), node.sent - len(node.latencies)
    measured = f"{frozen - alone:+.2f} ms: {frozen:.2f}, alone {alone:.2f}; {lost} frames lost"
    name = f"{footage.width}x{footage.height} 99th percentile with a frozen viewer"
    return name, "≤ alone + 5.0 ms", measured, frozen - alone <= 5


def with_profile(seconds: int) -> list[Row]:
    rows = []
    with cameras_for(*PROGRAMS) as cameras:
        for width, height in SIZES:
            measure(cameras, Footage(width, height), 30, seconds)
            rows += latency_rows(cameras, f"{width}x{height}")
        footage = Footage(1280, 720)
        measure({"node": cameras["node"]}, footage, 60, seconds)
        rows.append(rate_row(cameras["node"], "720p at 60 Hz"))
        rows.append(frozen_viewer_row(cameras["node"], footage, max(seconds // 2, 1)))
    with cameras_for("node", targets=10) as cameras:
        measure(cameras, footage, 30, seconds, targets=10)
        rows.append(rate_row(cameras["node"], "10 targets at 720p and 30 Hz"))
    return rows


def without_profile(seconds: int) -> list[Row]:
    rows = []
    with cameras_for("node", "bare") as cameras:
        for width, height in SIZES:
            measure(cameras, Footage(width, height), 30, max(seconds // 2, 1))
            node, bare = (camera.sent - len(camera.latencies) for camera in cameras.values())
            measured = f"node {node}, bare {bare}, of {cameras['node'].sent}"
            name = f"{width}x{height} frames lost, no profile"
            rows.append((name, "≤ bare", measured, node <= bare))
    return rows


def run(profile: bool, seconds: int) -> list[Row]:
    use_profile(profile)
    tune_process()
    with ros_session():
        return with_profile(seconds) if profile else without_profile(seconds)
    raise KeyboardInterrupt


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=int, default=10, help="for each subscriber and size")
    seconds = max(parser.parse_args().seconds, 1)
    isolate()
    rows = []
    for profile in (True, False):
        # A process reads its Fast DDS profile once.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            rows += pool.submit(run, profile, seconds).result()
    return print_table(rows)


if __name__ == "__main__":
    sys.exit(main())
