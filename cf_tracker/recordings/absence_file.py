"""LaSOT's and GOT-10k's files with a label a frame, which say when the target is hidden."""

from __future__ import annotations

import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cf_tracker.recordings.box_file import MAX_BYTES, read_text

_FLAG_FILES = ("full_occlusion.txt", "out_of_view.txt", "absence.label")
"""1 while the target is hidden, and otherwise 0."""
_COVER_FILE = "cover.label"
"""How much of the target shows, from 0 to 8."""


def absence_files(folder: Path) -> tuple[Path, ...]:
    names = (*_FLAG_FILES, _COVER_FILE)
    return tuple(path for path in sorted(folder.iterdir()) if path.name.lower() in names)


def read_absence(path: Path, frames: int) -> NDArray[np.bool_]:
    """Whether the target is hidden in each of so many `frames`, or a ValueError with the cause."""
    is_cover = path.name.lower() == _COVER_FILE
    highest = 8 if is_cover else 1
    labels = re.findall(r'[^\s,;"]+', read_text(path, MAX_BYTES))
    for number, label in enumerate(labels, 1):
        if not re.fullmatch(rf"[0-{highest}](\.0+)?", label):
            raise ValueError(
                f"{path}: label {number} is {label[:20]!r}, not a whole number from 0 to {highest}"
            )
    if len(labels) != frames:
        raise ValueError(f"{path} has {len(labels)} labels for {frames} boxes")
    return np.array([label[0] == ("0" if is_cover else "1") for label in labels])
