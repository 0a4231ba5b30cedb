"""The time of each feature through the library, the commands and the node, as a Markdown table.

    scripts/env python benchmarks/features.py [library] [commands] [node]

It takes under three minutes and needs a quiet machine. Times are wall-clock medians of the default
tracker on the generated scene, at 1280x720 unless a row says otherwise.
"""

# ruff: noqa: E402

from __future__ import annotations

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path

from cf_tracker_ros.support.process import tune_process

tune_process()

import cv2
import numpy as np
from node_rig import TRACKER, Camera, Footage, running, use_profile
from sensor_msgs.msg import CompressedImage, Image

from cf_tracker import Box, create_tracker
from cf_tracker.cli import main as cf_tracker
from cf_tracker.evaluation.datasets import find_clips
from cf_tracker.evaluation.entrant import Entrant
from cf_tracker.evaluation.experiment import evaluate
from cf_tracker.evaluation.report import render_report
from cf_tracker.evaluation.summary import summarise
from cf_tracker.imaging.encodings import decode
from cf_tracker.pipeline import Configuration, Pipeline
from cf_tracker.recordings.box_file import format_boxes
from cf_tracker.recordings.video import VideoWriter
from cf_tracker.simulation.scene import Scene
from cf_tracker_ros.isolation import isolate
from cf_tracker_ros.support.session import ros_session

Rows = Iterator[tuple[str, float]]
"""What was timed, and its seconds."""

SCENE = Scene(1280, 720, frames=90)
BOX = ",".join(map(str, SCENE.box(0)))
TARGETS = {"8x8 target": Box(600, 300, 8, 8), "1200x680 target": Box(40, 20, 1200, 680)}
LATE = 20
BYTES_A_PIXEL = {
    "bgr8": 3,
    "rgb8": 3,
    "bgra8": 4,
    "mono8": 1,
    "mono16": 2,
    "32FC1": 4,
    "bgr16": 6,
    "yuv422": 2,
    "yuv422_yuy2": 2,
    "nv12": 1,
    "bayer_rggb8": 1,
    "bayer_rggb16": 2,
}
COMMAND = (sys.executable, "-m", "cf_tracker.cli")


def median_time(work: Callable[[], object], rounds: int = 1) -> float:
    times = []
    for _ in range(rounds):
        before = time.perf_counter()
        work()
        times.append(time.perf_counter() - before)
    return statistics.median(times)


def cold_and_warm(name: str, start: Callable[[], float]) -> Rows:
    """`start` runs a process, which finds an empty kernel cache the first time."""
    earlier = os.environ.copy()
    with tempfile.TemporaryDirectory() as cache:
        os.environ["NUMBA_CACHE_DIR"] = cache
        cold, *warm = (start() for _ in range(4))
    os.environ.clear()
    os.environ.update(earlier)
    yield f"{name}, cold cache", cold
    yield f"{name}, warm cache", statistics.median(warm)


def process_time(*command: object) -> float:
    return median_time(lambda: subprocess.check_output([str(word) for word in command]))


def encoded(encoding: str) -> Image:
    """The scene's brightness in every sample: a steady picture with the encoding's layout."""
    grey, size = cv2.cvtColor(SCENE.frame(0), cv2.COLOR_BGR2GRAY), BYTES_A_PIXEL[encoding]
    samples = grey.astype("f4") if encoding == "32FC1" else np.repeat(grey, size, axis=1)
    image = Image(encoding=encoding, width=SCENE.width, height=SCENE.height)
    image.step = SCENE.width * size
    image.data.frombytes(samples.tobytes() + bytes(grey.size // 2 * (encoding == "nv12")))
    return image


def compressed(kind: str) -> CompressedImage:
    image = CompressedImage(format=kind)
    image.data.frombytes(cv2.imencode(f".{kind}", SCENE.frame(0))[1].tobytes())
    return image


def update_time(frames: list[np.ndarray], box: Box) -> float:
    tracker, rest = create_tracker(), iter(frames[1:])
    tracker.init(frames[0], box)
    return median_time(lambda: tracker.update(next(rest)), len(frames) - 1)


def library(folder: Path) -> Rows:
    program = "import cf_tracker; cf_tracker.create_tracker()"
    yield from cold_and_warm("Start-up", lambda: process_time(sys.executable, "-c", program))
    frames = [SCENE.frame(index) for index in range(LATE + 1)]
    yield "Start a track", median_time(lambda: create_tracker().init(frames[0], SCENE.box(0)), 20)
    pipeline = Pipeline(Configuration.from_values({}))
    for index, frame in enumerate(frames):
        pipeline.add_frame(frame, 10**9 + index * 10**9 // 30)
    yield f"Start {LATE} frames late", median_time(lambda: pipeline.start(SCENE.box(0), 10**9), 9)
    for name, box in {"usual target": SCENE.box(0), **TARGETS}.items():
        yield f"A frame, {name}", update_time(frames, box)
    large = Scene(3840, 2160)
    yield "A frame, 3840x2160", update_time([large.frame(at) for at in range(10)], large.box(0))
    images = {name: encoded(name) for name in BYTES_A_PIXEL}
    for name, image in (images | {kind: compressed(kind) for kind in ("jpeg", "png")}).items():
        yield f"Decode {name}", median_time(lambda image=image: decode(image), 15)
    outcome = evaluate(find_clips(record(folder, len(SCENE)).parent), [Entrant("strcf")])
    outcome.runs *= 60
    report = median_time(lambda: render_report(outcome, summarise(outcome)), 3)
    yield f"Scores and report, 60 clips of {len(SCENE)} frames", report


def record(folder: Path, frames: int) -> Path:
    """The scene as an annotated clip."""
    path = folder / f"clip_{frames}" / "video.mp4"
    if not path.exists():
        path.parent.mkdir()
        with VideoWriter(path, SCENE.fps) as video:
            for index in range(frames):
                video.write(SCENE.frame(index))
        boxes = np.array([SCENE.box(index) for index in range(frames)])
        path.with_name("groundtruth_rect.txt").write_text(format_boxes(boxes))
    return path


def commands(folder: Path) -> Rows:
    def frame_time(*words: object) -> float:
        """In this process, so without start-up."""

        def run() -> None:
            with redirect_stdout(StringIO()):
                if cf_tracker([*map(str, words), "--overwrite", "--quiet"]):
                    sys.exit(f"cf-tracker {words[0]} failed")

        return median_time(run, 3) / len(SCENE)

    yield "`--help`", statistics.median(process_time(*COMMAND, "--help") for _ in range(5))
    table, video = ("--box", BOX, "--output", folder / "out.csv"), record(folder, len(SCENE))
    short = (*COMMAND, "track", record(folder, 2), *table, "--overwrite")
    yield from cold_and_warm("`track` on two frames", lambda: process_time(*short))
    yield "`track`, a frame", frame_time("track", video, *table)
    annotated = frame_time("track", video, *table, "--annotated", folder / "out.mp4")
    yield "`track --annotated`, a frame", annotated
    yield "`eval --report`, a frame", frame_time("eval", video.parent, "--report", folder / "out")
    for kind in ("jpeg", "raw"):
        bag = folder / f"{kind}.mcap"
        yield f"`bag`, a {kind} frame", frame_time("bag", video, "--format", kind, "--output", bag)
        yield f"`replay`, a {kind} frame", frame_time("replay", bag, *table)
    for name, suffix in (("a bag", "mcap"), ("a video", "mp4")):
        output = ("--output", folder / f"out.{suffix}")
        yield f"`replay` to {name}, a raw frame", frame_time("replay", bag, *table, *output)


class Still:
    """One message, as the rig's footage."""

    def __init__(self, image: Image | CompressedImage, footage: Footage) -> None:
        self.image, self.calibration = lambda index: image, footage.calibration


def time_until_ready() -> float:
    before, command = time.perf_counter(), [sys.executable, *TRACKER]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        if not any("ready: " in line for line in process.stderr):
            sys.exit("the node did not start")
        seconds = time.perf_counter() - before
        process.terminate()
    return seconds


def latency(camera: Camera, footage: Footage | Still, box: Box | None = None, rate: int = 30):
    camera.connect(footage)
    if not camera.start(box or footage.box(camera.index)):
        sys.exit("the node refused to start")
    camera.play(footage, 15, rate)
    camera.reset()
    camera.play(footage, 30, rate)
    camera.listen(0.2)
    return statistics.median(camera.latencies)


def node(folder: Path) -> Rows:
    yield from cold_and_warm("Until ready", time_until_ready)
    footage = Footage(SCENE.width, SCENE.height)
    with (folder / "log").open("w") as log, ros_session():
        with running(TRACKER, "jpeg", log, image_transport="compressed") as process:
            camera = Camera("jpeg", process)
            camera.images = camera.node.create_publisher(CompressedImage, "image/compressed", 10)
            jpeg = latency(camera, Still(compressed("jpeg"), footage), SCENE.box(0))
        with running(TRACKER, "raw", log) as process:
            camera = Camera("raw", process)
            yield "Image to `~/tracks`, usual target", latency(camera, footage)
            now, then = footage.box(camera.index), footage.box(camera.index - LATE)
            late = camera.stamp - LATE * round(1e9 / 30)
            yield "`~/start`", median_time(lambda: camera.start(now), 9)
            yield f"`~/start` {LATE} frames late", median_time(lambda: camera.start(then, late), 9)
            for name, box in TARGETS.items():
                yield f"Image to `~/tracks`, {name}", latency(camera, footage, box)
            for name in ("rgb8", "mono8", "mono16", "yuv422", "nv12", "bayer_rggb8"):
                still = Still(encoded(name), footage)
                yield f"Image to `~/tracks`, {name}", latency(camera, still, SCENE.box(0))
            yield "Image to `~/tracks`, jpeg", jpeg
            large = Footage(3840, 2160, frames=4)
            yield "Image to `~/tracks`, 3840x2160 at 10 Hz", latency(camera, large, rate=10)
            views, topic = [], "cf_tracker/debug_image/compressed"
            camera.node.create_subscription(CompressedImage, topic, views.append, 1)
            while not views:
                camera.play(footage, 10, 30)
            yield "Image to `~/tracks`, with a viewer of the debug image", latency(camera, footage)


def main() -> None:
    parts = {part.__name__: part for part in (library, commands, node)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)}; default: all")
    chosen = parser.parse_args().parts or list(parts)
    if unknown := set(chosen) - set(parts):
        parser.error(f"no part is called {unknown.pop()}")
    isolate()
    use_profile(True)
    create_tracker()
    print("| Through | Feature | Time |\n|---|---|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for part in chosen:
            for name, seconds in parts[part](Path(folder)):
                text = f"{seconds:.2f} s" if seconds >= 0.5 else f"{1000 * seconds:.2f} ms"
                print(f"| {part} | {name} | {text} |", flush=True)


if __name__ == "__main__":
    main()
