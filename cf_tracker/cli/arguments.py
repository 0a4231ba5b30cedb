"""The command line. This module must stay cheap to import."""

from __future__ import annotations

import argparse
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from cf_tracker.cli import options, values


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
    command.add_argument("video", type=Path, metavar="VIDEO")
    options.add_run_options(command, from_bag=False)


def _add_eval(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("folder", type=Path, metavar="FOLDER", help="a clip, a group of clips or several groups")
    add(
        "--tracker",
        nargs="+",
        action="extend",
        help=f"{options.TRACKER_HELP}; {options.PEERS_HELP}",
    )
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
    add("--scenario", help="hide the target or change the picture: occlusion-1s, cut, darker, pan…")
    add("--fps", type=values.positive(float), help="rate of clips made of images (default 30)")
    add("--jobs", type=values.positive(int), default=1, help="clips run at once (default 1)")
    add("--resume", type=Path, metavar="FOLDER", help="keep finished clips here, and reuse them")
    add("--per-clip", action="store_true", help="also print each clip's scores")
    add("--per-attribute", action="store_true", help="also print each attribute's scores")
    add("--json", type=Path, metavar="FILE", help="write every score; - prints it, and no table")
    add("--report", type=Path, metavar="FILE.html", help="write a page with plots")
    add("--raw", type=Path, metavar="FOLDER", help="write every box in OTB's text format")
    options.add_tracker_choices(add, "a setting of our trackers")
    add = command.add_argument_group("detections").add_argument
    add("--detections", action="store_true", help="use each MOTChallenge sequence's det/det.txt")
    options.add_delivery(add, "0.3")


def _add_replay(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "bag", type=Path, metavar="BAG", help="a bag's folder, or a .mcap, .db3, .zstd or .bag file"
    )
    options.add_run_options(command, from_bag=True)
    add = command.add_argument_group("topics", "Found if there is no doubt; or none.").add_argument
    inputs = "image camera-info depth select click mount odom tf tf-static"
    for name in inputs.split():
        add(f"--{name}", metavar="TOPIC")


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
