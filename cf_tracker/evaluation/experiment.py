"""Running trackers through many clips."""

from __future__ import annotations

import functools
import multiprocessing
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, field
from pathlib import Path

from cf_tracker.evaluation.clip import Clip
from cf_tracker.evaluation.entrant import Entrant
from cf_tracker.evaluation.runner import ClipRun, run_clip
from cf_tracker.evaluation.scenarios import duration, stage
from cf_tracker.evaluation.store import Store

_Attempt = ClipRun | str | None
"""The run, or why it failed, or None if the clip is too short for the scenario."""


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
    library: Sequence[Clip] | None = None,
    jobs: int = 1,
    resume: Path | None = None,
    on_clip: Callable[[Clip], object] = lambda clip: None,
) -> Outcome:
    """Run `entrants` through `clips` in `jobs` processes, calling `on_clip` as each ends.

    A cut goes to a clip of `library`, by default `clips`. Finished clips are kept in the
    folder `resume`, and are not run again.
    """
    if scenario is not None:
        duration(scenario)
    labels = [entrant.label for entrant in entrants]
    for entrant in entrants:
        if labels.count(entrant.label) > 1:
            raise ValueError(f"tracker {entrant.label} is given twice")
        # Finds a missing peer at once, and compiles the kernels before the workers need them.
        entrant.create()
    others = (library or clips) if scenario == "cut" else ()
    store = Store(resume, entrants, scenario, others) if resume else None
    outcome = Outcome(entrants, scenario)
    attempts: dict[Clip, _Attempt] = {}
    for clip in clips:
        if store and (kept := store.load(clip)):
            attempts[clip] = kept
            outcome.resumed += 1
            on_clip(clip)
    work = functools.partial(_attempt, entrants=entrants, scenario=scenario, library=others)
    for clip, attempt in _spread(work, [clip for clip in clips if clip not in attempts], jobs):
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


def _attempt(
    clip: Clip, entrants: Sequence[Entrant], scenario: str | None, library: Sequence[Clip]
) -> _Attempt:
    try:
        if scenario is None:
            return run_clip(clip, entrants)
        staged = stage(scenario, clip, library)
        return run_clip(clip, entrants, staged) if staged else None
    except (OSError, ValueError) as error:
        return str(error)


def _spread(
    work: Callable[[Clip], _Attempt], clips: Sequence[Clip], jobs: int
) -> Iterator[tuple[Clip, _Attempt]]:
    if min(jobs, len(clips)) <= 1:
        yield from ((clip, work(clip)) for clip in clips)
        return
    # A forked worker would inherit the locks of OpenCV's and FFmpeg's threads.
    context = multiprocessing.get_context("spawn")
    earlier = set(multiprocessing.active_children())
    with ProcessPoolExecutor(
        min(jobs, len(clips)), context, signal.signal, (signal.SIGINT, signal.SIG_IGN)
    ) as pool:
        try:
            futures = {pool.submit(work, clip): clip for clip in clips}
            for future in as_completed(futures):
                try:
                    attempt = future.result()
                except BrokenProcessPool:
                    attempt = "a worker process died; if memory is short, use fewer jobs"
                yield futures[future], attempt
        except BaseException:
            for worker in set(multiprocessing.active_children()) - earlier:
                worker.terminate()
            raise
