"""Tracks as CSV, with a row for each frame and target."""

from __future__ import annotations

import csv
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from cf_tracker.recordings.output import new_file
from cf_tracker.result import Result

COLUMNS = ("frame", "stamp", "id", "x", "y", "w", "h", "confidence", "state")


@contextmanager
def track_file(
    path: Path, overwrite: bool = False
) -> Iterator[Callable[[int, float, int, Result], None]]:
    """Gives `write_row(frame, stamp, id, result)`. The file appears when the block ends well."""
    with (
        new_file(path, overwrite) as scratch,
        scratch.open("w", encoding="utf-8", newline="") as file,
    ):
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(COLUMNS)

        def write_row(frame: int, stamp: float, track_id: int, result: Result) -> None:
            box = [f"{value:.3f}" for value in result.box]
            confidence = f"{result.confidence:.4f}"
            writer.writerow([frame, f"{stamp:.6f}", track_id, *box, confidence, result.state.value])

        yield write_row
