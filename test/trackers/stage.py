"""Frames in which a test decides where each thing is."""

from pathlib import Path

import cv2
import numpy as np
import pytest

from cf_tracker import Box, create_tracker, tracker_names

FPS = 30
WIDTH, HEIGHT = 640, 480
RED, BLUE, GREY = (40, 50, 190), (190, 110, 40), (120, 120, 120)
SEQUENCES = Path(__file__).parents[3] / "shared" / "sequences"

needs_clips = pytest.mark.skipif(not SEQUENCES.is_dir(), reason="../shared/sequences is absent")
MODELS = SEQUENCES.with_name("models")
NETWORKS = ("hybrid", "siamese")
RUNNABLE = [name for name in tracker_names() if name not in NETWORKS or MODELS.is_dir()]
needs_models = pytest.mark.skipif(not MODELS.is_dir(), reason="../shared/models is absent")
MAIN = ("strcf", "dsst")
"""These get the slow tests; `test_family.py` has the contract of every name."""
main_trackers = pytest.mark.parametrize(
    ("name", "preset"), [(n, p) for n in MAIN for p in ("default", "paper")]
)


def texture(seed, colour, size, grain, contrast):
    rng = np.random.default_rng(seed)
    coarse = rng.normal(0, contrast, (size[1] // grain, size[0] // grain, 1))
    coarse = coarse + rng.normal(0, contrast / 4, (*coarse.shape[:2], 3)) + colour
    return cv2.resize(coarse, size, interpolation=cv2.INTER_CUBIC).clip(0, 255).astype(np.uint8)


GROUND = texture(0, (90, 130, 110), (WIDTH, HEIGHT), 10, 18)
TARGET = texture(1, RED, (96, 96), 16, 40)
STRANGER = texture(2, BLUE, (96, 96), 16, 40)
BAR = texture(3, GREY, (96, 96), 8, 25)


def frame_with(*things):
    """The ground with each (picture, box) painted on it, to a fraction of a pixel."""
    frame = GROUND.copy()
    for picture, box in things:
        zoom_x, zoom_y = box[2] / picture.shape[1], box[3] / picture.shape[0]
        place = np.array(
            [[zoom_x, 0, box[0] + (zoom_x - 1) / 2], [0, zoom_y, box[1] + (zoom_y - 1) / 2]]
        )
        smooth = picture
        if min(zoom_x, zoom_y) < 0.7:
            smooth = cv2.GaussianBlur(picture, (0, 0), 0.35 / zoom_x, None, 0.35 / zoom_y)
        size = WIDTH, HEIGHT
        painted = cv2.warpAffine(smooth, place, size, borderMode=cv2.BORDER_REPLICATE)
        cover = [
            np.clip(
                np.minimum(np.arange(n) + 1, low + extent) - np.maximum(np.arange(n), low), 0, 1
            )
            for n, low, extent in ((HEIGHT, box[1], box[3]), (WIDTH, box[0], box[2]))
        ]
        alpha = np.outer(*cover).astype(np.float32)
        frame = cv2.blendLinear(painted, frame, alpha, 1 - alpha)
    return frame


def target_at(box):
    return frame_with((TARGET, box))


def new_tracker(name, preset="default", **settings):
    if name in NETWORKS and not MODELS.is_dir():
        pytest.skip("../shared/models is absent")
    weights = {"model_dir": MODELS} if name in NETWORKS else {}
    return create_tracker(name, preset, **weights, **settings)


class Run:
    """A tracker started on a box, with a clock."""

    def __init__(self, name, box, preset="default", fps=FPS, frame=None, **settings):
        self.tracker, self.fps, self.count = new_tracker(name, preset, **settings), fps, 0
        self.tracker.init(target_at(box) if frame is None else frame, box, stamp=0.0)

    def see(self, frame, detections=()):
        self.count += 1
        return self.tracker.update(frame, self.count / self.fps, detections)

    def follow(self, boxes):
        return [self.see(target_at(box)) for box in boxes]


def walk(start, step, count):
    return [Box(*start).moved(step[0] * i, step[1] * i) for i in range(1, count + 1)]


def is_on(result, box, overlap=0.6):
    return result.state == "tracking" and result.box.overlap(Box(*box)) > overlap
