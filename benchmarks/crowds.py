"""Each crowd's scores, with the fitted weights fitted on everything but that crowd.

    scripts/env python benchmarks/crowds.py CROWDS [FOLDER...] [--models FOLDER]

The other folders only add examples to the fit. With `--models`, `hybrid` is scored too.
"""

import itertools
import multiprocessing

from fit_confidence import DELIVERIES, FITTED, clips_in, fit, gather, option_parser

from cf_tracker.evaluation.entrant import Entrant
from cf_tracker.evaluation.metrics import score
from cf_tracker.evaluation.runner import run_clip
from cf_tracker.tracking.weights import WEIGHTS


def run_with(weights, clip, entrants, delivery):
    WEIGHTS.update(weights)
    return run_clip(clip, entrants, delivery=delivery)


def cell(runs, label):
    scores = score(runs, label)
    shares = scores.false_lock, scores.coverage, scores.takeovers
    return " / ".join(f"{100 * share:.1f}" for share in shares)


def main():
    parser = option_parser(__doc__)
    parser.add_argument("--starts", type=int, default=3)
    options = parser.parse_args()
    targets, clips = clips_in(options.folders[:1]), clips_in(options.folders)
    sequences = sorted({clip.person.sequence for clip in targets})
    gathered = gather(clips, None, options.jobs)
    weights = {}
    for sequence in sequences:
        others = [not clip.person or clip.person.sequence != sequence for clip in clips]
        weights[sequence] = fit(list(itertools.compress(gathered, others)), FITTED)
    names = ["strcf", "hybrid"] if options.models else ["strcf"]
    entrants = [Entrant(name, starts=options.starts, models=options.models) for name in names]
    print("false lock / coverage / takeovers, %: all", *sequences, sep=" | ")
    with multiprocessing.get_context("spawn").Pool(options.jobs) as pool:
        for delivery in DELIVERIES:
            jobs = [(weights[clip.person.sequence], clip, entrants, delivery) for clip in targets]
            runs = pool.starmap(run_with, jobs, chunksize=1)
            parts = [
                [run for run in runs if run.clip.person.sequence == each] for each in sequences
            ]
            for name in names:
                cells = (cell(each, name) for each in (runs, *parts))
                print(f"{name}, {delivery or 'no detections'}", *cells, sep=" | ", flush=True)


if __name__ == "__main__":
    main()
