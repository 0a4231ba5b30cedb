"""Fits the confidence models to some clips and rewrites `cf_tracker/tracking/weights.py`.

    scripts/env python benchmarks/fit_confidence.py CLIPS [--models FOLDER]

With `--models` it fits the models that add the network's answer; they build on the others.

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

from cf_tracker import Box, create_tracker
from cf_tracker.evaluation.datasets import find_clips
from cf_tracker.evaluation.scenarios import LEAD_IN, stage
from cf_tracker.tracking import confidence, weights
from cf_tracker.tracking.judge import Judge

FRAMES = 560
EVENTS = ("occlusion-1s", "occlusion-3s", "cut") * 3
RIGHT, WRONG = 0.3, 0.12
"""Overlaps. A box between the two is neither, and teaches nothing."""
WRONG_FRAMES, MISSED_SECONDS = 25, 3
"""After this much failure a run starts again, so that one failure does not drown the rest."""
UNCONVINCED = 0.5
"""Log-odds at which a found box is followed, but neither reported nor remembered."""
RIDGE = 20.0
WITH_NETWORK = "_with_network"


class Recorder:
    """Listens to the models, and can overrule them to keep a hidden target's memory clean."""

    def __init__(self, models):
        self.settings = {"model_dir": str(models)} if models else {}
        self.examples = defaultdict(list)
        self.truth = self.box = None
        self.was_right = True
        self.overruled = {}
        self._weighed, self._evidence = confidence.weighed, Judge._evidence
        self._vindicated = Judge.vindicated

    def __enter__(self):
        def evidence(judge, sighting, view):
            self.box = sighting.box
            return self._evidence(judge, sighting, view)

        def vindicated(judge, verdict, *rest):
            self.box = verdict.sighting.box
            return self._vindicated(judge, verdict, *rest)

        confidence.weighed, Judge._evidence, Judge.vindicated = self._note, evidence, vindicated
        return self

    def __exit__(self, *_):
        confidence.weighed, Judge._evidence = self._weighed, self._evidence
        Judge.vindicated = self._vindicated

    def _note(self, model, *terms):
        log_odds, question = self._weighed(model, *terms), model.removesuffix(WITH_NETWORK)
        if self.settings and model + WITH_NETWORK in weights.WEIGHTS:  # only a first opinion
            return log_odds
        hidden = math.isnan(self.truth.x)
        overlap = 0 if hidden else self.box.overlap(self.truth)
        wrong = hidden or (overlap < WRONG and self.truth.sides_to(self.box) > 0.5)
        relevant = {"unbroken": self.was_right, "undrifted": not self.overruled}
        being_fitted = bool(self.settings) == (model != question)
        if being_fitted and relevant.get(question, True) and (wrong or overlap > RIGHT):
            self.examples[model].append((not wrong, *terms))
        return min(log_odds, self.overruled.get(question, math.inf))

    def run(self, name, frames, truth, fps, event=None):
        """`frames` are (index, image) pairs."""
        tracker, running = create_tracker(name, **self.settings), False
        for index, frame in frames:
            self.truth = Box(*truth[index].tolist())
            visible = not math.isnan(self.truth.x)
            staged = event is not None and index >= event.start
            if staged and not self.overruled and not (running and self.was_right):
                break
            self.overruled = {"vindicated": UNCONVINCED} if staged else {}
            if staged and index == event.start:
                self.overruled["unbroken"] = -10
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


def examples_of(clip, library, models):
    usual, other = ("hybrid", "hybrid") if models else ("strcf", "dsst")
    frames, fps = list(itertools.islice(clip.frames(), FRAMES)), clip.open().fps
    truth, chance = clip.truth(), random.Random(clip.name)
    with Recorder(models) as recorder:
        recorder.run(usual, enumerate(frames), truth, fps)
        recorder.run(other, list(enumerate(frames))[len(frames) // 2 :], truth, fps)
        # A target that stops, in front of a camera that stops, is still the target.
        for name in (usual, other):
            pause = chance.randrange(len(frames))
            order = [*range(max(pause - round(fps), 0), pause), *[pause] * round(fps)]
            recorder.run(name, enumerate(frames[i] for i in order), truth[order], fps)
        for kind in EVENTS:
            lead_in = chance.uniform(LEAD_IN, max(len(frames) / fps - 4.5, LEAD_IN))
            scenario = stage(kind, clip, library, lead_in)
            if scenario is None or scenario.event.end > len(frames):
                continue
            event = scenario.event
            step = 2 if fps > 20 else 1
            shown = range(max(event.start - round(LEAD_IN * fps), 0), event.end)
            altered = (
                (i, scenario.apply(i, frames[i]))
                for i in shown
                if i <= event.start or i % step == 0
            )
            recorder.run(chance.choice([usual, usual, other]), altered, scenario.truth, fps, event)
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


def fit(clips, models=None, jobs=2):
    """`WEIGHTS`, with the filters' models fitted anew or, given `models`, the network's."""
    create_tracker()
    with multiprocessing.get_context("spawn").Pool(jobs) as pool:
        gathered = pool.starmap(examples_of, [(clip, clips, models) for clip in clips], chunksize=1)
    fitted = dict(weights.WEIGHTS)
    for model in sorted(set().union(*gathered)):
        examples = np.array([row for each in gathered for row in each.get(model, [])], float)
        values = (round(float(value), 2) for value in logistic_regression(examples))
        fitted[model] = dict(zip(fitted[model], values, strict=True))
        print(f"{model}: {len(examples)} boxes, {examples[:, 0].mean():.0%} right", fitted[model])
    return fitted


def parse_options(description):
    parser = argparse.ArgumentParser(description=description.splitlines()[0])
    parser.add_argument("clips", type=Path)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--models", type=Path)
    return parser.parse_args()


def main():
    options = parse_options(__doc__)
    fitted = fit(find_clips(options.clips), options.models, options.jobs)
    table = json.dumps(fitted, indent=4).replace("\n    }", ",\n    }").replace("}\n}", "},\n}")
    Path(weights.__file__).write_text(f'"""{weights.__doc__}"""\n\nWEIGHTS = {table}\n')


if __name__ == "__main__":
    main()
