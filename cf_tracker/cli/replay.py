"""`cf-tracker replay`"""

from __future__ import annotations

import argparse
import sys
from collections import Counter
from contextlib import ExitStack

from cf_tracker.cli.parameters import Parameters, node_parameters
from cf_tracker.cli.progress import state_counts, warn, with_bar
from cf_tracker.recordings.bags.reader import Bag, open_bag
from cf_tracker.recordings.output import check_outputs
from cf_tracker.recordings.track_file import Row
from cf_tracker.replay.expectation import Expectation, read_expectation
from cf_tracker.replay.outputs import Outputs
from cf_tracker.replay.session import Replay
from cf_tracker.replay.topics import INPUTS, NONE, choose_topics
from cf_tracker.result import State


def run(arguments: argparse.Namespace) -> int:
    parameters = node_parameters(arguments)
    expectation = _expectation(arguments)
    states: Counter[State] = Counter()
    with ExitStack() as stack:
        bag = stack.enter_context(open_bag(arguments.bag, warn))
        inputs = [arguments.params_file, arguments.expect, *(file.path for file in bag.files)]
        check_outputs(arguments.output, filter(None, [bag.path, *inputs]), arguments.overwrite)
        topics = _topics(bag, arguments, parameters)
        total = bag.topics[topics["image"]].messages
        if expectation:
            expectation.check_count(total)
        outputs = Outputs(
            stack, arguments.output, parameters.node, arguments.overwrite, arguments.explain
        )
        replay = Replay(bag, topics, parameters.configuration, outputs.publish, arguments.start)
        for frame in with_bar(replay, total, arguments.quiet):
            outputs.write(frame)
            states.update(track.result.state for track in frame.tracks)
            if expectation:
                rows = {each.id: Row(each.result.box, each.result.state) for each in frame.tracks}
                expectation.check(frame.number, frame.seconds, rows, frame.selected_id)
        if expectation:
            expectation.finish(replay.frames)
        elif not states:
            causes = replay.problems() or ["see detection_min_score and detection_classes"]
            raise ValueError(f"no track started in {replay.used} frames: {'; '.join(causes)}")
    for problem in replay.problems():
        warn(problem)
    written = f" written to {' and '.join(map(str, arguments.output))}" if arguments.output else ""
    print(f"Replayed {', '.join(f'{name} from {topic}' for name, topic in topics.items())}")
    print(f"{replay.used} frames ({state_counts(states)}){written}", flush=True)
    return _verdict(expectation, arguments) if expectation else 0


def _expectation(arguments: argparse.Namespace) -> Expectation | None:
    if arguments.expect:
        return read_expectation(arguments.expect, arguments.min_overlap)
    if arguments.min_overlap is not None or arguments.max_differing:
        raise ValueError("--min-overlap and --max-differing need --expect")
    return None


def _topics(bag: Bag, arguments: argparse.Namespace, parameters: Parameters) -> dict[str, str]:
    given = {name: getattr(arguments, name) for name in INPUTS}
    if arguments.box:
        # The operator's choices in flight would replace the target that was asked for here.
        given |= {name: given[name] or NONE for name in ("select", "click")}
    topics = choose_topics(bag.topics, given, parameters.transport)
    settings = parameters.configuration.pipeline
    detected = "detections" in topics and settings.auto_start != "never"
    if not (settings.initial_box or detected or topics.keys() & {"select", "click"}):
        other = "--set auto_start=once" if "detections" in topics else "record detections"
        raise ValueError(f"nothing in {bag.path} starts a track: give --box X,Y,W,H, or {other}")
    return topics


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
