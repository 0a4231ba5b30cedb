"""MOTChallenge's `seqinfo.ini`."""

from __future__ import annotations

import configparser
import math
from dataclasses import dataclass
from pathlib import Path

from cf_tracker.recordings.box_file import parse_number, read_text

MAX_BYTES = 2**20


@dataclass(frozen=True)
class SequenceInfo:
    """None stands for what the file does not say."""

    image_folder: str = "img1"
    fps: float | None = None
    frames: int | None = None
    width: int | None = None
    height: int | None = None


def read_sequence_info(path: Path) -> SequenceInfo:
    """The settings in any section and any letter case, or a ValueError with the cause."""
    text = read_text(path, MAX_BYTES)
    if "\0" in text:
        raise ValueError(f"{path} is not plain text; save the file as UTF-8")
    parser = configparser.ConfigParser(interpolation=None, inline_comment_prefixes=("#", ";"))
    try:
        # An indented line would count as more of the value above it.
        parser.read_file(map(str.strip, text.split("\n")), str(path))
    except configparser.Error as error:
        raise ValueError(" ".join(str(error).split())) from None
    values = {key: value.strip("\"'") for part in parser.values() for key, value in part.items()}

    def number(key: str) -> float | None:
        if not (field := values.get(key.lower())):
            return None
        try:
            value = parse_number(field)
        except ValueError:
            value = math.nan
        if not 0 < value < math.inf:
            raise ValueError(f"{path}: {key} must be a number above zero, not {field[:20]!r}")
        return value

    def count(key: str) -> int | None:
        value = number(key)
        if value is not None and value != int(value):
            raise ValueError(f"{path}: {key} must be a whole number, not {value:g}")
        return None if value is None else int(value)

    return SequenceInfo(
        values.get("imdir") or SequenceInfo.image_folder,
        number("frameRate"),
        count("seqLength"),
        count("imWidth"),
        count("imHeight"),
    )
