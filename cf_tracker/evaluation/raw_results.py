"""Each frame's box in OTB's text format, for other toolkits."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

from cf_tracker.evaluation.clip import Clip
from cf_tracker.evaluation.entrant import Entrant
from cf_tracker.evaluation.experiment import Outcome
from cf_tracker.recordings.box_file import format_boxes


def raw_paths(folder: Path, clip: Clip, entrant: Entrant) -> list[Path]:
    """`TRACKER/GROUP/CLIP.txt` for the first start; later starts go to `TRACKER-start2/`."""
    name = entrant.label.replace(":", "_").replace("/", "_")
    suffixes = ["", *(f"-start{number}" for number in range(2, entrant.starts + 1))]
    return [folder / (name + suffix) / clip.group / f"{clip.name}.txt" for suffix in suffixes]


def existing_raw_paths(
    folder: Path, clips: Sequence[Clip], entrants: Sequence[Entrant]
) -> list[Path]:
    """The files that a run would replace."""
    paths = (path for clip in clips for each in entrants for path in raw_paths(folder, clip, each))
    return [path for path in paths if path.exists()]


def raw_files(folder: Path, outcome: Outcome) -> Iterator[tuple[Path, str]]:
    """Each file's path and text."""
    for run in outcome.runs:
        for entrant in outcome.entrants:
            paths, traces = raw_paths(folder, run.clip, entrant), run.traces[entrant.label]
            for path, trace in zip(paths, traces, strict=True):
                yield path, format_boxes(trace.boxes)
