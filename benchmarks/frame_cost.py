"""What a frame costs as the image grows, as the target grows, and while searching.

scripts/env python benchmarks/frame_cost.py
"""

import time

import cv2
import numpy as np

from cf_tracker import create_tracker
from cf_tracker.evaluation.entrant import Entrant
from cf_tracker.simulation.scene import Scene
from cf_tracker.simulation.scenery import paint_map

ROUNDS = 5


def milliseconds(tracker, frames, box):
    """Thread CPU time of `init`, then of each `update`. `frames` are (image, stamp) pairs."""
    times = []
    for index, (frame, stamp) in enumerate(frames):
        before = time.thread_time()
        tracker.update(frame, stamp) if index else tracker.init(frame, box, stamp)
        times.append(1000 * (time.thread_time() - before))
    return np.array(times)


def padded(scene, width, height):
    """The scene's pixels as they are, in the corner of a larger image."""
    right, below = width - scene.width, height - scene.height
    frames = (cv2.copyMakeBorder(f, 0, below, 0, right, cv2.BORDER_REFLECT) for f in scene)
    return [(frame, index / scene.fps) for index, frame in enumerate(frames)]


def typical(name, frames, box):
    rounds = [milliseconds(create_tracker(name), frames, box) for _ in range(ROUNDS)]
    return np.median([times[1:].mean() for times in rounds]), np.median([t[0] for t in rounds])


def main():
    cv2.setNumThreads(1)
    scene, large, full_hd = (
        Scene(*size, frames=60) for size in ((640, 480), (3840, 2160), (1920, 1080))
    )
    small_frames, wide_frames = padded(scene, 640, 480), padded(scene, 3840, 2160)
    large_frames, hd_frames = padded(large, 3840, 2160), padded(full_hd, 1920, 1080)
    csrt = milliseconds(Entrant("opencv-csrt").create(), hd_frames, full_hd.box(0))[1:].mean()
    empty = cv2.resize(paint_map(np.random.default_rng(1)), (1920, 1080))
    for name in ("strcf", "dsst"):
        (small, start), (wide, _) = (
            typical(name, f, scene.box(0)) for f in (small_frames, wide_frames)
        )
        huge, _ = typical(name, large_frames, large.box(0))
        print(
            f"{name}: init {start:.1f} ms; 640x480 {small:.2f} ms; 3840x2160 {wide:.2f} ms", end=""
        )
        print(f" ({wide / small - 1:+.0%}); a {large.box(0).w:.0f} px target there {huge:.2f} ms")
        for fps in (30, 10):
            for target, first in ((full_hd, hd_frames[0]), (scene, padded(scene, 1920, 1080)[0])):
                frames = [first, *((np.roll(empty, 3 * i, 1), i / fps) for i in range(1, 300))]
                slow = np.percentile(
                    milliseconds(create_tracker(name), frames, target.box(0))[1:], 99
                )
                print(
                    f"  searching 1080p at {fps} Hz for {target.box(0).w:.0f} px: "
                    f"p99 {slow:.1f} ms, {slow / csrt:.2f} of CSRT's {csrt:.1f} ms"
                )


if __name__ == "__main__":
    main()
