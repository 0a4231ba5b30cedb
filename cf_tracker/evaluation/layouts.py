"""The folder layouts of data sets. Each function gives the clips of one folder, or none."""

from __future__ import annotations

import dataclasses
import re
from pathlib import Path

from cf_tracker.evaluation.clip import Clip
from cf_tracker.recordings.absence_file import absence_files
from cf_tracker.recordings.image_folder import numbered_images

_VIDEO_SUFFIXES = {".mp4", ".mov", ".mkv", ".avi", ".webm", ".m4v", ".mpg", ".ts"}
_BOX_FILE = re.compile(r"groundtruth(?:_rect)?(?:\.(\d+))?\.(?:txt|csv)", re.IGNORECASE)

_OTB_SPANS = {
    "David": (300, 770, 0),
    "Diving": (1, 215, 0),
    "Football1": (1, 74, 0),
    "Freeman3": (1, 460, 0),
    "Freeman4": (1, 283, 0),
    "Tiger1": (6, 354, 5),
}
"""The first and last image that are scored, and the lines of the box file before the first."""

_GOT10K_RATE = 10.0

_UAV123_ATTRIBUTES = ["SV", "ARC", "LR", "FM", "FOC", "POC", "OV", "BC", "IV", "VC", "CM", "SOB"]
_UAV123_ENTRY = re.compile(
    r"'name',\s*'([^']+)',\s*'path',[^\n]*?([^\\/']+)[\\/]*'\]?,"
    r"\s*'startFrame',\s*(\d+),\s*'endFrame',\s*(\d+)"
)


def single_clip(folder: Path, group: str) -> list[Clip]:
    """A video or images beside `groundtruth_rect.txt`, as in OTB, DTB70, LaSOT and GOT-10k.

    Numbered box files (`groundtruth_rect.2.txt`) give one clip for each target.
    """
    matches = [
        match for path in sorted(folder.iterdir()) if (match := _BOX_FILE.fullmatch(path.name))
    ]
    # OTB's Human4 has an empty file for its first target.
    matches = [match for match in matches if not match[1] or (folder / match[0]).stat().st_size > 2]
    if not matches:
        return []
    clip = with_source(Clip(group, folder.name, folder, folder / matches[0][0]))
    clip = dataclasses.replace(clip, attributes=_words(folder / "attributes.txt"))
    if folder.name in _OTB_SPANS and clip.source.is_dir():
        clip = _with_otb_span(clip, *_OTB_SPANS[folder.name])
    if len(matches) == 1:
        labels = absence_files(folder)
        is_got10k = any(path.suffix.lower() == ".label" for path in labels)
        rate = _GOT10K_RATE if is_got10k else clip.image_rate
        return [dataclasses.replace(clip, absence_files=labels, image_rate=rate)]
    if len({match[1] for match in matches} - {None}) < len(matches):
        names = ", ".join(match[0] for match in matches)
        return [dataclasses.replace(clip, fault=f"{folder} has several box files: {names}")]
    return [
        dataclasses.replace(clip, name=f"{folder.name}-{match[1]}", box_file=folder / match[0])
        for match in matches
    ]


def temple_colour_clip(folder: Path, group: str) -> list[Clip]:
    """`NAME_gt.txt`, with the annotated images in `NAME_frames.txt`."""
    box_file = folder / f"{folder.name}_gt.txt"
    if not box_file.is_file():
        return []
    attributes = _words(folder / f"{folder.name}_att.txt")
    clip = with_source(Clip(group, folder.name, folder, box_file, attributes))
    span_file = folder / f"{folder.name}_frames.txt"
    if not (span := _words(span_file)):
        return [clip]
    if len(span) != 2 or not all(word.isdecimal() for word in span):
        return [dataclasses.replace(clip, fault=f"{span_file} must hold `first,last`")]
    return [dataclasses.replace(clip, span=(int(span[0]), int(span[1])))]


def uav123_clips(folder: Path, group: str) -> list[Clip]:
    """`anno/SET/NAME.txt` and `data_seq/`, cut into clips by `configSeqs.m`. A set is a group."""
    if not (folder / "anno").is_dir() or not (folder / "data_seq").is_dir():
        return []
    config = folder / "configSeqs.m"
    entries = {entry[0]: entry[1:] for entry in _UAV123_ENTRY.findall(_text(config))}
    sources = {path.name: path for path in sorted(folder.glob("data_seq/*/*"))}
    clips = []
    for box_file in sorted(folder.glob("anno/*/[!.]*.txt")):
        name, group = box_file.stem, box_file.parent.name
        flags = _words(box_file.parent / "att" / box_file.name)
        attributes = tuple(
            word for word, flag in zip(_UAV123_ATTRIBUTES, flags, strict=False) if flag == "1"
        )
        rate = 10.0 if "10fps" in group else 30.0
        source, first, last = entries.get(name, (name, None, None))
        span = (int(first), int(last)) if first else None
        fault = "" if source in sources else f"neither data_seq nor {config} leads to its images"
        images = sources.get(source, folder)
        clips.append(Clip(group, name, images, box_file, attributes, rate, span, fault=fault))
    return clips


def videos_with_boxes(folder: Path, group: str) -> list[Clip]:
    """`NAME.mp4` beside `NAME.txt`, any number to a folder; the folder is their group."""
    videos = _videos(folder)
    if not any(video.with_suffix(".txt").is_file() for video in videos):
        return []
    return [Clip(folder.name, video.stem, video, video.with_suffix(".txt")) for video in videos]


def unannotated_clip(folder: Path, group: str) -> list[Clip]:
    """Frames without boxes, so that the clip is reported and not silently missed."""
    if not (folder / "img").is_dir() and [video.stem for video in _videos(folder)] != ["video"]:
        return []
    box_file = folder / "groundtruth_rect.txt"
    return [Clip(group, folder.name, folder, box_file, fault=f"there is no {box_file}")]


def with_source(clip: Clip, images: str = "img") -> Clip:
    """`clip` with its folder replaced by the frames in it: the folder `images`, or a video."""
    folder, videos = clip.source, _videos(clip.source)
    if (folder / images).is_dir():
        return dataclasses.replace(clip, source=folder / images)
    videos = [video for video in videos if video.stem == "video"] or videos
    if len(videos) > 1:
        return dataclasses.replace(clip, fault=f"{folder} has several videos; name one `video`")
    if videos or numbered_images(folder):
        return dataclasses.replace(clip, source=videos[0] if videos else folder)
    return dataclasses.replace(clip, fault=f"{folder} has no video and no images")


def _with_otb_span(clip: Clip, first: int, last: int, skipped: int) -> Clip:
    """Leaves alone a copy that is already trimmed, and another clip of the same name."""
    length = last - first + 1
    boxes = len(_words(clip.box_file)) // 4
    if len(numbered_images(clip.source)) > length and boxes == length + skipped:
        return dataclasses.replace(clip, span=(first, last), skipped_boxes=skipped)
    return clip


def _videos(folder: Path) -> list[Path]:
    return [path for path in sorted(folder.glob("[!.]*")) if path.suffix.lower() in _VIDEO_SUFFIXES]


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace") if path.is_file() else ""


def _words(path: Path) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\s,;]+", _text(path)))
