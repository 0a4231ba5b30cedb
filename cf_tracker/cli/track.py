"""`cf-tracker track`"""

from __future__ import annotations

import argparse
import dataclasses
from contextlib import ExitStack

from cf_tracker.cli.parameters import node_parameters
from cf_tracker.cli.playback import Playback, file_detector
from cf_tracker.cli.progress import video_frames
from cf_tracker.cli.trackers import parse_entrants
from cf_tracker.evaluation.detector import Detector
from cf_tracker.evaluation.peers import PEER_NAMES, PEERS
from cf_tracker.recordings.video import VideoReader
from cf_tracker.replay.run import Run
from cf_tracker.replay.video_runs import Frames, PeerRun, VideoRun, from_start


def run(arguments: argparse.Namespace) -> int:
    video = VideoReader(arguments.video)
    name = (arguments.tracker or "").partition(":")[0]
    if arguments.detections and name in PEERS:
        raise ValueError(f"{name} takes no detections")
    if arguments.detection_min_score is not None and not arguments.detections:
        raise ValueError("--detection-min-score needs --detections")
    detector = file_detector(arguments, arguments.detections)
    detector = detector and dataclasses.replace(detector, fps=video.fps)
    playback = Playback(arguments, detector, from_bag=False)
    frames = from_start(video_frames(video, arguments.quiet), arguments.start)
    chosen = (_peer_run if name in PEER_NAMES else _our_run)(frames, arguments, detector)
    with ExitStack() as stack:
        playback.open_outputs(stack, [arguments.video])
        playback.play(chosen, chosen)
    return playback.report(chosen)


def _our_run(frames: Frames, arguments: argparse.Namespace, detector: Detector | None) -> Run:
    configuration = node_parameters(arguments).configuration
    if not (configuration.pipeline.initial_box or detector):
        raise ValueError("nothing starts a track: give --box X,Y,W,H, or --detections FILE")
    return VideoRun(frames, configuration, detector)


def _peer_run(frames: Frames, arguments: argparse.Namespace, detector: Detector | None) -> Run:
    (peer,) = parse_entrants([arguments.tracker], arguments)
    if arguments.params_file or not arguments.box:
        raise ValueError(f"{peer.name} is a peer, so it needs --box and takes no --params-file")
    return PeerRun(frames, peer, arguments.box, detector)
