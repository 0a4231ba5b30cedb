"""A short generated clip with stamps, for tests of the pipeline and the node."""

import functools
from types import SimpleNamespace

import numpy as np

from cf_tracker import Box
from cf_tracker.pipeline import Configuration, Detection, Pipeline
from cf_tracker.simulation.scene import Scene

SCENE = Scene(width=320, height=240)
ELSEWHERE = Box(20.0, 20.0, 40.0, 40.0)

frame = functools.cache(SCENE.frame)


def stamp(index, fps=SCENE.fps):
    return 1_700_000_000 * 10**9 + round(index * 1e9 / fps)


def pipeline_with(warn=print, topic="/front/image", **values):
    return Pipeline(Configuration.from_values(values), image_topic=topic, warn=warn)


def play(pipeline, indices):
    for index in indices:
        pipeline.add_frame(frame(index), stamp(index))
    return pipeline


def person(index):
    return Detection(SCENE.box(index), "person", 0.8)


def running(pipeline):
    return [track for track in pipeline.tracks if not track.ended]


def lose_target(pipeline, first, frames=90):
    """Blank frames until nothing runs, or `frames` of them. Gives the last one's index."""
    for index in range(first, first + frames):
        pipeline.add_frame(np.zeros_like(frame(0)), stamp(index))
        if not running(pipeline):
            break
    return index


def camera_info(width=320, height=240, focal=300.0, **changes):
    """The fields of a CameraInfo whose axis passes through the image's exact middle."""
    x, y = (width - 1) / 2, (height - 1) / 2
    fields = {
        "width": width,
        "height": height,
        "k": [focal, 0.0, x, 0.0, focal, y, 0.0, 0.0, 1.0],
        "p": [focal, 0.0, x, 0.0, 0.0, focal, y, 0.0, 0.0, 0.0, 1.0, 0.0],
        "distortion_model": "",
        "d": [],
        "binning_x": 0,
        "binning_y": 0,
        "roi": SimpleNamespace(x_offset=0, y_offset=0, width=0, height=0),
    }
    return SimpleNamespace(**fields | changes)
