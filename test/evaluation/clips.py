"""Small clips on disk, made from the generated scene."""

import numpy as np

from cf_tracker.recordings.box_file import format_boxes
from cf_tracker.recordings.video import VideoWriter
from cf_tracker.simulation.scene import Scene


def write_clip(folder, frames=12, fps=10, seed=0, size=(320, 240)):
    """Gives the true boxes. The flight is slowed down, so that any tracker can follow it."""
    scene = Scene(*size, frames, 60, seed)
    folder.mkdir(parents=True)
    with VideoWriter(folder / "video.mp4", fps) as video:
        for frame in scene:
            video.write(frame)
    boxes = np.array([scene.box(index) for index in range(frames)])
    (folder / "groundtruth_rect.txt").write_text(format_boxes(boxes))
    return boxes
