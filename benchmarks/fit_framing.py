"""Fits the model `loose`, which says whether a tighter box fits the object better.

    scripts/env python benchmarks/fit_framing.py FOLDER...

Tracks start at several frames of each clip, on boxes that are tight, about twice too large, and
around a click. It rewrites `cf_tracker/tracking/weights.py`.
"""

import itertools
import math
import multiprocessing
import random

import numpy as np
from fit_confidence import clips_in, fit, names, option_parser, write

from cf_tracker import Box, create_tracker
from cf_tracker.tracking.weights import WEIGHTS

FRAMES, STARTS, SECONDS = 420, 4, 1.4
CLICK = 64
BETTER = 0.05
"""The least change in overlap that teaches anything."""


def first_boxes(true, chance):
    def near(share):
        return true.moved(*(chance.uniform(-share, share) * side for side in true[2:]))

    yield true
    yield near(0.08).scaled(chance.uniform(0.88, 1.12), chance.uniform(0.88, 1.12))
    yield near(0.2).scaled(*[chance.uniform(1.6, 2.4)] * 2)
    if true.area < 0.45 * CLICK**2:
        yield Box.from_centre(*near(0.25).centre, CLICK, CLICK)


def examples_of(clip):
    WEIGHTS["loose"]["bias"] = -100.0  # so that each run goes on with its first box
    fps, truth, chance = clip.open().fps, clip.truth().tolist(), random.Random(clip.name)
    length = round(SECONDS * fps)
    frames = list(itertools.islice(clip.frames(), length if clip.person else FRAMES))
    starts = {0, *(chance.randrange(max(len(frames) - length, 1)) for _ in range(STARTS - 1))}
    tracker, rows = create_tracker(), []
    for start in sorted(starts):
        true = Box(*truth[start])
        if math.isnan(true.x) or min(true[2:]) < 6:
            continue
        if true.share_within(*frames[0].shape[1::-1]) < 0.8:
            continue
        for box in first_boxes(true, chance):
            tracker.init(frames[start], box, start / fps)
            for index in range(start + 1, min(start + length, len(frames))):
                result, now = tracker.update(frames[index], index / fps), Box(*truth[index])
                for rating in result.decision.ratings:
                    gain = rating.box.overlap(now) - result.box.overlap(now)
                    if rating.model == "loose" and abs(gain) > BETTER:
                        rows += [(gain > 0, *(rating.evidence[name] for name in names("loose")))]
    return {"loose": np.array(rows)} if rows else {}


def main():
    options = option_parser(__doc__).parse_args()
    create_tracker()
    with multiprocessing.get_context("spawn").Pool(options.jobs) as pool:
        write(fit(pool.map(examples_of, clips_in(options.folders), chunksize=1), ["loose"]))


if __name__ == "__main__":
    main()
