"""How often boxes of each confidence are on the target, on clips that the fit did not see.

    scripts/env python benchmarks/calibration.py CLIPS [--models FOLDER]

The models are fitted to half of the clips, and the trackers then run on the other half. Their
scores there are printed too.
"""

import re

import numpy as np
from fit_confidence import FITTED, WITH_NETWORK, clips_in, fit, gather, option_parser

from cf_tracker.evaluation.entrant import Entrant
from cf_tracker.evaluation.metrics import RIGHT_OVERLAP, overlaps, score
from cf_tracker.evaluation.runner import run_clip
from cf_tracker.tracking.weights import WEIGHTS

EDGES = [0.1, 0.5, 0.8, 0.95, 0.99]


def halves(clips):
    """Clips of one family (car16_1, car16_2) often show the same target, so they stay together."""

    def family(clip):
        return clip.group, re.sub(r"(?<=[a-z])[\d_-].*", "", clip.name).lower()

    fitted = set(sorted(set(map(family, clips)))[::2])
    return [c for c in clips if family(c) in fitted], [c for c in clips if family(c) not in fitted]


def main():
    options = option_parser(__doc__).parse_args()
    seen, unseen = halves(clips_in(options.folders))
    names, fitted = ["strcf", "dsst"], fit(gather(seen, None, options.jobs), FITTED)
    if options.models:
        names.append("hybrid")
        fitted |= fit(gather(seen, options.models, options.jobs), WITH_NETWORK)
    WEIGHTS.update(fitted)
    entrants = [Entrant(name, starts=1, models=options.models) for name in names]
    runs = [run_clip(clip, entrants) for clip in unseen]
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
        for group in sorted({run.clip.group for run in runs}):
            scores = score([run for run in runs if run.clip.group == group], entrant.label)
            print(
                f"  {group}: AUC {scores.success_auc:.3f}, false lock {scores.false_lock:.1%}, "
                f"coverage {scores.coverage:.1%}"
            )


if __name__ == "__main__":
    main()
