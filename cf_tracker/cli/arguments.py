"""The command line. This module must stay cheap to import."""

from __future__ import annotations

import argparse
import math
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NoReturn

from cf_tracker.box import Box

_TRACKER_HELP = (
    "NAME[:PRESET][:SETTING=VALUE...], such as strcf (the default), dsst or strcf:paper; or a"
    " peer: opencv-csrt, opencv-kcf, opencv-mosse, opencv-nano, dlib-dsst"
)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"cf-tracker: error: {message} (see {self.prog} --help)\n")


def parse_arguments(argv: Sequence[str]) -> argparse.Namespace:
    """The result's `module` names the module whose `run` does the work."""
    parser = _Parser(prog="cf-tracker", description="Follow a target in video, and score trackers.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, module, purpose, add_arguments in (
        ("track", "track", "follow one target through a video", _add_track),
        ("eval", "evaluate", "score trackers on annotated clips", _add_eval),
    ):
        command = commands.add_parser(name, help=purpose, description=f"{purpose.capitalize()}.")
        command.set_defaults(module=f"cf_tracker.cli.{module}")
        add_arguments(command)
        _add_common(command)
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
        type=_box,
        required=True,
        metavar="X,Y,W,H",
        help="the target in the first frame, in pixels; (0, 0) is the top-left corner",
    )
    add("--output", type=Path, required=True, metavar="FILE.csv", help="gets a row for each frame")
    add("--annotated", type=Path, metavar="FILE.mp4", help="also write a video with the box drawn")
    add("--tracker", default="strcf", help=_TRACKER_HELP)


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
    add("--fps", type=_positive(float), help="rate of clips made of images (default 30)")
    add("--jobs", type=_positive(int), default=1, help="clips run at once (default 1)")
    add("--resume", type=Path, metavar="FOLDER", help="keep finished clips here, and reuse them")
    add("--per-clip", action="store_true", help="also print each clip's scores")
    add("--per-attribute", action="store_true", help="also print each attribute's scores")
    add("--json", type=Path, metavar="FILE", help="write every score; - prints it, and no table")
    add("--report", type=Path, metavar="FILE.html", help="write a page with plots")
    add("--raw", type=Path, metavar="FOLDER", help="write every box in OTB's text format")


def _add_common(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--preset", default="default", help="default or paper, where --tracker names none")
    add(
        "--set",
        action="append",
        default=[],
        dest="settings",
        metavar="NAME=VALUE",
        help="change a setting of our trackers; may be repeated",
    )
    add("--models", type=Path, metavar="FOLDER", help="NanoTrack v2's files, for opencv-nano")
    add("--overwrite", action="store_true", help="replace output files that exist")
    add("--quiet", action="store_true", help="no progress bar")


def _box(text: str) -> Box:
    try:
        box = Box(*map(float, re.split(r"\s*[,;\s]\s*", text.strip("()[] "))))
    except (TypeError, ValueError):
        raise argparse.ArgumentTypeError(f"{text!r} is not four numbers X,Y,W,H") from None
    return box


def _positive(kind: Callable[[str], float]) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not 0 < kind(text) < math.inf:
            raise argparse.ArgumentTypeError(f"{text!r} is not a number above zero")
        return kind(text)

    return number
