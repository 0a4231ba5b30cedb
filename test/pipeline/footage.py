"""A short generated clip with stamps, for tests of the pipeline and the node."""

import functools

from cf_tracker import Box
from cf_tracker.recordings.scene import Scene

SCENE = Scene(width=320, height=240)
ELSEWHERE = Box(20.0, 20.0, 40.0, 40.0)

frame = functools.cache(SCENE.frame)


def stamp(index, fps=SCENE.fps):
    return 1_700_000_000 * 10**9 + round(index * 1e9 / fps)
