"""MOTChallenge's tables, `gt.txt` and `det.txt`: a row for each box, with its frame."""

from __future__ import annotations

import math
from array import array
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cf_tracker.box import MAX_DETECTIONS, MIN_SIDE, Box
from cf_tracker.pipeline import Detection
from cf_tracker.recordings import box_file
from cf_tracker.recordings.box_file import Boxes

MAX_BYTES = 64 * 2**20
MAX_FRAMES = 1_000_000
PEDESTRIAN = 1
"""The class of every row in a file that gives none."""

_BOX = ("x", "y", "w", "h")
_MAX_LABEL = 10**9
_NOT_GIVEN = -1.0
_Row = dict[str, float]


@dataclass(frozen=True)
class _Format:
    required: tuple[str, ...]
    """Columns beside the box."""
    synonyms: Mapping[str, set[str]]
    """What a header may call each column beside the box."""
    unnamed: Mapping[int, tuple[str, ...]]
    """The leading columns of a file without a header, by the number of values in a row."""


_FRAME_NAMES = {"frame", "frameid", "frameno", "framenumber", "frameindex", "frameidx"}
_SCORE_NAMES = {"score", "conf", "confidence", "confidencescore", "probability", "prob"}
_OTHER_NAMES = {"class", "classid", "cls", "label", "name"}
"""Columns that a header may put where MOTChallenge has another."""
_LEADING = ("frame", "id", *_BOX)
_TRUTH = _Format(
    ("frame", "id"),
    {
        "frame": _FRAME_NAMES,
        "id": {"id", "trackid", "objectid", "targetid", "personid", "identity"},
        "counted": {"counted", "flag", "mark", "active", "consider", "notignored", *_SCORE_NAMES},
        "class": {"class", "classid", "cls", "category", "type"},
        "visibility": {"visibility", "visibilityratio", "visible", "vis"},
    },
    {
        **{count: (*_LEADING, "counted", "class", "visibility")[:count] for count in range(6, 10)},
        # MOT15 ends with world coordinates.
        10: (*_LEADING, "counted"),
    },
)
_DETECTIONS = _Format(
    ("frame",),
    {"frame": _FRAME_NAMES, "score": _SCORE_NAMES},
    # Six values without a header could as well be frame,x,y,w,h,score.
    dict.fromkeys(range(7, 11), ("frame", "", *_BOX, "score")),
)


@dataclass(frozen=True, eq=False)
class Annotations:
    """An entry for each true box, in the order of frames. Frames and pixels count from 0."""

    frames: NDArray[np.int64]
    ids: NDArray[np.int64]
    boxes: Boxes
    counted: NDArray[np.bool_]
    """False where the benchmark ignores the box."""
    classes: NDArray[np.int64]
    visibility: NDArray[np.float64]
    """The share of the box that can be seen; 1 if the file does not say."""


@dataclass(frozen=True, eq=False)
class DetectionFile:
    by_frame: Mapping[int, Sequence[Detection]]
    """Frames and pixels count from 0. A frame without detections has no entry."""
    warning: str = ""
    """What the user should know about how the scores were read."""


def read_annotations(path: Path) -> Annotations:
    """The true boxes of a `gt.txt`, or a ValueError that names the line at fault."""
    values = array("d")
    seen: set[tuple[int, int]] = set()

    def take(frame: int, box: list[float], row: _Row) -> None:
        identity = _whole(row["id"], "id", 0, _MAX_LABEL)
        if (frame, identity) in seen:
            raise ValueError(f"is the second box of id {identity} in its frame")
        seen.add((frame, identity))
        kind = _whole(_given(row, "class", PEDESTRIAN), "class", 0, _MAX_LABEL)
        visibility = _given(row, "visibility", 1.0)
        if not 0 <= visibility <= 1:
            raise ValueError(f"has the visibility {visibility:g}, which must be from 0 to 1")
        values.extend((frame, identity, _given(row, "counted", 1), kind, visibility, *box))

    _read(path, _TRUTH, 1, take)
    if not values:
        raise ValueError(f"{path} has no frame,id,x,y,w,h line; it must be plain UTF-8 text")
    table = np.array(values).reshape(-1, 9)
    table = table[np.lexsort((table[:, 1], table[:, 0]))]
    frames, ids, _, classes = table[:, :4].T.astype(np.int64)
    return Annotations(frames, ids, table[:, 5:], table[:, 2] != 0, classes, table[:, 4])


def read_detections(path: Path, origin: int = 1) -> DetectionFile:
    """The boxes of a `det.txt`, or of a table whose header names frame, x, y, w and h.

    `origin` is the number of the first frame and the first pixel. Anything doubtful is a
    ValueError that names the line.
    """
    rows: list[tuple[int, Box, float]] = []
    counts: Counter[int] = Counter()

    def take(frame: int, box: list[float], row: _Row) -> None:
        counts[frame] += 1
        if counts[frame] > MAX_DETECTIONS:
            raise ValueError(f"is over the limit of {MAX_DETECTIONS} detections in one frame")
        rows.append((frame, Box(*box), row.get("score", _NOT_GIVEN)))

    if not path.is_file():
        raise FileNotFoundError(f"there is no detections file {path}")
    _read(path, _DETECTIONS, origin, take)
    if not rows:
        raise ValueError(f"{path} has no frame,id,x,y,w,h,score line; it must be plain UTF-8 text")
    if all(min(box.w, box.h) < MIN_SIDE for _, box, _ in rows):
        raise ValueError(
            f"{path} has no box of {MIN_SIDE:g} pixels a side; boxes must be in pixels, and"
            " columns in MOTChallenge's order or named by a header"
        )
    scores, warning = np.array([score for _, _, score in rows]), ""
    if (scores == _NOT_GIVEN).all():
        scores[:], warning = 1.0, f"{path} has no scores, so each detection counts as certain"
    elif scores.min() < 0 or scores.max() > 1:
        span = f"{scores.min():g} to {scores.max():g}"
        warning = f"{path} has scores from {span}; those below 0 count as 0, and above 1 as 1"
    by_frame: dict[int, list[Detection]] = {}
    for (frame, box, _), score in zip(rows, scores.clip(0, 1).tolist(), strict=True):
        by_frame.setdefault(frame, []).append(Detection(box, score=score))
    return DetectionFile(by_frame, warning)


def _read(
    path: Path, form: _Format, origin: int, take: Callable[[int, list[float], _Row], None]
) -> None:
    """Call `take(frame, box, row)`, counting from 0, for each row whose box has an area."""
    places: dict[str, int] = {}
    width, named = 0, False

    def take_heading(fields: list[str]) -> None:
        nonlocal places, width, named
        if found := _named_places(fields, form):
            places, width, named = found, len(fields), True

    def take_row(fields: list[str]) -> list[str]:
        nonlocal places, width
        count = max(at for at, field in enumerate(fields, 1) if field)
        if not places:
            places, width = _unnamed_places(count, form), count
        if not (max(places.values()) < len(fields) and count <= width if named else count == width):
            above = "header" if named else "first row"
            raise ValueError(f"has {count} values, not the {width} of the {above}")
        row = {name: box_file.parse_number(fields[at]) for name, at in places.items()}
        for name, value in row.items():
            if name not in _BOX and not math.isfinite(value):
                raise ValueError(f"has {fields[places[name]][:20]!r} in place of its {name}")
        if row["frame"] == 0 < origin:
            raise ValueError("has frame 0, but frames and pixels must count from 1")
        frame = _whole(row["frame"], "frame", origin, MAX_FRAMES) - origin
        x, y, w, h = box_file.box_from_numbers([row[name] for name in _BOX])
        if not math.isnan(x):
            take(frame, [x - origin, y - origin, w, h], row)
        return [fields[at] for at in places.values()]

    box_file.read_rows(path, MAX_BYTES, take_heading, take_row)


def _named_places(fields: list[str], form: _Format) -> dict[str, int]:
    """Where a header puts the columns; empty for a title."""
    names = box_file.column_names(fields)
    if {"left", "top"} <= set(names):
        # In MOTChallenge's own header, x and y are world coordinates.
        names = ["" if name in ("x", "y") else name for name in names]
    box = box_file.box_columns(names)
    if box is None:
        return {}
    places = dict(zip(_BOX, box, strict=True))
    for column, synonyms in form.synonyms.items():
        found = [at for at, name in enumerate(names) if name in synonyms]
        if len(found) > 1:
            raise ValueError(f"has {len(found)} columns that could be the {column}")
        if found:
            places[column] = found[0]
        elif column in form.required:
            raise ValueError(f"is a header without the column {column}")
    # A column that MOTChallenge has in this place would otherwise be dropped for its name.
    for at, column in enumerate(form.unnamed.get(len(fields), ())):
        in_order = box == [2, 3, 4, 5] and at not in places.values()
        if in_order and column and column not in places and names[at] not in _OTHER_NAMES:
            raise ValueError(f"has {fields[at][:20]!r} where {column} belongs; rename or remove it")
    return places


def _unnamed_places(count: int, form: _Format) -> dict[str, int]:
    if count not in form.unnamed:
        wanted = ",".join((*form.required, *_BOX))
        raise ValueError(
            f"has {count} values, not MOTChallenge's {min(form.unnamed)} to {max(form.unnamed)};"
            f" other tables need a header that names {wanted}"
        )
    return {name: at for at, name in enumerate(form.unnamed[count]) if name}


def _given(row: _Row, name: str, default: float) -> float:
    value = row.get(name, _NOT_GIVEN)
    return default if value == _NOT_GIVEN else value


def _whole(value: float, name: str, low: int, high: int) -> int:
    if not (low <= value <= high and value == int(value)):
        raise ValueError(
            f"has the {name} {value:.10g}, which must be a whole number from {low} to {high:,}"
        )
    return int(value)
