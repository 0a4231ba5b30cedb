"""`cf-tracker replay`"""

from __future__ import annotations

import argparse
from contextlib import ExitStack
from pathlib import Path

from cf_tracker.cli.parameters import Parameters, node_parameters
from cf_tracker.cli.playback import Playback, file_detector
from cf_tracker.cli.progress import warn, with_bar
from cf_tracker.recordings.bags.reader import Bag, open_bag
from cf_tracker.replay.session import Replay
from cf_tracker.replay.topics import INPUTS, NONE, choose_topics


def run(arguments: argparse.Namespace) -> int:
    parameters = node_parameters(arguments)
    # No topic has a dot in its name.
    from_file = "." in (arguments.detections or "")
    detector = file_detector(arguments, Path(arguments.detections) if from_file else None)
    playback = Playback(arguments, detector, from_bag=True)
    with ExitStack() as stack:
        bag = stack.enter_context(open_bag(arguments.bag, warn))
        recording = [bag.path, *(file.path for file in bag.files)]
        outputs = playback.open_outputs(stack, recording, parameters.node)
        topics = _topics(bag, arguments, parameters, from_file)
        total = bag.topics[topics["image"]].messages
        if playback.expectation:
            playback.expectation.check_count(total)
        replay = Replay(
            bag, topics, parameters.configuration, outputs.publish, arguments.start, detector
        )
        playback.play(replay, with_bar(replay, total, arguments.quiet))
    print(f"Replayed {', '.join(f'{name} from {topic}' for name, topic in topics.items())}")
    return playback.report(replay)


def _topics(
    bag: Bag, arguments: argparse.Namespace, parameters: Parameters, from_file: bool
) -> dict[str, str]:
    given = {name: getattr(arguments, name) for name in INPUTS}
    if from_file:
        given["detections"] = NONE
    if arguments.box:
        # The operator's choices in flight would replace the target that was asked for here.
        given |= {name: given[name] or NONE for name in ("select", "click")}
    topics = choose_topics(bag.topics, given, parameters.transport)
    settings = parameters.configuration.pipeline
    has_detector = from_file or "detections" in topics
    detected = has_detector and settings.auto_start != "never"
    if not (settings.initial_box or detected or topics.keys() & {"select", "click"}):
        other = "--set auto_start=once" if has_detector else "record detections"
        raise ValueError(f"nothing in {bag.path} starts a track: give --box X,Y,W,H, or {other}")
    return topics
