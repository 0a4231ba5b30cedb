"""Finding the clips under a folder."""

from __future__ import annotations

import csv
import dataclasses
import functools
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from cf_tracker.evaluation import layouts
from cf_tracker.evaluation.clip import Clip
from cf_tracker.evaluation.crowds import crowd_clips
from cf_tracker.recordings.frame_order import natural_order

MAX_DEPTH = 3
"""Levels of folders that are searched below the given one."""

_Layout = Callable[[Path, str], list[Clip]]


def find_clips(folder: str | Path, image_rate: float | None = None) -> list[Clip]:
    """The clips in or under `folder`. The folder that holds a clip's folder is its group.

    `image_rate` replaces the layout's frame rate for clips made of images.
    """
    root = Path(folder).resolve()
    if not root.is_dir():
        raise NotADirectoryError(f"{folder} is not a folder")
    known: Sequence[_Layout] = (
        layouts.single_clip,
        layouts.temple_colour_clip,
        layouts.uav123_clips,
        functools.partial(crowd_clips, image_rate=image_rate),
        layouts.videos_with_boxes,
        layouts.unannotated_clip,
    )
    clips = list(_search(root, root.parent.name, MAX_DEPTH, known))
    if not clips:
        raise ValueError(
            f"no clips in {folder}: a clip's folder has groundtruth_rect.txt and a video or img/,"
            " or MOTChallenge's gt/gt.txt"
        )
    for name, count in Counter(map(str, clips)).items():
        if count > 1:
            raise ValueError(f"{count} clips in {folder} are called {name}; score them separately")
    listed = _listed_attributes(root)
    clips = [
        dataclasses.replace(
            clip,
            attributes=clip.attributes or listed.get(str(clip), ()),
            image_rate=clip.image_rate if clip.person else image_rate or clip.image_rate,
        )
        for clip in clips
    ]
    return sorted(clips, key=lambda clip: (clip.group, natural_order(clip.name)))


def select_clips(clips: Sequence[Clip], patterns: Sequence[str]) -> list[Clip]:
    """The clips whose name or `group/name` fits a shell pattern; all, if there is no pattern.

    A crowd's targets also go by the name of their sequence.
    """

    def fits(clip: Clip, pattern: str) -> bool:
        names = [clip.name, clip.person.sequence] if clip.person else [clip.name]
        names += [f"{clip.group}/{name}" for name in names]
        return any(name == pattern or fnmatchcase(name, pattern) for name in names)

    for pattern in patterns:
        if not any(fits(clip, pattern) for clip in clips):
            raise ValueError(f"no clip matches {pattern!r}; names look like {clips[0]}")
    return [clip for clip in clips if not patterns or any(fits(clip, each) for each in patterns)]


def _search(folder: Path, group: str, depth: int, known: Sequence[_Layout]) -> Iterator[Clip]:
    try:
        clips = next(filter(None, (layout(folder, group) for layout in known)), [])
        children = [path for path in sorted(folder.glob("[!.]*")) if not clips and path.is_dir()]
    except OSError as error:
        clips, children = [Clip(group, folder.name, folder, folder, fault=str(error))], []
    yield from clips
    for child in children if depth else []:
        # Unpacking NAME.zip often gives NAME/NAME/.
        child_group = group if child.name == folder.name else folder.name
        yield from _search(child, child_group, depth - 1, known)


def _listed_attributes(root: Path) -> dict[str, tuple[str, ...]]:
    """From the nearest `clips.csv`, which has the columns group, name and attributes."""
    for table in (folder / "clips.csv" for folder in (root, *root.parents[:2])):
        if table.is_file():
            return _attribute_table(table)
    return {}


def _attribute_table(path: Path) -> dict[str, tuple[str, ...]]:
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    if "attributes" not in text.lower():
        return {}
    for separator in ",;\t":
        try:
            reader = csv.reader(text.splitlines(), delimiter=separator, skipinitialspace=True)
            rows = [[field.strip() for field in row] for row in reader]
        except csv.Error as error:
            raise ValueError(f"{path} cannot be read: {error}") from None
        for at, row in enumerate(rows):
            header = [field.lower() for field in row]
            if {"group", "name", "attributes"} <= set(header):
                entries = (dict(zip(header, each, strict=False)) for each in rows[at + 1 :])
                return {
                    f"{entry.get('group')}/{entry.get('name')}": tuple(words.split())
                    for entry in entries
                    if (words := entry.get("attributes"))
                }
    raise ValueError(f"{path} needs a header with the columns group, name and attributes")
