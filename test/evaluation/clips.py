"""Small clips on disk, made from the generated scene."""

import cv2
import numpy as np

from cf_tracker.recordings.box_file import format_boxes
from cf_tracker.recordings.video import VideoWriter
from cf_tracker.simulation.scene import Scene
from test.pipeline import footage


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


def write_crowd(folder, frames=24, fps=5, images=False):
    """A MOTChallenge sequence of two textured squares that walk right, with exact detections.

    Person 1 is there throughout, and person 2 from the fourth frame. Gives their boxes by frame.
    """
    random = np.random.default_rng(0)
    looks = random.integers(0, 256, (2, 8, 8, 3), np.uint8).repeat(6, 1).repeat(6, 2)
    boxes = [
        {1: (20 + 3 * at, 20, 48, 48)} | ({2: (30 + 2 * at, 110, 48, 48)} if at >= 3 else {})
        for at in range(frames)
    ]
    ground = random.integers(60, 190, (18, 24, 3), np.uint8).repeat(10, 0).repeat(10, 1)
    pictures = np.array([ground] * frames)
    truth, detections = "", ""
    for at, people in enumerate(boxes):
        for person, (x, y, w, h) in people.items():
            pictures[at, y : y + h, x : x + w] = looks[person - 1]
            truth += f"{at + 1},{person},{x + 1},{y + 1},{w},{h},1,1,1\n"
            detections += f"{at + 1},-1,{x + 1},{y + 1},{w},{h},0.9,-1,-1,-1\n"
    for name, text in (("gt", truth), ("det", detections)):
        (folder / name).mkdir(parents=True)
        (folder / name / f"{name}.txt").write_text(text)
    (folder / "seqinfo.ini").write_text(
        f"[Sequence]\nimDir=img1\nframeRate={fps}\nseqLength={frames}\nimWidth=240\nimHeight=180\n"
    )
    if images:
        (folder / "img1").mkdir()
        for number, picture in enumerate(pictures, 1):
            cv2.imwrite(str(folder / f"img1/{number:06}.jpg"), picture)
    else:
        with VideoWriter(folder / "video.mp4", fps) as video:
            for picture in pictures:
                video.write(picture)
    return boxes


def thermal(index=0):
    """The generated scene, as 20 K of a thermal camera's counts at 25 a kelvin."""
    grey = cv2.cvtColor(footage.frame(index), cv2.COLOR_BGR2GRAY)
    return (7700 + grey * (500 / 255)).astype(np.uint16)
