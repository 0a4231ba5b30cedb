"""`cf-tracker track`"""

from __future__ import annotations

import argparse
from collections import Counter
from contextlib import ExitStack

from cf_tracker.box import checked_box
from cf_tracker.cli.progress import state_counts, video_frames, warn
from cf_tracker.cli.trackers import parse_delivery, parse_entrants
from cf_tracker.evaluation.detector import Detector
from cf_tracker.evaluation.entrant import Entrant
from cf_tracker.imaging.drawing import draw_result
from cf_tracker.recordings.decision_file import decision_file
from cf_tracker.recordings.mot_file import read_detections
from cf_tracker.recordings.output import check_outputs
from cf_tracker.recordings.track_file import track_file
from cf_tracker.recordings.video import VideoReader, VideoWriter
from cf_tracker.result import State

_TRACK_ID = 1


def run(arguments: argparse.Namespace) -> int:
    (entrant,) = parse_entrants([arguments.tracker], arguments)
    if arguments.explain and not arguments.annotated:
        raise ValueError("--explain draws on the video, so it needs --annotated")
    video = VideoReader(arguments.video)
    box = checked_box(tuple(arguments.box), video.width, video.height)
    outputs = [
        path for path in (arguments.output, arguments.decisions, arguments.annotated) if path
    ]
    inputs = [path for path in (arguments.video, arguments.detections) if path]
    check_outputs(outputs, inputs, arguments.overwrite)
    detector = _detector(arguments, entrant, video.fps)
    states: Counter[State] = Counter()
    with ExitStack() as stack:
        tables = [stack.enter_context(track_file(arguments.output, arguments.overwrite))]
        if arguments.decisions:
            tables += [stack.enter_context(decision_file(arguments.decisions, arguments.overwrite))]
        annotated = arguments.annotated and stack.enter_context(
            VideoWriter(arguments.annotated, video.fps, arguments.overwrite)
        )
        tracker = entrant.create(detector)
        for index, (stamp, frame) in enumerate(video_frames(video, arguments.quiet)):
            result = tracker.update(frame, stamp) if index else tracker.init(frame, box, stamp)
            for write_row in tables:
                write_row(index, stamp, _TRACK_ID, result)
            states[result.state] += 1
            if annotated:
                picture = frame.copy()
                draw_result(picture, result, "", arguments.explain)
                annotated.write(picture)
    if detector and (needed := max(detector.by_frame) + 1) > states.total():
        warn(f"{arguments.detections} spans {needed} frames but the video has {states.total()}")
    counts = state_counts(states)
    print(f"{states.total()} frames ({counts}) written to {' and '.join(map(str, outputs))}")
    return 0


def _detector(arguments: argparse.Namespace, entrant: Entrant, fps: float) -> Detector | None:
    delivery, origin = parse_delivery(arguments), arguments.detection_origin
    if delivery is None:
        if origin is not None:
            raise ValueError("--detection-origin needs --detections")
        return None
    if not entrant.takes_detections:
        raise ValueError(f"{entrant.name} takes no detections")
    detections = read_detections(arguments.detections, 1 if origin is None else origin)
    if detections.warning:
        warn(detections.warning)
    return Detector(delivery, detections.by_frame, fps=fps)
