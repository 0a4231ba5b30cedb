"""One-pass scores."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cf_tracker.box import Box
from cf_tracker.evaluation.runner import ClipRun, Trace
from cf_tracker.recordings.box_file import Boxes

OVERLAP_THRESHOLDS = np.linspace(0, 1, 21)
DISTANCE_THRESHOLDS = np.arange(51.0)
PRECISION_DISTANCE = 20
RIGHT_OVERLAP = 0.2
"""A reported box with less overlap is on something else."""
TAKEOVER_SECONDS = 1.0
"""Of wrong frames in one clip, in total, that make a takeover."""
CLEAR_VISIBILITY = 0.5
"""A person of whom less can be seen need not be reported."""


@dataclass(frozen=True)
class Scores:
    """One tracker on some clips. Shares are means over the starts; None is a share of nothing."""

    success_auc: float
    precision: float
    false_lock: float | None
    coverage: float | None
    takeovers: float | None
    """Clips that were wrong for `TAKEOVER_SECONDS` or more."""
    success_auc_by_start: list[float]
    success_curve: list[float]
    precision_curve: list[float]
    mean_ms: float | None
    p99_ms: float | None
    held_before: float | None
    """Events with a right report in the frame before them."""
    recovered: float | None
    """Events with a right report within the time to recover."""
    absent_reported: float | None
    """Frames of the events that were reported all the same."""


def overlaps(boxes: Boxes, truth: Boxes) -> NDArray[np.float64]:
    """Intersection over union for each frame; zero where either box is missing."""
    pairs = zip(boxes.tolist(), truth.tolist(), strict=True)
    values = np.array([Box(*box).overlap(Box(*true)) for box, true in pairs])
    return np.where(np.isfinite(boxes + truth).all(axis=1), np.minimum(values, 1.0), 0.0)


def centre_errors(boxes: Boxes, truth: Boxes) -> NDArray[np.float64]:
    """Pixels between the centres for each frame; NaN where either box is missing."""
    difference = boxes - truth
    return np.asarray(np.linalg.norm(difference[:, :2] + difference[:, 2:] / 2, axis=1))


def score(runs: Sequence[ClipRun], label: str) -> Scores:
    """Curves weigh each clip equally; false lock, coverage and times weigh each frame equally."""
    tallies = [[_tally(run, trace) for trace in run.traces[label]] for run in runs]

    def gathered(name: str) -> NDArray[np.float64]:
        """(clips, starts, ...)"""
        return np.array([[tally.get(name, 0) for tally in clip] for clip in tallies], float)

    def share(part: str, whole: str) -> float | None:
        parts, wholes = gathered(part).sum(axis=0), gathered(whole).sum(axis=0)
        return float(np.mean(parts[wholes > 0] / wholes[wholes > 0])) if wholes.any() else None

    success, precision = gathered("success"), gathered("precision").mean(axis=(0, 1))
    times = 1000 * np.concatenate(
        [trace.seconds[1:] for run in runs for trace in run.traces[label]]
    )
    return Scores(
        success_auc=float(success.mean()),
        precision=float(precision[PRECISION_DISTANCE]),
        false_lock=share("wrong", "reported"),
        coverage=share("covered", "clear"),
        takeovers=share("taken_over", "clips"),
        success_auc_by_start=success.mean(axis=(0, 2)).tolist(),
        success_curve=success.mean(axis=(0, 1)).tolist(),
        precision_curve=precision.tolist(),
        mean_ms=float(times.mean()) if len(times) else None,
        p99_ms=float(np.percentile(times, 99)) if len(times) else None,
        held_before=share("held_before", "events"),
        recovered=share("recovered", "events"),
        absent_reported=share("absent_reported", "absent"),
    )


def _tally(run: ClipRun, trace: Trace) -> dict[str, Any]:
    visible = ~np.isnan(run.truth[:, 0])
    overlap = overlaps(trace.boxes, run.truth)
    right = trace.reported & (overlap >= RIGHT_OVERLAP)
    distance = centre_errors(trace.boxes, run.truth)
    reported, clear = trace.reported, visible
    if person := run.clip.person:
        # A crowd's shares leave out the first frame, in which the box is given.
        scored = np.arange(len(visible)) > 0
        reported = reported & scored
        clear = visible & scored & (person.visibility[: len(visible)] >= CLEAR_VISIBILITY)
    wrong = (reported & ~right).sum()
    tally = {
        "success": (overlap[visible, None] > OVERLAP_THRESHOLDS).mean(axis=0),
        "precision": (distance[visible, None] <= DISTANCE_THRESHOLDS).mean(axis=0),
        "clear": clear.sum(),
        "covered": (right & clear).sum(),
        "reported": reported.sum(),
        "wrong": wrong,
        "clips": 1,
        "taken_over": wrong / run.fps >= TAKEOVER_SECONDS - 1e-6,
    }
    if event := run.event:
        tally |= {
            "events": 1,
            "held_before": right[event.start - 1],
            "recovered": right[event.reappears : event.end].any(),
        }
        if event.hides:
            tally["absent"] = event.reappears - event.start
            tally["absent_reported"] = trace.reported[event.start : event.reappears].sum()
    return tally
