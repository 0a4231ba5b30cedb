"""How often a target is back within a second of an occlusion, when a detector offers its box.

    scripts/env python benchmarks/recovery.py CLIPS [--models FOLDER]

In every frame the detector gives the true box, unless the target is hidden, among boxes of the same
size on other parts of the picture.
"""

import math
import multiprocessing
import random

from fit_confidence import clips_in, option_parser

from cf_tracker import Box
from cf_tracker.evaluation.entrant import START_OFFSETS, Entrant
from cf_tracker.evaluation.metrics import score
from cf_tracker.evaluation.runner import ClipRun, Trace
from cf_tracker.evaluation.scenarios import stage

DECOYS = 5
SCENARIOS = ("occlusion-1s", "occlusion-3s")


def detections(clip, truth, width, height):
    """The boxes of each frame. The decoys keep their places, and give way to the target."""
    chance, last = random.Random(clip.name), None
    places = [(chance.uniform(0, width), chance.uniform(0, height)) for _ in range(DECOYS)]
    for row in truth.tolist():
        shown = [] if math.isnan(row[0]) else [Box(*row)]
        last = shown[0] if shown else last
        decoys = (Box.from_centre(*place, last.w, last.h) for place in places)
        boxes = shown + [box for box in decoys if not (shown and box.overlap(last))]
        yield chance.sample(boxes, len(boxes))


def run(clip, scenario, entrants):
    fps, truth = clip.open().fps, scenario.truth[: scenario.event.end]
    frames = [scenario.apply(*each) for each in zip(range(len(truth)), clip.frames(), strict=False)]
    offered = list(detections(clip, truth, *frames[0].shape[1::-1]))
    traces = {entrant.label: [] for entrant in entrants}
    for entrant in entrants:
        for offset in START_OFFSETS[: entrant.starts]:
            tracker, trace = entrant.create(), Trace.blank(len(truth))
            tracker.init(frames[0], (truth[0] + offset).tolist(), 0.0)
            for index in range(1, len(frames)):
                result = tracker.update(frames[index], index / fps, offered[index])
                trace.boxes[index], trace.reported[index] = result.box, result.state == "tracking"
            traces[entrant.label].append(trace)
    return ClipRun(clip, truth, traces, scenario.event, fps)


def staged_run(name, clip, entrants):
    scenario = stage(name, clip)
    return scenario and run(clip, scenario, entrants)


def main():
    options = option_parser(__doc__).parse_args()
    clips = clips_in(options.folders)
    names = ["strcf", "hybrid"] if options.models else ["strcf"]
    entrants = [Entrant(name, models=options.models) for name in names]
    with multiprocessing.get_context("spawn").Pool(options.jobs) as pool:
        for name in SCENARIOS:
            jobs = [(name, clip, entrants) for clip in clips]
            runs = [each for each in pool.starmap(staged_run, jobs, chunksize=1) if each]
            for group in sorted({each.clip.group for each in runs}):
                for tracker in names:
                    scores = score([each for each in runs if each.clip.group == group], tracker)
                    print(
                        f"{name}, {group}, {tracker}: {scores.recovered:.0%} back, "
                        f"{scores.absent_reported:.1%} of absent frames reported"
                    )


if __name__ == "__main__":
    main()
