"""A crowd as a MOTChallenge sequence, whose frames, ids and pixels count from 1."""

from __future__ import annotations

from pathlib import Path

from cf_tracker.box import Box
from cf_tracker.recordings.output import new_file
from cf_tracker.recordings.video import VideoWriter
from cf_tracker.simulation.crowd import Crowd


def write_mot_folder(crowd: Crowd, folder: Path, overwrite: bool = False) -> None:
    """Write `video.mp4`, `gt/gt.txt`, `det/det.txt` and `seqinfo.ini`. Person 0 has id 1."""
    for name in ("gt", "det"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    truth, detections = [], []
    with VideoWriter(folder / "video.mp4", crowd.fps, overwrite) as video:
        for index, frame in enumerate(crowd):
            video.write(frame)
            truth += [
                f"{index + 1},{person + 1},{_columns(each.box)},1,1,{each.visibility:.3f}"
                for person, each in sorted(crowd.people(index).items())
            ]
            detections += [
                f"{index + 1},-1,{_columns(each.box)},{each.score:.3f},-1,-1,-1"
                for each in crowd.detections(index)
            ]
    description = [
        "[Sequence]",
        f"name={folder.resolve().name}",
        f"frameRate={crowd.fps:g}",
        f"seqLength={len(crowd)}",
        f"imWidth={crowd.width}",
        f"imHeight={crowd.height}",
    ]
    files = {"gt/gt.txt": truth, "det/det.txt": detections, "seqinfo.ini": description}
    for name, lines in files.items():
        with new_file(folder / name, overwrite) as scratch:
            scratch.write_text("".join(f"{line}\n" for line in lines), "utf-8")


def _columns(box: Box) -> str:
    return ",".join(f"{value:.2f}" for value in box.moved(1, 1))
