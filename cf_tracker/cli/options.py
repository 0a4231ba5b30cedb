"""Options that several commands share. This module must stay cheap to import."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from pathlib import Path

from cf_tracker.cli import values

TRACKER_HELP = (
    "NAME[:PRESET][:SETTING=VALUE...], such as strcf (the default), hybrid or strcf:paper"
)
PEERS_HELP = (
    "or a peer: opencv-csrt, opencv-kcf, opencv-mosse, opencv-nano, onnx-nano, dlib-dsst, botsort"
)

_DETECTIONS_HELP = "MOTChallenge's det.txt, or a CSV with frame,x,y,w,h and perhaps score"


def add_run_options(command: argparse.ArgumentParser, from_bag: bool) -> None:
    """All that `track` and `replay` have in common."""
    add = command.add_argument
    add(
        "--box",
        type=values.box,
        metavar="X,Y,W,H",
        help="the target in the first frame, in pixels; (0, 0) is the top-left corner. Otherwise"
        " detections" + (" or recorded selections" if from_bag else "") + " start it",
    )
    add("--start", type=values.within(0, 1e9), default=0, metavar="SECONDS", help="skip so long")
    add("--params-file", type=Path, metavar="FILE.yaml", help="the node's parameter file")
    add(
        "--node",
        type=values.ros_name,
        metavar="NAME",
        help="the node's full name, such as /uav/cf_tracker",
    )
    add("--tracker", help=TRACKER_HELP if from_bag else f"{TRACKER_HELP}; {PEERS_HELP}")
    add_tracker_choices(add, "a parameter of the node")

    add = command.add_argument_group("outputs").add_argument
    add(
        "--output",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help=".csv, .jsonl for each frame's evidence, or a video such as .mp4"
        + ("; a bag is .mcap or a folder" if from_bag else "")
        + "; may be repeated",
    )
    add("--annotated", type=Path, metavar="FILE.mp4", help="a video with the boxes drawn")
    add("--explain", action="store_true", help="draw each track's phase and rivals in the video")
    add("--decisions", type=Path, metavar="FILE.jsonl", help="each frame's evidence")

    add = command.add_argument_group("detections").add_argument
    if from_bag:
        add("--detections", metavar="TOPIC|FILE", help=f"a name with a dot is {_DETECTIONS_HELP}")
    else:
        add("--detections", type=Path, metavar="FILE", help=_DETECTIONS_HELP)
    add(
        "--detection-origin",
        type=int,
        choices=(0, 1),
        help="the number of that file's first frame and first pixel (default 1)",
    )
    add_delivery(add, "the node's detection_min_score")

    add = command.add_argument_group("regression test", "Exits with 1 if it fails.").add_argument
    add("--expect", type=Path, metavar="FILE", help="an earlier run's CSV, or a box file")
    add(
        "--min-overlap",
        type=values.within(0, 1),
        metavar="SHARE",
        help="a frame differs below this (default 0.9 for an earlier run, 0.2 for a box file)",
    )
    add(
        "--max-differing",
        type=values.allowance,
        metavar="N[%]",
        help="frames that may differ, such as 3 or 5%% (default 0)",
    )


def add_tracker_choices(add: Callable[..., object], changed: str) -> None:
    add("--preset", help="default or paper, where --tracker names none")
    add(
        "--set",
        action="append",
        default=[],
        dest="settings",
        metavar="NAME=VALUE",
        help=f"change {changed}; may be repeated",
    )
    add("--models", type=Path, metavar="FOLDER", help="where `models fetch` put the network")


def add_delivery(add: Callable[..., object], min_score: str) -> None:
    add(
        "--detection-rate",
        type=values.positive(float),
        metavar="HZ",
        help="messages a second (default: one with each frame)",
    )
    add(
        "--detection-delay",
        type=float,
        metavar="SECONDS",
        help="from a frame to its message (default 0)",
    )
    add(
        "--detection-min-score",
        type=values.within(0, 1),
        metavar="SCORE",
        help=f"our trackers ignore detections that score less (default {min_score})",
    )
