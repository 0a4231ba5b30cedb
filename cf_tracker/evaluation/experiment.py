"""Running trackers through many clips."""

from __future__ import annotations

import functools
import math
import multiprocessing
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, field
from pathlib import Path

from cf_tracker.evaluation.clip import Clip
from cf_tracker.evaluation.detector import Delivery, Detector
from cf_tracker.evaluation.entrant import Entrant
from cf_tracker.evaluation.runner import ClipRun, run_clip, run_crowd
from cf_tracker.evaluation.scenarios import duration, stage
from cf_tracker.evaluation.store import Store

MAX_TOGETHER = 64
"""Targets of a crowd that share one decoding. It bounds the trackers that are in memory."""

_Attempt = ClipRun | str | None
"""The run, or why it failed, or None if the clip is too short for the scenario."""
_Work = Callable[[Sequence[Clip]], Iterator[tuple[Clip, _Attempt]]]


@dataclass
class Outcome:
    """A clip is scored for every entrant or for none, so that their scores can be compared."""

    entrants: Sequence[Entrant]
    scenario: str | None = None
    runs: list[ClipRun] = field(default_factory=list)
    failed: dict[Clip, str] = field(default_factory=dict)
    too_short: list[Clip] = field(default_factory=list)
    resumed: int = 0
    """How many of `runs` an earlier command made."""
    delivery: Delivery | None = None
    """None if the trackers had no detections."""

    def groups(self) -> dict[str, list[ClipRun]]:
        groups: dict[str, list[ClipRun]] = {}
        for run in self.runs:
            groups.setdefault(run.clip.group, []).append(run)
        return groups


def evaluate(
    clips: Sequence[Clip],
    entrants: Sequence[Entrant],
    scenario: str | None = None,
    *,
    delivery: Delivery | None = None,
    library: Sequence[Clip] | None = None,
    jobs: int = 1,
    resume: Path | None = None,
    on_clip: Callable[[Clip], object] = lambda clip: None,
) -> Outcome:
    """Run `entrants` through `clips` in `jobs` processes, calling `on_clip` as each ends.

    A cut goes to a clip of `library`, by default `clips`. Finished clips are kept in the
    folder `resume`, and are not run again. With a `delivery`, the entrants that take detections
    get those of each clip.
    """
    if scenario is not None:
        duration(scenario)
    if delivery is not None:
        _check_detections(clips, entrants, scenario)
    labels = [entrant.label for entrant in entrants]
    for entrant in entrants:
        if labels.count(entrant.label) > 1:
            raise ValueError(f"tracker {entrant.label} is given twice")
        # Finds a missing peer at once, and compiles the kernels before the workers need them.
        entrant.create(Detector(delivery) if delivery else None)
    others = (library or clips) if scenario == "cut" else ()
    store = Store(resume, entrants, scenario, others, delivery) if resume else None
    outcome = Outcome(entrants, scenario, delivery=delivery)
    attempts: dict[Clip, _Attempt] = {}
    for clip in clips:
        if store and (kept := store.load(clip)):
            attempts[clip] = kept
            outcome.resumed += 1
            on_clip(clip)
    work = functools.partial(
        _attempts, entrants=entrants, scenario=scenario, library=others, delivery=delivery
    )
    remaining = [clip for clip in clips if clip not in attempts]
    batches = [[clip] for clip in remaining] if scenario else _batches(remaining, jobs)
    for clip, attempt in _spread(work, batches, jobs):
        attempts[clip] = attempt
        if store and isinstance(attempt, ClipRun):
            store.save(attempt)
        on_clip(clip)
    for clip in clips:
        attempt = attempts[clip]
        if attempt is None:
            outcome.too_short.append(clip)
        elif isinstance(attempt, str):
            outcome.failed[clip] = attempt
        else:
            outcome.runs.append(attempt)
    return outcome


def _check_detections(
    clips: Sequence[Clip], entrants: Sequence[Entrant], scenario: str | None
) -> None:
    if scenario is not None:
        raise ValueError("a scenario cannot have detections: they would show the hidden target")
    if not any(entrant.takes_detections for entrant in entrants):
        raise ValueError("none of these trackers takes detections")
    for clip in clips:
        if clip.detection_file is None and not clip.fault:
            raise ValueError(
                f"{clip} has no detections: they are det/det.txt in a MOTChallenge folder"
            )


def _batches(clips: Sequence[Clip], jobs: int) -> list[list[Clip]]:
    """Clips that run together: each job's share of a crowd's targets, or any other clip alone."""
    sources: dict[Path | Clip, list[Clip]] = {}
    for clip in clips:
        sources.setdefault(clip.box_file if clip.person else clip, []).append(clip)
    batches = []
    for together in sources.values():
        count = min(max(jobs, math.ceil(len(together) / MAX_TOGETHER)), len(together))
        batches += [together[first::count] for first in range(count)]
    return batches


def _attempts(
    batch: Sequence[Clip],
    entrants: Sequence[Entrant],
    scenario: str | None,
    library: Sequence[Clip],
    delivery: Delivery | None,
) -> Iterator[tuple[Clip, _Attempt]]:
    first, unfinished = batch[0], list(batch)
    try:
        if scenario is not None:
            staged = stage(scenario, first, library)
            yield first, run_clip(first, entrants, staged) if staged else None
        elif first.person is None:
            yield first, run_clip(first, entrants, delivery=delivery)
        else:
            for clip, attempt in run_crowd(batch, entrants, delivery):
                unfinished.remove(clip)
                yield clip, attempt
    except (OSError, ValueError) as error:
        yield from ((clip, str(error)) for clip in unfinished)


def _listed(work: _Work, batch: Sequence[Clip]) -> list[tuple[Clip, _Attempt]]:
    return list(work(batch))


def _spread(
    work: _Work, batches: Sequence[Sequence[Clip]], jobs: int
) -> Iterator[tuple[Clip, _Attempt]]:
    if min(jobs, len(batches)) <= 1:
        for batch in batches:
            yield from work(batch)
        return
    # A forked worker would inherit the locks of OpenCV's and FFmpeg's threads.
    context = multiprocessing.get_context("spawn")
    earlier = set(multiprocessing.active_children())
    with ProcessPoolExecutor(
        min(jobs, len(batches)), context, signal.signal, (signal.SIGINT, signal.SIG_IGN)
    ) as pool:
        try:
            futures = {pool.submit(_listed, work, batch): batch for batch in batches}
            for future in as_completed(futures):
                try:
                    attempts = future.result()
                except BrokenProcessPool:
                    cause = "a worker process died; if memory is short, use fewer jobs"
                    attempts = [(clip, cause) for clip in futures[future]]
                yield from attempts
        except BaseException:
            for worker in set(multiprocessing.active_children()) - earlier:
                worker.terminate()
            raise
