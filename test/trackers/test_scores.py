"""Scores on real clips may not fall below `floors.csv`."""

import csv
from pathlib import Path

import pytest

from cf_tracker.evaluation.datasets import find_clips, select_clips
from cf_tracker.evaluation.entrant import Entrant
from cf_tracker.evaluation.experiment import evaluate
from cf_tracker.evaluation.metrics import score
from test.trackers.stage import MODELS, SEQUENCES, needs_clips

FLOORS = list(csv.DictReader(Path(__file__).with_name("floors.csv").read_text().splitlines()))


@needs_clips
@pytest.mark.parametrize("row", FLOORS, ids=lambda row: f"{row['tracker']}:{row['preset']}")
def test_scores_hold(row):
    entrant = Entrant(row["tracker"], row["preset"], starts=int(row["starts"]), models=MODELS)
    outcome = evaluate(select_clips(find_clips(SEQUENCES), row["clips"].split()), [entrant])
    assert len(outcome.runs) == len(row["clips"].split())
    scores = score(outcome.runs, entrant.label)
    assert scores.success_auc >= float(row["min_auc"])
    assert scores.false_lock <= float(row["max_false_lock"])
    assert scores.coverage >= float(row["min_coverage"])
