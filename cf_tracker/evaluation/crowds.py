"""The MOTChallenge layout, in which one sequence gives a clip for each of its targets."""

from __future__ import annotations

import dataclasses
from pathlib import Path

from cf_tracker.evaluation.clip import Clip
from cf_tracker.evaluation.layouts import with_source
from cf_tracker.evaluation.persons import MIN_HEIGHT, MIN_REMAINING, choose_persons
from cf_tracker.recordings.image_folder import ImageFolder
from cf_tracker.recordings.mot_file import read_annotations
from cf_tracker.recordings.sequence_info import SequenceInfo, read_sequence_info
from cf_tracker.recordings.video import VideoReader


def crowd_clips(folder: Path, group: str, image_rate: float | None = None) -> list[Clip]:
    """`gt/gt.txt`, `det/det.txt` and `seqinfo.ini`, beside `img1/` or a video.

    `image_rate` replaces the rate in `seqinfo.ini` if the frames are images.
    """
    truth_file, info_file = _child(folder, "gt", "gt.txt"), _child(folder, "seqinfo.ini")
    if not truth_file.is_file() and not info_file.is_file():
        return []
    detections = _child(folder, "det", "det.txt")
    sequence = Clip(
        group,
        folder.name,
        folder,
        truth_file,
        detection_file=detections if detections.is_file() else None,
        info_file=info_file if info_file.is_file() else None,
    )
    try:
        return _targets(sequence, image_rate)
    except (OSError, ValueError) as error:
        return [dataclasses.replace(sequence, fault=str(error))]


def _targets(sequence: Clip, image_rate: float | None) -> list[Clip]:
    if not sequence.box_file.is_file():
        raise ValueError(f"there is no {sequence.box_file}")
    info = read_sequence_info(sequence.info_file) if sequence.info_file else SequenceInfo()
    sequence = with_source(sequence, _child(sequence.source, info.image_folder).name)
    source = sequence.open()
    fps = (image_rate or info.fps) if isinstance(source, ImageFolder) else (info.fps or source.fps)
    if fps is None:
        raise ValueError(f"no seqinfo.ini gives the frameRate of {sequence.source}; use --fps")
    size, length = _extent(source, info, sequence.source)
    truth = read_annotations(sequence.box_file)
    last = int(truth.frames[-1]) + 1
    if length and last > length:
        raise ValueError(
            f"{sequence.box_file} goes on to frame {last} but the sequence has {length} frames"
        )
    clips = [
        dataclasses.replace(
            sequence, name=f"{sequence.name}-{person.id}", image_rate=fps, person=person
        )
        for person in choose_persons(sequence.name, truth, fps, length or last, size)
    ]
    if not clips:
        raise ValueError(
            f"{sequence.box_file} has no target: no pedestrian is seen whole, apart from others"
            f" and {MIN_HEIGHT:g} pixels tall, with {MIN_REMAINING:g} s of their track to go"
        )
    return clips


def _extent(
    source: VideoReader | ImageFolder, info: SequenceInfo, path: Path
) -> tuple[tuple[int, int], int]:
    """The frames' size and number (zero if unknown). Those of another copy would not fit."""
    height, width = next(iter(source)).shape[:2]
    if (stated := (info.width or width, info.height or height)) != (width, height):
        raise ValueError(f"{path} is {width}x{height} but seqinfo.ini says {stated[0]}x{stated[1]}")
    # Some containers estimate their count from their duration.
    count, slack = (
        (len(source.paths), 0) if isinstance(source, ImageFolder) else (source.declared_frames, 1)
    )
    if count and info.frames and abs(count - info.frames) > slack:
        raise ValueError(f"{path} has {count} frames but seqinfo.ini says {info.frames}")
    return (width, height), info.frames or count


def _child(folder: Path, *names: str) -> Path:
    """The path through `names`, in the letter case that it has on disk."""
    for name in names:
        entries = sorted(folder.iterdir()) if folder.is_dir() else []
        alike = (entry for entry in entries if entry.name.lower() == name.lower())
        folder = folder / name if (folder / name).exists() else next(alike, folder / name)
    return folder
