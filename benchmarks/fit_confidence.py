"""Fits the confidence models to half of some clips and rewrites `cf_tracker/recovery/weights.py`.

    scripts/env python benchmarks/fit_confidence.py CLIPS

The examples are the boxes that the trackers rate under their present weights: on the clips as they
are, with the target hidden for a while, and with the picture standing still.
"""

import argparse
import itertools
import json
import math
import multiprocessing
import random
from collections import defaultdict
from pathlib import Path

import numpy as np
from clip_halves import halves

from cf_tracker import Box, create_tracker
from cf_tracker.evaluation.datasets import find_clips
from cf_tracker.evaluation.scenarios import LEAD_IN, stage
from cf_tracker.recovery import confidence, weights
from cf_tracker.recovery.judge import Judge

FRAMES = 560
EVENTS = ("occlusion-1s", "occlusion-3s", "cut") * 3
RIGHT, WRONG = 0.3, 0.12
"""Overlaps. A box between the two is neither, and teaches nothing."""
WRONG_FRAMES, MISSED_SECONDS = 25, 3
"""After this much failure a run starts again, so that one failure does not drown the rest."""
RIDGE = 20.0


class Recorder:
    """Listens to the models, and can overrule them to keep a hidden target's memory clean."""

    def __init__(self):
        self.examples = defaultdict(list)
        self.truth = self.box = None
        self.was_right = True
        self.overruled = {}
        self._weighed, self._evidence = confidence.weighed, Judge._evidence

    def __enter__(self):
        def evidence(judge, sighting, view):
            self.box = sighting.box
            return self._evidence(judge, sighting, view)

        confidence.weighed, Judge._evidence = self._note, evidence
        return self

    def __exit__(self, *_):
        confidence.weighed, Judge._evidence = self._weighed, self._evidence

    def _note(self, model, *terms):
        hidden = math.isnan(self.truth.x)
        overlap = 0 if hidden else self.box.overlap(self.truth)
        wrong = hidden or (overlap < WRONG and self.truth.sides_to(self.box) > 0.5)
        relevant = {"unbroken": self.was_right, "undrifted": not self.overruled}.get(model, True)
        if relevant and (wrong or overlap > RIGHT):
            self.examples[model].append((not wrong, *terms))
        return min(self._weighed(model, *terms), self.overruled.get(model, math.inf))

    def run(self, name, frames, truth, fps, event=None):
        """`frames` are (index, image) pairs."""
        tracker, running = create_tracker(name), False
        for index, frame in frames:
            self.truth = Box(*truth[index].tolist())
            visible = not math.isnan(self.truth.x)
            staged = event is not None and index >= event.start
            if staged and not self.overruled and not (running and self.was_right):
                break
            self.overruled = {"unbroken": -10, "recognised": -2.5} if staged else {}
            if not running:
                if (
                    visible
                    and min(self.truth[2:]) > 5
                    and self.truth.share_within(*frame.shape[1::-1]) > 0.8
                ):
                    tracker.init(frame, self.truth, index / fps)
                    running, wrong, missed, self.was_right = True, 0, 0, True
                continue
            result = tracker.update(frame, index / fps)
            on_target = visible and result.box.overlap(self.truth) > RIGHT
            reported = result.state == "tracking"
            self.was_right = on_target and reported
            wrong = 0 if on_target else wrong + reported
            missed = 0 if self.was_right else missed + visible
            running = staged or (wrong < WRONG_FRAMES and missed < MISSED_SECONDS * fps)
        self.overruled = {}


def examples_of(clip, library):
    frames, fps = list(itertools.islice(clip.frames(), FRAMES)), clip.open().fps
    truth, chance = clip.truth(), random.Random(clip.name)
    with Recorder() as recorder:
        recorder.run("strcf", enumerate(frames), truth, fps)
        recorder.run("dsst", list(enumerate(frames))[len(frames) // 2 :], truth, fps)
        # A target that stops, in front of a camera that stops, is still the target.
        for name in ("strcf", "dsst"):
            pause = chance.randrange(len(frames))
            order = [*range(max(pause - round(fps), 0), pause), *[pause] * round(fps)]
            recorder.run(name, enumerate(frames[i] for i in order), truth[order], fps)
        for kind in EVENTS:
            lead_in = chance.uniform(LEAD_IN, max(len(frames) / fps - 4.5, LEAD_IN))
            scenario = stage(kind, clip, library, lead_in)
            if scenario is None or scenario.event.end > len(frames):
                continue
            event = scenario.event
            middle = range(event.start + round(0.7 * fps), event.stop - round(0.5 * fps))
            shown = range(max(event.start - round(LEAD_IN * fps), 0), event.end)
            altered = (
                (i, scenario.apply(i, frames[i])) for i in shown if i not in middle or i % 3 == 0
            )
            recorder.run(
                chance.choice(["strcf", "strcf", "dsst"]), altered, scenario.truth, fps, event
            )
    return dict(recorder.examples)


def logistic_regression(examples):
    """The bias and the weights, by Newton's method, with a ridge on the standardised weights."""
    right, terms = examples[:, 0], examples[:, 1:]
    mean, spread = terms.mean(axis=0), terms.std(axis=0)
    inputs = np.c_[np.ones(len(terms)), (terms - mean) / spread]
    ridge, fitted = np.diag([0] + [RIDGE] * len(mean)), np.zeros(len(mean) + 1)
    for _ in range(25):
        chance = 1 / (1 + np.exp(-inputs @ fitted))
        curvature = inputs.T * (chance * (1 - chance)) @ inputs + ridge
        fitted -= np.linalg.solve(curvature, inputs.T @ (chance - right) + ridge @ fitted)
    slopes = fitted[1:] / spread
    return [fitted[0] - slopes @ mean, *slopes]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("clips", type=Path)
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    clips = halves(find_clips(options.clips))[0]
    create_tracker()
    with multiprocessing.get_context("spawn").Pool(options.jobs) as pool:
        gathered = pool.starmap(examples_of, [(clip, clips) for clip in clips], chunksize=1)
    fitted = {}
    for model, names in weights.WEIGHTS.items():
        examples = np.array([row for each in gathered for row in each.get(model, [])], float)
        values = (round(float(value), 2) for value in logistic_regression(examples))
        fitted[model] = dict(zip(names, values, strict=True))
        print(f"{model}: {len(examples)} boxes, {examples[:, 0].mean():.0%} right", fitted[model])
    table = json.dumps(fitted, indent=4).replace("\n    }", ",\n    }").replace("}\n}", "},\n}")
    Path(weights.__file__).write_text(f'"""{weights.__doc__}"""\n\nWEIGHTS = {table}\n')


if __name__ == "__main__":
    main()
