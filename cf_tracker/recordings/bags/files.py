"""Which files make up a bag, and in which order."""

from __future__ import annotations

import re
from collections.abc import Callable
from pathlib import Path, PurePath

import yaml

from cf_tracker.recordings.frame_order import natural_order

METADATA = "metadata.yaml"
RENUMBERED = "any later frames cannot keep their numbers"

_STORAGE = re.compile(r"(?i)(?P<stem>.+?)\.(?P<kind>mcap|db3|bag)(?P<packed>\.zstd)?(\.active)?")
_PART_NUMBER = re.compile(r"(_?\d{4}(-\d\d){5})?_\d+$")


def storage_kind(path: Path) -> str:
    """`mcap`, `db3` or `bag`."""
    match = _STORAGE.fullmatch(path.name)
    if not match:
        raise ValueError(
            f"{path} is not a bag: give a bag's folder, or a .mcap, .db3, .zstd or .bag file"
            " (`cf-tracker bag` turns a video into one)"
        )
    return match["kind"].lower()


def bag_files(path: Path, warn: Callable[[str], object]) -> list[Path]:
    """The storage files of the bag at `path`, in the order of recording."""
    if not path.exists():
        raise FileNotFoundError(f"there is no bag {path}")
    if path.name == METADATA:
        path = path.parent
    if not path.is_dir():
        storage_kind(path)
        return [path]
    listed = _listed_files(path)
    if not listed:
        files = _series(path)
        if storage_kind(files[0]) != "bag":
            warn(f"{path} has no usable {METADATA}; reading its files in the order of their names")
        return files
    missing = ", ".join(file.name for file in listed if not file.is_file())
    files = [file for file in listed if file.is_file()]
    if not files:
        raise FileNotFoundError(f"{path} lacks the files that its {METADATA} lists: {missing}")
    if missing:
        warn(f"{path} lacks {missing}; replaying the rest, and {RENUMBERED}")
    return files


def _listed_files(folder: Path) -> list[Path]:
    try:
        metadata = yaml.load((folder / METADATA).read_bytes(), yaml.BaseLoader)
        names = metadata["rosbag2_bagfile_information"]["relative_file_paths"]
        return [folder / PurePath(name).name for name in names]
    except (FileNotFoundError, yaml.YAMLError, KeyError, TypeError):
        return []


def _series(folder: Path) -> list[Path]:
    """The numbered parts of one recording."""
    parts: dict[str, Path] = {}
    # Reversed, so that a part whose compression was cut short gives way to its original.
    for file in sorted(folder.iterdir(), reverse=True):
        if (match := _STORAGE.fullmatch(file.name)) and not file.name.startswith("."):
            parts[f"{match['stem']}.{match['kind']}"] = file
    if not parts:
        raise ValueError(f"{folder} is not a bag: it has no .mcap, .db3, .zstd or .bag file")
    names = sorted(parts, key=natural_order)
    recordings = {_PART_NUMBER.sub("_", PurePath(name).stem) for name in names}
    if len(recordings) > 1:
        raise ValueError(f"{folder} holds several recordings; choose one of {', '.join(names)}")
    return [parts[name] for name in names]
