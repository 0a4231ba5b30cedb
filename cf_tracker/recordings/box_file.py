"""Text files with one `x,y,w,h` line a frame, 1-based as in OTB."""

from __future__ import annotations

import csv
import math
import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Boxes = NDArray[np.float64]
"""(frames, 4): x, y, w, h from the image's corner, all NaN while the target is hidden."""

MAX_BYTES = 16 * 2**20
MAX_COORDINATE = 1e6

_ONE_BASED = np.array([1.0, 1.0, 0.0, 0.0])
_NUMBER = re.compile(r"(?ai)[-+]?((\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?|nan)|#?n/?a")
_DECIMAL_OR_THOUSANDS = re.compile(r"[-+]?[1-9]\d?([.,])\d{3}")
_COLUMN_NAMES = (
    {"x", "x1", "xmin", "left"},
    {"y", "y1", "ymin", "top"},
    {"w", "width"},
    {"h", "height"},
)
_OTHER_CONVENTIONS = {"x2", "xmax", "right", "cx", "xc", "xcenter", "xcentre", "centerx", "centrex"}


def read_boxes(path: Path) -> Boxes:
    """The boxes of a file, or a ValueError that names the line at fault.

    Titles, a header, comments and empty rows are skipped. A row of NaN, a row of -1 and a box
    without area all mean that the target is hidden.
    """
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"{path} is over the limit of {MAX_BYTES // 2**20} MB for a box file")
    lines = path.read_text(encoding="utf-8-sig", errors="replace").split("\n")
    boxes: list[list[float]] = []
    columns: list[int] | None = None
    width = 4
    doubtful: dict[str, str] = {}
    decimal_commas = False
    for number, line in enumerate(lines, 1):
        try:
            fields = split_fields(line)
            is_text = sum(bool(_NUMBER.fullmatch(field)) for field in fields) < 3
            is_comment = line.startswith(("# ", "```")) or (is_text and line.startswith("#"))
            if not any(fields) or (is_comment and (boxes or not is_text)):
                continue
            if is_text and not boxes:
                if (named := _named_columns(fields)) is not None:
                    columns, width = named, len(fields)
                continue
            fields = _box_fields(fields, columns, width)
            boxes.append(_box(fields))
        except (ValueError, csv.Error) as error:
            raise ValueError(f"{path}, line {number}: {line.strip()[:80]!r} {error}") from None
        for field in fields:
            if match := _DECIMAL_OR_THOUSANDS.fullmatch(field):
                doubtful.setdefault(match[1], f"line {number}: {field!r}")
            elif "," in field:
                decimal_commas = True
    if where := doubtful.get("." if decimal_commas else ","):
        raise ValueError(
            f"{path}, {where} could be a decimal or thousands; write 1234 for thousands, and use"
            " one decimal mark throughout"
        )
    if not boxes:
        raise ValueError(f"{path} has no x,y,w,h line; it must be plain UTF-8 text")
    return np.asarray(np.array(boxes) - _ONE_BASED)


def format_boxes(boxes: Boxes) -> str:
    """`boxes` as the text of a box file."""
    return "".join(",".join(f"{value:.3f}" for value in box) + "\n" for box in boxes + _ONE_BASED)


def split_fields(line: str) -> list[str]:
    """The values of a row of four or more, whichever separator it uses."""
    if "\0" in line:
        raise ValueError("is not plain text; save the file as UTF-8")
    line = line.replace("\N{MINUS SIGN}", "-").strip()
    line = line.removeprefix("# ")
    # The comma comes late because it may be the decimal mark beside another separator.
    for separator in ";\t ,":
        if separator not in line or (separator in "\t " and re.search(r",\s|\s,", line)):
            continue
        row = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        fields = [field.strip() for field in row if field or separator not in "\t "]
        if len(fields) >= 4:
            return fields
    return re.split(r"[\s,;]+", line)


def _named_columns(fields: list[str]) -> list[int] | None:
    """Where a header puts x, y, w and h; None if it does not name them all."""
    names = [re.sub(r"\(.*\)|^b?box|[^a-z0-9]", "", field.lower()) for field in fields]
    if len(names) >= 4 and _OTHER_CONVENTIONS.intersection(names):
        raise ValueError("names corners or centres; give the top-left corner, width and height")
    if {"stamp", "state"} <= set(names):
        raise ValueError("heads the output of `track`, which is 0-based; box files are 1-based")
    found = [[at for at, name in enumerate(names) if name in known] for known in _COLUMN_NAMES]
    return [places[0] for places in found] if all(len(places) == 1 for places in found) else None


def _box_fields(fields: list[str], columns: list[int] | None, width: int) -> list[str]:
    if columns and len(fields) > max(columns) and not any(fields[width:]):
        return [fields[at] for at in columns]
    filled = [field for field in fields if field]
    if len(filled) != 4 or (columns and (width != 4 or columns != [0, 1, 2, 3])):
        raise ValueError(f"has {len(filled)} values, not the {width} of x,y,w,h or the header")
    return filled


def _box(fields: list[str]) -> list[float]:
    for field in fields:
        if not _NUMBER.fullmatch(field):
            raise ValueError(f"has {field[:20]!r}, which is not a number")
    box = [math.nan if "n" in text.lower() else float(text.replace(",", ".")) for text in fields]
    if all(map(math.isnan, box)) or box == [-1] * 4 or 0 in box[2:]:
        return [math.nan] * 4
    if not all(abs(value) <= MAX_COORDINATE for value in box):
        raise ValueError(f"must be all NaN, or all numbers within ±{MAX_COORDINATE:,.0f}")
    if min(box[2:]) < 0:
        raise ValueError("has a negative width or height")
    return box
