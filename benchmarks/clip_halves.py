"""Splits a folder of clips into those that confidence is fitted to and those that check it."""

import re

from cf_tracker.evaluation.clip import Clip


def halves(clips: list[Clip]) -> tuple[list[Clip], list[Clip]]:
    """Clips of one family (car16_1, car16_2) often show the same target, so they stay together."""

    def family(clip: Clip) -> tuple[str, str]:
        return clip.group, re.sub(r"(?<=[a-z])[\d_-].*", "", clip.name).lower()

    fitted = set(sorted(set(map(family, clips)))[::2])
    return [c for c in clips if family(c) in fitted], [c for c in clips if family(c) not in fitted]
