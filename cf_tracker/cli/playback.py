"""What `track` and `replay` do with a run: feed it, write it, compare it and report on it."""

from __future__ import annotations

import argparse
import sys
from collections import Counter
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

from cf_tracker.cli.progress import state_counts, warn
from cf_tracker.evaluation.detector import Delivery, Detector
from cf_tracker.recordings.decision_file import decision_file
from cf_tracker.recordings.mot_file import read_detections
from cf_tracker.recordings.output import check_outputs
from cf_tracker.recordings.track_file import Row, WriteRow, track_file
from cf_tracker.recordings.video import VIDEO_SUFFIXES
from cf_tracker.replay.expectation import Expectation, read_expectation
from cf_tracker.replay.outputs import Outputs
from cf_tracker.replay.run import ReplayedFrame, Run
from cf_tracker.result import State

_ENDINGS_SHOWN = 3


def file_detector(arguments: argparse.Namespace, path: Path | None) -> Detector | None:
    """What plays the file of detections at `path`, if there is one."""
    if path is None:
        for name in ("rate", "delay", "origin"):
            if getattr(arguments, f"detection_{name}") is not None:
                raise ValueError(f"--detection-{name} needs --detections with a file")
        return None
    delivery = Delivery(arguments.detection_rate, arguments.detection_delay or 0.0)
    origin = arguments.detection_origin
    detections = read_detections(path, 1 if origin is None else origin)
    if detections.warning:
        warn(detections.warning)
    return Detector(delivery, detections.by_frame)


class Playback:
    """Call `open_outputs` and `play` within one stack, and `report` once that has closed."""

    def __init__(
        self, arguments: argparse.Namespace, detector: Detector | None, from_bag: bool
    ) -> None:
        self.expectation = _expectation(arguments)
        self._arguments, self._detector, self._from_bag = arguments, detector, from_bag
        self._paths = [*arguments.output, *filter(None, (arguments.decisions, arguments.annotated))]
        self._tables: list[WriteRow] = []
        self._states: Counter[State] = Counter()

    def open_outputs(self, stack: ExitStack, recording: Iterable[Path], node: str = "") -> Outputs:
        """None may replace a file of the `recording`. A bag's topics go under `node`."""
        arguments = self._arguments
        detections = Path(arguments.detections) if self._detector else None
        inputs = filter(None, [*recording, arguments.params_file, arguments.expect, detections])
        check_outputs(self._paths, inputs, arguments.overwrite)
        if arguments.annotated and arguments.annotated.suffix.lower() not in VIDEO_SUFFIXES:
            raise ValueError(f"{arguments.annotated} must end in {', '.join(VIDEO_SUFFIXES)}")
        tables = {arguments.decisions: decision_file} if arguments.decisions else {}
        for path in () if self._from_bag else arguments.output:
            if path.suffix.lower() == ".mcap":
                raise ValueError(f"only replay writes a bag such as {path}; see cf-tracker bag")
            if path.suffix.lower() not in (".jsonl", *VIDEO_SUFFIXES):
                tables[path] = track_file
        for path, table in tables.items():
            self._tables.append(stack.enter_context(table(path, arguments.overwrite)))
        others = [path for path in self._paths if path not in tables]
        self._outputs = Outputs(stack, others, node, arguments.overwrite, arguments.explain)
        return self._outputs

    def play(self, run: Run, frames: Iterable[ReplayedFrame]) -> None:
        """`frames` are those of `run`, perhaps behind a progress bar."""
        for frame in frames:
            self._outputs.write(frame)
            for track in frame.tracks:
                self._states[track.result.state] += 1
                for write_row in self._tables:
                    write_row(frame.number, frame.seconds, track.id, track.result)
            if self.expectation:
                rows = {each.id: Row(each.result.box, each.result.state) for each in frame.tracks}
                self.expectation.check(frame.number, frame.seconds, rows, frame.selected_id)
        if self.expectation:
            self.expectation.finish(run.frames)
        elif not self._states:
            causes = run.problems() or ["see auto_start, detection_min_score and detection_classes"]
            raise ValueError(f"no track started in {run.used} frames: {'; '.join(causes)}")

    def report(self, run: Run) -> int:
        """Print the outcome, and return the exit status."""
        for problem in run.problems():
            warn(problem)
        if self._detector and (needed := max(self._detector.by_frame) + 1) > run.frames:
            file = self._arguments.detections
            warn(f"{file} spans {needed} frames but the recording has {run.frames}")
        for track_id, ending in list(run.endings.items())[:_ENDINGS_SHOWN]:
            print(f"Track {track_id} ended {ending}")
        if len(run.endings) > _ENDINGS_SHOWN:
            print(f"{len(run.endings)} tracks ended in all")
        written = f" written to {' and '.join(map(str, self._paths))}" if self._paths else ""
        print(f"{run.used} frames ({state_counts(self._states)}){written}", flush=True)
        return _verdict(self.expectation, self._arguments) if self.expectation else 0


def _expectation(arguments: argparse.Namespace) -> Expectation | None:
    if arguments.expect:
        return read_expectation(arguments.expect, arguments.min_overlap)
    if arguments.min_overlap is not None or arguments.max_differing:
        raise ValueError("--min-overlap and --max-differing need --expect")
    return None


def _verdict(expectation: Expectation, arguments: argparse.Namespace) -> int:
    allowed = arguments.max_differing(expectation.frames) if arguments.max_differing else 0
    report = (
        f"{expectation.differing} of {expectation.frames} frames differ from {expectation.path}"
        f" ({allowed} allowed)"
    )
    if expectation.differing:
        report += f"; the first is {expectation.first_difference}"
    if expectation.differing > allowed:
        print(f"cf-tracker: regression: {report}", file=sys.stderr)
        return 1
    print(f"Passed: {report}")
    return 0
