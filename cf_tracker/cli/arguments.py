"""The command line. This module must stay cheap to import."""

from __future__ import annotations

import argparse
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NoReturn

from cf_tracker.cli import values

_TRACKER_HELP = (
    "NAME[:PRESET][:SETTING=VALUE...], such as strcf (the default), hybrid or strcf:paper; or a"
    " peer: opencv-csrt, opencv-kcf, opencv-mosse, opencv-nano, dlib-dsst, botsort"
)
_EXPLAIN_HELP = "draw each track's phase and rivals in the video"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"cf-tracker: error: {message} (see {self.prog} --help)\n")


def parse_arguments(argv: Sequence[str]) -> argparse.Namespace:
    """The result's `module` names the module whose `run` does the work."""
    summary = "Follow a target in a video or a bag, and score trackers."
    parser = _Parser(prog="cf-tracker", description=summary)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, module, purpose, add_arguments in (
        ("track", "track", "follow one target through a video", _add_track),
        ("eval", "evaluate", "score trackers on annotated clips", _add_eval),
        ("replay", "replay", "run the node's pipeline on a recorded bag", _add_replay),
        ("bag", "bag", "turn a video into a bag", _add_bag),
    ):
        command = commands.add_parser(name, help=purpose, description=f"{purpose.capitalize()}.")
        command.set_defaults(module=f"cf_tracker.cli.{module}")
        add_arguments(command)
        add = command.add_argument
        add("--overwrite", action="store_true", help="replace output files that exist")
        add("--quiet", action="store_true", help="no progress bar")
    _add_models(commands.add_parser("models", help="download the network that hybrid needs"))
    words: list[str] = []
    for word in argv:
        # argparse would take a box that starts with a minus sign for an option.
        if words[-1:] == ["--box"] and re.match(r"-[\d.]", word):
            words[-1] += f"={word}"
        else:
            words.append(word)
    return parser.parse_args(words)


def _add_track(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("video", type=Path, metavar="VIDEO")
    add(
        "--box",
        type=values.box,
        required=True,
        metavar="X,Y,W,H",
        help="the target in the first frame, in pixels; (0, 0) is the top-left corner",
    )
    add("--output", type=Path, required=True, metavar="FILE.csv", help="gets a row for each frame")
    add("--annotated", type=Path, metavar="FILE.mp4", help="also write a video with the box drawn")
    add("--explain", action="store_true", help=_EXPLAIN_HELP)
    add("--decisions", type=Path, metavar="FILE.jsonl", help="also write each frame's evidence")
    add("--tracker", default="strcf", help=_TRACKER_HELP)
    _add_tracker_choices(command)
    add = command.add_argument_group("detections").add_argument
    add(
        "--detections",
        type=Path,
        metavar="FILE",
        help="MOTChallenge's det.txt, or a CSV whose header names frame,x,y,w,h and perhaps score",
    )
    add(
        "--detection-origin",
        type=int,
        choices=(0, 1),
        help="the number of that file's first frame and first pixel (default 1)",
    )
    _add_delivery(add)


def _add_eval(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("folder", type=Path, metavar="FOLDER", help="a clip, a group of clips or several groups")
    add("--tracker", nargs="+", action="extend", help=_TRACKER_HELP)
    add(
        "--clips",
        nargs="+",
        action="extend",
        default=[],
        metavar="PATTERN",
        help="only clips whose NAME or GROUP/NAME fits, such as bike1 or 'aerial/*'",
    )
    starts = (1, 2, 3)
    add("--starts", type=int, choices=starts, default=3, help="runs of our trackers (default 3)")
    add("--peer-starts", type=int, choices=starts, default=1, help="runs of peers (default 1)")
    add("--scenario", help="hide the target: occlusion-1s, occlusion-3s, occlusion-8s or cut")
    add("--fps", type=values.positive(float), help="rate of clips made of images (default 30)")
    add("--jobs", type=values.positive(int), default=1, help="clips run at once (default 1)")
    add("--resume", type=Path, metavar="FOLDER", help="keep finished clips here, and reuse them")
    add("--per-clip", action="store_true", help="also print each clip's scores")
    add("--per-attribute", action="store_true", help="also print each attribute's scores")
    add("--json", type=Path, metavar="FILE", help="write every score; - prints it, and no table")
    add("--report", type=Path, metavar="FILE.html", help="write a page with plots")
    add("--raw", type=Path, metavar="FOLDER", help="write every box in OTB's text format")
    _add_tracker_choices(command)
    add = command.add_argument_group("detections").add_argument
    add("--detections", action="store_true", help="use each MOTChallenge sequence's det/det.txt")
    _add_delivery(add)


def _add_replay(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add(
        "bag", type=Path, metavar="BAG", help="a bag's folder, or a .mcap, .db3, .zstd or .bag file"
    )
    add(
        "--box",
        type=values.box,
        metavar="X,Y,W,H",
        help="the target in the first frame; otherwise recorded detections or selections start it",
    )
    add(
        "--start",
        type=values.within(0, 1e9),
        default=0,
        metavar="SECONDS",
        help="skip so much video",
    )
    add("--params-file", type=Path, metavar="FILE.yaml", help="the node's parameter file")
    add(
        "--node",
        type=values.ros_name,
        metavar="NAME",
        help="the node's full name, such as /uav/cf_tracker",
    )
    add("--tracker", metavar="NAME[:PRESET]", help="in place of the parameter file's")
    _add_set(command, "a parameter of the node")
    add(
        "--output",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help=".csv, .jsonl for each frame's evidence, a video such as .mp4, or a bag (.mcap or a"
        " folder); may be repeated",
    )
    add("--explain", action="store_true", help=_EXPLAIN_HELP)
    add = command.add_argument_group("topics", "Found if there is no doubt; or none.").add_argument
    for name in ("image", "camera-info", "depth", "detections", "select", "click"):
        add(f"--{name}", metavar="TOPIC")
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


def _add_bag(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("video", type=Path, metavar="VIDEO")
    add("--output", type=Path, required=True, metavar="BAG", help="a .mcap file, or a new folder")
    add("--image", type=values.ros_name, default="/image", metavar="TOPIC", help="default /image")
    add(
        "--format",
        choices=("raw", "png", "jpeg"),
        default="raw",
        help="raw (the default) and png keep every pixel; png and jpeg go on TOPIC/compressed",
    )
    add(
        "--field-of-view",
        type=values.positive(float),
        metavar="DEGREES",
        help="horizontal; adds the camera_info of an ideal lens",
    )


def _add_models(command: argparse.ArgumentParser) -> None:
    command.set_defaults(module="cf_tracker.cli.models")
    add = command.add_argument
    add("action", choices=["fetch"], help="download NanoTrack v2 (1.8 MB) and check its SHA-256")
    add("--models", type=Path, metavar="FOLDER", help="where to keep it (default: your cache)")
    add("--source", metavar="URL", help="a mirror of the upstream NanoTrack/models folder")


def _add_tracker_choices(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--preset", default="default", help="default or paper, where --tracker names none")
    _add_set(command, "a setting of our trackers")
    add("--models", type=Path, metavar="FOLDER", help="where `models fetch` put the network")


def _add_delivery(add: Callable[..., object]) -> None:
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
        help="our trackers ignore detections that score less (default 0.3)",
    )


def _add_set(command: argparse.ArgumentParser, what: str) -> None:
    command.add_argument(
        "--set",
        action="append",
        default=[],
        dest="settings",
        metavar="NAME=VALUE",
        help=f"change {what}; may be repeated",
    )
