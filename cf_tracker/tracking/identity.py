"""Who the target is: a classifier of its views against those of the scene's other things.

It sees colours, which tell people apart whatever their pose. With a network, a second one sees the
form too, which tells the target from scenery of the same colours. They belong to no locator, and no
detection resets them.
"""

from __future__ import annotations

import math
from collections import deque

from cf_tracker.numeric.arrays import Floats
from cf_tracker.tracking.classifier import Classifier, Match
from cf_tracker.tracking.motion import share
from cf_tracker.tracking.portrait import Portrait

_VIEW_INTERVAL = 0.25
_DELAY = 0.7
"""Seconds for which a view waits. A slip that is noticed by then has taught nothing."""
_USUAL_MEMORY = 4.0
"""Seconds."""


class Identity:
    def __init__(self, first: Portrait) -> None:
        self._classifiers = [*map(Classifier, first.views)]
        self._waiting: deque[tuple[float, list[Floats]]] = deque()
        self._last_view, self._learned = -math.inf, 0.0
        self.usual_contrast = 0.75
        """The target's own running mean, by colours."""

    def by_colours(self, seen: Portrait) -> Match:
        return self._classifiers[0].match(seen.colours)

    def by_form(self, seen: Portrait) -> Match:
        """Only with a network."""
        return self._classifiers[1].match(seen.views[1])

    def learn(self, seen: Portrait, match: Match, time: float) -> bool:
        """Take an uncovered view of the target. Says whether one was due."""
        rate = share(min(time - self._learned, 0.3), min(time + 0.3, _USUAL_MEMORY))
        self._learned = time
        self.usual_contrast += rate * (match.contrast - self.usual_contrast)
        if time - self._last_view < _VIEW_INTERVAL:
            return False
        self._last_view = time
        self._waiting.append((time, seen.views))
        # At first there is little to protect, and much to learn.
        while self._waiting and time - self._waiting[0][0] >= min(_DELAY, time / 3):
            for classifier, view in zip(self._classifiers, self._waiting.popleft()[1], strict=True):
                classifier.learn_own(view)
        return True

    def withdraw(self) -> None:
        """Drop the views that still wait: the box may have slipped since they were taken."""
        self._waiting.clear()

    def learn_other(self, seen: Portrait, owner: int = 0) -> None:
        """Take a view of the scenery, or of the rival numbered `owner`."""
        for classifier, view in zip(self._classifiers, seen.views, strict=True):
            classifier.learn_other(view, owner)

    def forget_other(self, owner: int) -> None:
        """That rival was the target after all."""
        for classifier in self._classifiers:
            classifier.forget_other(owner)
