"""The types of the command line's values. This module must stay cheap to import."""

from __future__ import annotations

import argparse
import dataclasses
import math
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from cf_tracker.box import Box
from cf_tracker.settings import Declaration

_TRUTH = {
    **dict.fromkeys(("true", "yes", "on", "1"), True),
    **dict.fromkeys(("false", "no", "off", "0"), False),
}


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


def parse_settings(
    assignments: Sequence[str], declarations: Mapping[str, Declaration]
) -> dict[str, Any]:
    """From `NAME=VALUE` texts. Nothing is checked but that form."""
    changes = {}
    for assignment in assignments:
        setting, equals, value = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise ValueError(f"setting {assignment!r} must be written NAME=VALUE")
        changes[setting] = setting_value(value, declarations.get(setting))
    return changes


def setting_value(text: str, declaration: Declaration | None) -> Any:
    """`text` as the declared type. If it is not one it stays text, which the settings refuse."""
    if declaration is None:
        return text
    if declaration.many:
        item = dataclasses.replace(declaration, many=False)
        parts = (part.strip("'\" ") for part in text.strip("[]").split(","))
        return tuple(setting_value(part, item) for part in parts if part)
    if declaration.kind is bool:
        return _TRUTH.get(text.lower(), text)
    try:
        return declaration.kind(text)
    except ValueError:
        return text
