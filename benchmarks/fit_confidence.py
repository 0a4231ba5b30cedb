"""Fits the models to decision records, and rewrites `cf_tracker/tracking/weights.py`.

    scripts/env python benchmarks/fit_confidence.py FOLDER... [--only MODEL...] [--models FOLDER]

A folder holds clips or crowds. Without `--only`, it fits the models in `FITTED`. With `--models` it
runs `hybrid` and fits those that add the network's answer; they build on the others.

The examples are the boxes that the trackers rate under their present weights: on clips as they are,
with the target hidden for a while and with the picture standing still; and on crowds with prompt
detections, late ones and none.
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

from cf_tracker import Box, Phase, create_tracker
from cf_tracker.evaluation.datasets import find_clips
from cf_tracker.evaluation.detector import Delivery, Detector
from cf_tracker.evaluation.entrant import Entrant
from cf_tracker.evaluation.scenarios import LEAD_IN, stage
from cf_tracker.recordings.mot_file import read_detections
from cf_tracker.tracking import weights

FITTED = ("alike", "recognised", "vindicated")
"""The models that learn from crowds. `unbroken` and `undrifted` are fitted to clips alone."""
WITH_NETWORK = ("familiar", *(name for name in weights.WEIGHTS if name.endswith("_with_network")))
FRAMES = 560
EVENTS = ("occlusion-1s", "occlusion-3s", "cut") * 2
DELIVERIES = (None, Delivery(), Delivery(5, 0.2))
WRONG, RIGHT, FRAMED = 0.12, 0.3, 0.5
"""Overlaps. A box between the first two teaches nothing; `alike` learns from the third on."""
WRONG_SECONDS, MISSED_SECONDS = 1.5, 3
"""After this much failure a run starts again, so that one failure does not drown the rest."""
RIDGE = 20.0


def label(rating, truth):
    """Whether a rated box is on the target, or None if that is unclear."""
    if math.isnan(truth.x):
        return False
    overlap = rating.box.overlap(truth)
    if overlap < WRONG and truth.sides_to(rating.box) > 0.4:
        return False
    return True if overlap > (FRAMED if rating.model in ("alike", "familiar") else RIGHT) else None


def record(examples, tracker, frames, truth, fps, event=None, restart=True):
    """Run through (index, image) pairs, and add each rating to its model's examples."""
    running = was_right = False
    for index, frame in frames:
        true_box = Box(*truth[index].tolist())
        visible, staged = not math.isnan(true_box.x), event is not None and index >= event.start
        if staged and index == event.start and not (running and was_right):
            return
        if not running:
            if (
                visible
                and min(true_box[2:]) > 5
                and true_box.share_within(*frame.shape[1::-1]) > 0.8
            ):
                tracker.init(frame, true_box, index / fps)
                running, wrong, missed, was_right = True, 0, 0, True
            continue
        result = tracker.update(frame, index / fps)
        ratings = result.decision.ratings if result.decision else ()
        unproven = staged and result.decision.phase is Phase.ON_TRIAL
        for rating in ratings:
            right = label(rating, Box(*truth[index - round(rating.age * fps)].tolist()))
            skipped = {
                "unbroken": not was_right,
                "undrifted": unproven,
                "alike": unproven,
                "familiar": unproven,
            }
            if right is not None and not skipped.get(rating.model.removesuffix("_with_network")):
                examples[rating.model].append((right, rating.evidence))
        on_target = visible and result.box.overlap(true_box) > RIGHT
        reported = result.state == "tracking"
        was_right = on_target and reported
        wrong = 0 if on_target else wrong + reported
        missed = 0 if was_right else missed + visible
        running = staged or (wrong < WRONG_SECONDS * fps and missed < MISSED_SECONDS * fps)
        if not (running or restart):
            return


def crowd_examples(examples, clip, entrant):
    frames, fps, truth = list(clip.frames()), clip.open().fps, clip.truth()
    for delivery in DELIVERIES if clip.detection_file and clip.detection_file.is_file() else [None]:
        detector = None
        if delivery:
            by_frame = read_detections(clip.detection_file).by_frame
            detector = Detector(delivery, by_frame, clip.first_frame, fps)
        tracker = entrant.create(detector)
        record(examples, tracker, enumerate(frames), truth, fps, restart=detector is None)


def clip_examples(examples, clip, library, entrants):
    frames, fps = list(itertools.islice(clip.frames(), FRAMES)), clip.open().fps
    truth, chance = clip.truth(), random.Random(clip.name)
    usual, other = entrants
    record(examples, usual.create(), enumerate(frames), truth, fps)
    record(examples, other.create(), list(enumerate(frames))[len(frames) // 2 :], truth, fps)
    # A target that stops, in front of a camera that stops, is still the target.
    for entrant in entrants:
        pause = chance.randrange(len(frames))
        order = [*range(max(pause - round(fps), 0), pause), *[pause] * round(fps)]
        record(examples, entrant.create(), enumerate(frames[i] for i in order), truth[order], fps)
    for kind in EVENTS:
        lead_in = chance.uniform(LEAD_IN, max(len(frames) / fps - 4.5, LEAD_IN))
        scenario = stage(kind, clip, library, lead_in)
        if scenario is None or scenario.event.end > len(frames):
            continue
        event, step = scenario.event, 2 if fps > 20 else 1
        shown = range(max(event.start - round(LEAD_IN * fps), 0), event.end)
        altered = (
            (i, scenario.apply(i, frames[i])) for i in shown if i <= event.start or i % step == 0
        )
        # A found box stays on trial, so the memory stays clean however the weights decide.
        entrant = chance.choice([usual, usual, other])
        wary = Entrant(entrant.name, settings={"regain_above": 0.999}, models=entrant.models)
        record(examples, wary.create(), altered, scenario.truth, fps, event)


def examples_of(clip, library, models):
    """For each model, rows of the label and then the evidence in the order of its weights."""
    entrants = [
        Entrant(name, models=models) for name in (["hybrid"] * 2 if models else ["strcf", "dsst"])
    ]
    examples = defaultdict(list)
    if clip.person:
        crowd_examples(examples, clip, entrants[0])
    else:
        clip_examples(examples, clip, [each for each in library if not each.person], entrants)
    return {
        model: np.array([(right, *(each[name] for name in names(model))) for right, each in rows])
        for model, rows in examples.items()
    }


def names(model):
    return [name for name in weights.WEIGHTS[model] if name != "bias"]


def gather(clips, models=None, jobs=2):
    """Each clip's examples."""
    create_tracker()
    with multiprocessing.get_context("spawn").Pool(jobs) as pool:
        return pool.starmap(examples_of, [(clip, clips, models) for clip in clips], chunksize=1)


def logistic_regression(examples):
    """The bias and the weights, by Newton's method, with a ridge on the standardised weights."""
    right, terms = examples[:, 0], examples[:, 1:]
    mean, spread = terms.mean(axis=0), terms.std(axis=0) + 1e-9
    inputs = np.c_[np.ones(len(terms)), (terms - mean) / spread]
    ridge, fitted = np.diag([0] + [RIDGE] * len(mean)), np.zeros(len(mean) + 1)
    for _ in range(25):
        chance = 1 / (1 + np.exp(-inputs @ fitted))
        curvature = inputs.T * (chance * (1 - chance)) @ inputs + ridge
        fitted -= np.linalg.solve(curvature, inputs.T @ (chance - right) + ridge @ fitted)
    slopes = fitted[1:] / spread
    return [fitted[0] - slopes @ mean, *slopes]


def fit(gathered, wanted):
    """New weights for those of the `wanted` models that have examples."""
    fitted = {}
    for model in wanted:
        if parts := [each[model] for each in gathered if model in each]:
            examples = np.vstack(parts)
            values = (round(float(value), 2) for value in logistic_regression(examples))
            fitted[model] = dict(zip(["bias", *names(model)], values, strict=True))
            print(f"{model}: {len(examples)} boxes, {examples[:, 0].mean():.0%} right")
    return fitted


def write(fitted):
    table = json.dumps(weights.WEIGHTS | fitted, indent=4)
    table = table.replace("\n    }", ",\n    }").replace("}\n}", "},\n}")
    Path(weights.__file__).write_text(f'"""{weights.__doc__}"""\n\nWEIGHTS = {table}\n')


def option_parser(description):
    parser = argparse.ArgumentParser(description=description.splitlines()[0])
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--models", type=Path)
    return parser


def clips_in(folders):
    return [clip for folder in folders for clip in find_clips(folder)]


def main():
    parser = option_parser(__doc__)
    parser.add_argument(
        "--only",
        nargs="+",
        choices=[m for m in weights.WEIGHTS if "lead" not in m and m != "loose"],
    )
    options = parser.parse_args()
    gathered = gather(clips_in(options.folders), options.models, options.jobs)
    fitted = fit(gathered, options.only or (WITH_NETWORK if options.models else FITTED))
    write(fitted)


if __name__ == "__main__":
    main()
