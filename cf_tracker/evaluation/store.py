"""Finished clips kept on disk, so that an interrupted run can go on."""

from __future__ import annotations

import dataclasses
import hashlib
import importlib.metadata
import platform
import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path

import cv2
import numpy as np

import cf_tracker
from cf_tracker.evaluation.clip import Clip
from cf_tracker.evaluation.detector import Delivery
from cf_tracker.evaluation.entrant import Entrant
from cf_tracker.evaluation.runner import ClipRun, Trace
from cf_tracker.evaluation.scenarios import Event
from cf_tracker.recordings.output import new_file

_COLUMNS = [field.name for field in dataclasses.fields(Trace)]


class Store:
    """A file's name is a hash of all that its results depend on, so nothing stale is found.

    All entrants of a clip are kept together, so speed ratios still come from one run.
    """

    def __init__(
        self,
        folder: Path,
        entrants: Sequence[Entrant],
        scenario: str | None,
        others: Sequence[Clip],
        delivery: Delivery | None = None,
    ) -> None:
        """`others` are clips that every result may depend on."""
        folder.mkdir(parents=True, exist_ok=True)
        self._folder, self._entrants = folder, entrants
        package = Path(cf_tracker.__file__).parent
        code = [
            hashlib.sha256(path.read_bytes()).hexdigest()
            for path in sorted(package.rglob("*.*"))
            if path.is_file() and "__pycache__" not in path.parts
        ]
        models = [_file_stamps(each.models.rglob("*.onnx")) for each in entrants if each.models]
        clips = [_clip_stamp(clip) for clip in others]
        self._setup = repr(
            (code, environment(), platform.node(), entrants, models, scenario, clips, delivery)
        )

    def load(self, clip: Clip) -> ClipRun | None:
        """The kept run, or None if there is none or its file is damaged."""
        try:
            with self._path(clip).open("rb") as file, np.load(file) as kept:
                traces = {
                    entrant.label: [
                        Trace(*(kept[f"{number}-{start}-{column}"] for column in _COLUMNS))
                        for start in range(entrant.starts)
                    ]
                    for number, entrant in enumerate(self._entrants)
                }
                event = Event(*frames) if (frames := kept["event"].tolist()) else None
                return ClipRun(clip, kept["truth"], traces, event, float(kept["fps"]))
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
            return None

    def save(self, run: ClipRun) -> None:
        arrays = {
            f"{number}-{start}-{column}": getattr(trace, column)
            for number, entrant in enumerate(self._entrants)
            for start, trace in enumerate(run.traces[entrant.label])
            for column in _COLUMNS
        }
        event = dataclasses.astuple(run.event) if run.event else ()
        with new_file(self._path(run.clip), overwrite=True) as scratch:
            np.savez(scratch, truth=run.truth, event=event, fps=run.fps, **arrays)

    def _path(self, clip: Clip) -> Path:
        key = hashlib.sha256(ascii((self._setup, _clip_stamp(clip))).encode()).hexdigest()
        return self._folder / f"{key[:32]}.npz"


def environment() -> dict[str, str]:
    """The software and kind of machine that results come from."""
    versions = {
        package.name: package.version
        for name in ("numpy", "scipy", "numba", "dlib", "trackers")
        for package in importlib.metadata.distributions(name=name)
    }
    python = platform.python_version()
    return {"machine": platform.machine(), "python": python, "opencv": cv2.__version__, **versions}


def _clip_stamp(clip: Clip) -> object:
    sources = clip.source.glob("*") if clip.source.is_dir() else [clip.source]
    return clip, _file_stamps([*clip.text_files, *sources])


def _file_stamps(paths: Iterable[Path]) -> object:
    stats = ((path.name, path.stat()) for path in sorted(paths) if path.exists())
    return [(name, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for name, stat in stats]
