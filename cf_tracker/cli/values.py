"""The types of the command line's values. This module must stay cheap to import."""

from __future__ import annotations

import argparse
import math
import re
from collections.abc import Callable

from cf_tracker.box import Box


def box(text: str) -> Box:
    try:
        return Box(*map(float, re.split(r"\s*[,;\s]\s*", text.strip("()[] "))))
    except (TypeError, ValueError):
        raise argparse.ArgumentTypeError(f"{text!r} is not four numbers X,Y,W,H") from None


def positive(kind: Callable[[str], float]) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not 0 < kind(text) < math.inf:
            raise argparse.ArgumentTypeError(f"{text!r} is not a number above zero")
        return kind(text)

    return number


def within(low: float, high: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not low <= float(text) <= high:
            raise argparse.ArgumentTypeError(f"{text!r} is not from {low:g} to {high:g}")
        return float(text)

    return number


def allowance(text: str) -> Callable[[int], int]:
    """From `3` or `5%`: how many of a number of frames that is."""
    if re.fullmatch(r"\d+", text):
        return lambda frames: int(text)
    if re.fullmatch(r"\d+(\.\d+)? ?%", text):
        return lambda frames: math.floor(frames * float(text[:-1]) / 100 + 1e-9)
    raise argparse.ArgumentTypeError(f"{text!r} is neither a number of frames nor a share like 5%")


def ros_name(text: str) -> str:
    name = "/" + text.removeprefix("/")
    if not re.fullmatch(r"(/[A-Za-z_]\w*)+", name, re.ASCII):
        raise argparse.ArgumentTypeError(f"{text!r} is not a ROS name such as /camera/image")
    return name
