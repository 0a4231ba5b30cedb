"""The order in which names put their files."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Sequence
from fractions import Fraction
from pathlib import Path

_Key = list[tuple[str, Fraction]]

_DECIMAL = re.compile(r"\d\.(\d+)")


def natural_order(name: str) -> list[tuple[str, int]]:
    """A sort key that puts 2 before 10."""
    return [(text, int(digits or -1)) for text, digits in re.findall(r"(\D*)(\d*)", name)]


def in_frame_order(paths: Sequence[Path]) -> list[Path]:
    """Sorted by the numbers in their names, or a ValueError if those leave a doubt."""
    paths = sorted(paths)
    keys = _readings([digits for path in paths for digits in _DECIMAL.findall(path.stem)])
    ordered, *others = (sorted(paths, key=key) for key in keys)
    for other in others:
        for one, another in zip(ordered, other, strict=True):
            if one != another:
                raise _doubt(one, another, "the digits after the dot may be a count or a fraction")
    for one, another in itertools.pairwise(ordered):
        before, after = keys[0](one), keys[0](another)
        if before == after:
            raise _doubt(one, another, "they have the same number")
        if [number for _, number in before] >= [number for _, number in after]:
            raise _doubt(one, another, "their words and their numbers disagree")
    return ordered


def _readings(fractions: Sequence[str]) -> list[Callable[[Path], _Key]]:
    """How the digits after a dot, as in `7.15.png`, may be meant."""
    widths = {len(digits) for digits in fractions}
    padded = [len(digits) for digits in fractions if len(digits) > 1 and digits[0] == "0"]
    # Counts are padded to one width, as .05 and .1 are not.
    if padded and max(padded) > min(widths):
        return [_by_decimals]
    # Fractions of varying width have no zero at their end, as .10 has.
    if len(widths) < 2 or any(len(digits) > 1 and digits[-1] == "0" for digits in fractions):
        return [_by_counts]
    return [_by_counts, _by_decimals]


def _by_counts(path: Path) -> _Key:
    return _key(r"(\D*)(\d+)", path)


def _by_decimals(path: Path) -> _Key:
    # In a row of dotted numbers, such as a time of day, only the last can be a fraction.
    return _key(r"(\D*)(\d+(?:\.\d+(?!\.?\d))?)", path)


def _key(pattern: str, path: Path) -> _Key:
    return [(text, Fraction(number)) for text, number in re.findall(pattern, path.stem.casefold())]


def _doubt(one: Path, another: Path, cause: str) -> ValueError:
    return ValueError(
        f"cannot tell the order of {one.name} and {another.name} in {one.parent}: {cause};"
        " keep one series of images there, numbered with digits of one width"
    )
