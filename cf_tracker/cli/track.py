"""`cf-tracker track`"""

from __future__ import annotations

import argparse
from collections import Counter
from contextlib import ExitStack

from cf_tracker.box import checked_box
from cf_tracker.cli.progress import state_counts, video_frames
from cf_tracker.cli.trackers import parse_entrants
from cf_tracker.imaging.drawing import draw_track
from cf_tracker.recordings.output import check_outputs
from cf_tracker.recordings.track_file import track_file
from cf_tracker.recordings.video import VideoReader, VideoWriter
from cf_tracker.result import State

_TRACK_ID = 1


def run(arguments: argparse.Namespace) -> int:
    (entrant,) = parse_entrants([arguments.tracker], arguments)
    video = VideoReader(arguments.video)
    box = checked_box(tuple(arguments.box), video.width, video.height)
    outputs = [path for path in (arguments.output, arguments.annotated) if path]
    check_outputs(outputs, [arguments.video], arguments.overwrite)
    states: Counter[State] = Counter()
    with ExitStack() as stack:
        write_row = stack.enter_context(track_file(arguments.output, arguments.overwrite))
        annotated = arguments.annotated and stack.enter_context(
            VideoWriter(arguments.annotated, video.fps, arguments.overwrite)
        )
        tracker = entrant.create()
        for index, (stamp, frame) in enumerate(video_frames(video, arguments.quiet)):
            result = tracker.update(frame, stamp) if index else tracker.init(frame, box, stamp)
            write_row(index, stamp, _TRACK_ID, result)
            states[result.state] += 1
            if annotated:
                picture = frame.copy()
                draw_track(picture, result.box, result.state, result.confidence, angle=result.angle)
                annotated.write(picture)
    counts = state_counts(states)
    print(f"{states.total()} frames ({counts}) written to {' and '.join(map(str, outputs))}")
    return 0
