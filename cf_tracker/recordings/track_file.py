"""Tracks as CSV, with a row for each frame and target."""

from __future__ import annotations

import csv
import math
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from cf_tracker.box import Box
from cf_tracker.recordings.box_file import split_fields
from cf_tracker.recordings.output import new_file
from cf_tracker.result import Result, State

COLUMNS = ("frame", "stamp", "id", "x", "y", "w", "h", "confidence", "state")
MAX_BYTES = 128 * 2**20

WriteRow = Callable[[int, float, int | str, Result], None]

_READ_COLUMNS = ("frame", "id", "x", "y", "w", "h", "state")
_LINES_BEFORE_HEADER = 20


class Row(NamedTuple):
    box: Box
    state: State


@contextmanager
def track_file(path: Path, overwrite: bool = False) -> Iterator[WriteRow]:
    """Gives `write_row(frame, stamp, id, result)`. The file appears when the block ends well."""
    with (
        new_file(path, overwrite) as scratch,
        scratch.open("w", encoding="utf-8", newline="") as file,
    ):
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(COLUMNS)

        def write_row(frame: int, stamp: float, track_id: int | str, result: Result) -> None:
            box = [f"{value:.3f}" for value in result.box]
            confidence = f"{result.confidence:.4f}"
            writer.writerow([frame, f"{stamp:.6f}", track_id, *box, confidence, result.state.value])

        yield write_row


def is_track_file(path: Path) -> bool:
    """Whether `path` has the header of a track file, as opposed to a box file."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        lines = file.read(2**14).lower().splitlines()[:_LINES_BEFORE_HEADER]
    # Two of these, so that a table that lost a column is not read as 1-based boxes.
    telling = {"stamp", "confidence", "state"}
    names = (set(re.findall(r"\w+", line)) for line in lines)
    return any(len(telling & each) > 1 or {"frame", "state"} <= each for each in names)


def read_tracks(path: Path) -> dict[int, dict[str, Row]]:
    """The rows by frame and id, also after a trip through a spreadsheet, or a ValueError."""
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"{path} is over the limit of {MAX_BYTES >> 20} MB for a track file")
    frames: dict[int, dict[str, Row]] = {}
    header: list[str] = []
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for number, line in enumerate(file, 1):
            try:
                fields = [field.lower() for field in split_fields(line)]
                if set(_READ_COLUMNS) <= set(fields):
                    header = fields
                elif header and any(fields) and not line.startswith(("#", "```")):
                    frame, track_id, row = _row(header, fields)
                    if frames.setdefault(frame, {}).setdefault(track_id, row) != row:
                        raise ValueError(f"contradicts an earlier row for frame {frame}")
            except (ValueError, csv.Error) as error:  # noqa: PERF203
                raise ValueError(f"{path}, line {number}: {line.strip()[:80]!r} {error}") from None
    if not frames:
        raise ValueError(f"{path} has no rows under a header with {', '.join(_READ_COLUMNS)}")
    return frames


def _row(header: list[str], fields: list[str]) -> tuple[int, str, Row]:
    places = [header.index(name) for name in _READ_COLUMNS]
    if len(fields) <= max(places) or any(fields[len(header) :]):
        raise ValueError(f"has {len(fields)} values, not the header's {len(header)}")
    *texts, state = (fields[at] for at in places)
    frame, track_id, *box = map(_number, texts)
    # 1,000 or 1.000 would pass for 1.
    if not all(re.fullmatch(r"\+?\d+([.,]00?)?", text) for text in texts[:2]):
        raise ValueError("must have whole numbers for frame and id, without separators")
    if state not in list(State):
        raise ValueError(f"has the state {state!r}, not one of {', '.join(State)}")
    return int(frame), f"{track_id:.0f}", Row(Box(*box), State(state))


def _number(text: str) -> float:
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise ValueError(f"has {text[:20]!r}, which is not a number")
    return value
