"""How often boxes of each confidence are on the target, on clips that the fit did not see.

scripts/env python benchmarks/calibration.py CLIPS
"""

import argparse
from pathlib import Path

import numpy as np
from clip_halves import halves

from cf_tracker.evaluation.datasets import find_clips
from cf_tracker.evaluation.entrant import Entrant
from cf_tracker.evaluation.experiment import evaluate
from cf_tracker.evaluation.metrics import RIGHT_OVERLAP, overlaps

EDGES = [0.1, 0.5, 0.8, 0.95, 0.99]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("clips", type=Path)
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    entrants = [Entrant("strcf", starts=1), Entrant("dsst", starts=1)]
    runs = evaluate(halves(find_clips(options.clips))[1], entrants, jobs=options.jobs).runs
    print(f"{len(runs)} clips; mean confidence -> share on the target (frames)")
    for entrant in entrants:
        traces = [(run.traces[entrant.label][0], run.truth) for run in runs]
        confidence = np.concatenate([trace.confidence[1:] for trace, _ in traces])
        right = np.concatenate(
            [overlaps(t.boxes, truth)[1:] >= RIGHT_OVERLAP for t, truth in traces]
        )
        bins, cells, error = np.digitize(confidence, EDGES), [], 0.0
        for index in np.unique(bins):
            said, was = confidence[bins == index], right[bins == index]
            cells.append(f"{said.mean():.3f} -> {was.mean():.3f} ({len(was)})")
            error += abs(said.sum() - was.sum()) / len(right)
        print(entrant.label, *cells, f"expected calibration error {error:.3f}", sep=" | ")


if __name__ == "__main__":
    main()
