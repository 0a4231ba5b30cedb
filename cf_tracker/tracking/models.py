"""Logistic models: named evidence in, log-odds out. `weights.py` has the weight of each name."""

from __future__ import annotations

import math

from cf_tracker.box import Box
from cf_tracker.decision import Rating
from cf_tracker.tracking.weights import WEIGHTS


def chance(log_odds: float) -> float:
    return 1 / (1 + math.exp(-max(log_odds, -50.0)))


def log_odds_of(probability: float) -> float:
    return math.log(probability / (1 - probability))


def clipped(value: float, low: float, high: float) -> float:
    return low if value < low else min(value, high)


class Ledger:
    """Weighs evidence, and keeps each answer for the frame's decision record."""

    def __init__(self) -> None:
        self._ratings: list[Rating] = []

    def weigh(self, model: str, box: Box, age: float = 0.0, /, **evidence: float) -> float:
        """`age` is that of the box's frame, in seconds."""
        weights = WEIGHTS[model]
        if len(evidence) != len(weights) - 1:
            raise KeyError(f"{model} has weights for {list(weights)}, not {list(evidence)}")
        log_odds = weights["bias"]
        for name, value in evidence.items():
            log_odds += weights[name] * value
        self._ratings.append(Rating(model, box, evidence, log_odds, age))
        return log_odds

    def take(self) -> list[Rating]:
        ratings, self._ratings = self._ratings, []
        return ratings
