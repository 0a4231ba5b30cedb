"""An outcome as plain data, for JSON, the table and the report."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from typing import Any

from cf_tracker.evaluation.entrant import Entrant
from cf_tracker.evaluation.experiment import Outcome
from cf_tracker.evaluation.metrics import score
from cf_tracker.evaluation.runner import ClipRun
from cf_tracker.evaluation.store import environment

_CURVES = ("success_curve", "precision_curve")
_EVENT_SCORES = ("held_before", "recovered", "absent_reported")


def summarise(outcome: Outcome) -> dict[str, Any]:
    """The document that `docs/evaluation.md` describes under JSON."""
    return {
        "scenario": outcome.scenario,
        "detections": dataclasses.asdict(outcome.delivery) if outcome.delivery else None,
        "environment": environment(),
        "trackers": {
            entrant.label: {
                "name": entrant.name,
                "preset": entrant.preset,
                "settings": entrant.settings,
                "starts": entrant.starts,
                "detections": outcome.delivery is not None and entrant.takes_detections,
            }
            for entrant in outcome.entrants
        },
        "groups": {name: _group(runs, outcome.entrants) for name, runs in outcome.groups().items()},
        "failed": {str(clip): reason for clip, reason in outcome.failed.items()},
        "too_short": [str(clip) for clip in outcome.too_short],
    }


def _group(runs: Sequence[ClipRun], entrants: Sequence[Entrant]) -> dict[str, Any]:
    group = _section(runs, entrants, curves=True)
    times = {label: scores["mean_ms"] for label, scores in group["scores"].items()}
    for label, scores in group["scores"].items():
        scores["speed_ratios"] = {
            peer.label: times[peer.label] / times[label] if times[label] else None
            for peer in entrants
            if peer.is_peer
        }
    attributes = sorted({attribute for run in runs for attribute in run.clip.attributes})
    group["by_attribute"] = {
        attribute: _section(
            [run for run in runs if attribute in run.clip.attributes], entrants, True
        )
        for attribute in attributes
    }
    sequences: dict[str, list[ClipRun]] = {}
    for run in runs:
        if run.clip.person:
            sequences.setdefault(run.clip.person.sequence, []).append(run)
    group["by_sequence"] = {
        name: _section(targets, entrants, curves=False) for name, targets in sequences.items()
    }
    group["by_clip"] = {run.clip.name: _clip(run, entrants) for run in runs}
    return group


def _clip(run: ClipRun, entrants: Sequence[Entrant]) -> dict[str, Any]:
    section = _section([run], entrants, curves=False)
    if person := run.clip.person:
        # Frames count from 1 here, as in gt.txt.
        first, last = person.frames.start + 1, person.frames.start + len(run.truth)
        section |= {"sequence": person.sequence, "id": person.id}
        section |= {"first_frame": first, "last_frame": last}
    return section


def _section(runs: Sequence[ClipRun], entrants: Sequence[Entrant], curves: bool) -> dict[str, Any]:
    left_out = (() if curves else _CURVES) + (() if runs[0].event else _EVENT_SCORES)
    return {
        "clips": len(runs),
        "frames": sum(len(run.truth) for run in runs),
        "scores": {
            entrant.label: {
                name: value
                for name, value in dataclasses.asdict(score(runs, entrant.label)).items()
                if name not in left_out
            }
            for entrant in entrants
        },
    }
