"""A topic that a node reads, and what has come through it."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from typing import Any

from rclpy.node import Node

from cf_tracker_ros.support.subscription import MatchingSubscription

QUIET = 5.0
"""Seconds between repeats of a complaint, and for which one is remembered."""

POSES = {"depth": 200, "polled": True, "reliability": "best_effort"}
"""The options of a topic of poses, of which hundreds may come in a second.

Best-effort hears every publisher. With a reliable one, a single lost pose holds up the next ones.
"""


class Input:
    """One topic. A message that its handler refuses is counted and logged, and does no more."""

    def __init__(
        self, node: Node, kind: type, topic: str, handle: Callable[[Any], object], **options: Any
    ) -> None:
        self.type_name = f"{kind.__module__.partition('.')[0]}/msg/{kind.__name__}"
        self.used = self.refused = 0
        self._logger, self._handle = node.get_logger(), handle
        self._used_at = time.monotonic()
        self._refusal, self._refused_at, self._logged_at = "", -math.inf, -math.inf
        self.subscription = MatchingSubscription(node, kind, topic, self._receive, **options)
        self.topic = self.subscription.topic

    @property
    def silence(self) -> float:
        """Seconds since the last usable message, or since subscribing."""
        return time.monotonic() - self._used_at

    @property
    def refusal(self) -> str:
        """Why a recent message was not used."""
        return self._refusal if time.monotonic() - self._refused_at < QUIET else ""

    def _receive(self, message: Any) -> None:
        try:
            self._handle(message)
        except ValueError as error:
            self.refused += 1
            self._refusal, self._refused_at = str(error), time.monotonic()
            if self._refused_at - self._logged_at >= QUIET:
                self._logged_at = self._refused_at
                count = f"{self.refused} so far"
                self._logger.error(f"skipped a message on {self.topic} ({count}): {error}")
        else:
            self.used += 1
            self._used_at = time.monotonic()
