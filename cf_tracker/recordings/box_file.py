"""Text files with one `x,y,w,h` line a frame, 1-based as in OTB.

The other tables of boxes are split into rows and numbers by the functions here.
"""

from __future__ import annotations

import csv
import math
import re
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Boxes = NDArray[np.float64]
"""(frames, 4): x, y, w, h from the image's corner, all NaN while the target is hidden."""

MAX_BYTES = 16 * 2**20
MAX_COORDINATE = 1e6
ONE_BASED = np.array([1.0, 1.0, 0.0, 0.0])
"""Added to a box when the first pixel is to be (1, 1)."""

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
    boxes: list[list[float]] = []
    columns: list[int] | None = None
    width = 4

    def take_heading(fields: list[str]) -> None:
        nonlocal columns, width
        if (named := box_columns(column_names(fields))) is not None:
            columns, width = named, len(fields)

    def take_row(fields: list[str]) -> list[str]:
        fields = _box_fields(fields, columns, width)
        boxes.append(box_from_numbers([parse_number(field) for field in fields]))
        return fields

    read_rows(path, MAX_BYTES, take_heading, take_row)
    if not boxes:
        raise ValueError(f"{path} has no x,y,w,h line; it must be plain UTF-8 text")
    return np.asarray(np.array(boxes) - ONE_BASED)


def read_text(path: Path, max_bytes: int) -> str:
    if path.stat().st_size > max_bytes:
        raise ValueError(f"{path} is over the limit of {max_bytes >> 20} MB for such a file")
    return path.read_text(encoding="utf-8-sig", errors="replace")


def read_rows(
    path: Path,
    max_bytes: int,
    take_heading: Callable[[list[str]], None],
    take_row: Callable[[list[str]], list[str]],
) -> None:
    """Hand over the fields of each line of text above the first row of numbers, then of each row.

    `take_row` returns the fields that it read as numbers, whose decimal marks must agree. A
    ValueError from either gains the file's name and the line.
    """
    lines = read_text(path, max_bytes).split("\n")
    doubtful: dict[str, str] = {}
    begun = decimal_commas = False
    for number, line in enumerate(lines, 1):
        try:
            fields = split_fields(line)
            is_text = sum(bool(_NUMBER.fullmatch(field)) for field in fields) < 3
            is_comment = line.startswith(("# ", "```")) or (is_text and line.startswith("#"))
            if not any(fields) or (is_comment and (begun or not is_text)):
                continue
            if is_text and not begun:
                take_heading(fields)
                continue
            fields, begun = take_row(fields), True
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


def format_boxes(boxes: Boxes) -> str:
    """`boxes` as the text of a box file."""
    return "".join(",".join(f"{value:.3f}" for value in box) + "\n" for box in boxes + ONE_BASED)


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


def column_names(fields: list[str]) -> list[str]:
    """A header's fields without case, units, punctuation or a prefix such as `bbox_`."""
    return [re.sub(r"\(.*\)|^(b?box|bb)|[^a-z0-9]", "", field.lower()) for field in fields]


def box_columns(names: list[str]) -> list[int] | None:
    """Where `column_names` put x, y, w and h; None if they do not name each once."""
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


def parse_number(field: str) -> float:
    """With either decimal mark. `NaN` and `N/A` give NaN."""
    if not _NUMBER.fullmatch(field):
        raise ValueError(f"has {field[:20]!r}, which is not a number")
    return math.nan if "n" in field.lower() else float(field.replace(",", "."))


def box_from_numbers(box: list[float]) -> list[float]:
    """x, y, w and h as they are, or all NaN if they stand for no box, or a ValueError."""
    if all(map(math.isnan, box)) or box == [-1] * 4 or 0 in box[2:]:
        return [math.nan] * 4
    if not all(abs(value) <= MAX_COORDINATE for value in box):
        raise ValueError(f"must be all NaN, or all numbers within ±{MAX_COORDINATE:,.0f}")
    if min(box[2:]) < 0:
        raise ValueError("has a negative width or height")
    return box
