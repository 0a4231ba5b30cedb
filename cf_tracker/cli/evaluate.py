"""`cf-tracker eval`"""

from __future__ import annotations

import argparse
import dataclasses
import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from tqdm import tqdm

from cf_tracker.cli.progress import warn
from cf_tracker.cli.trackers import parse_delivery, parse_entrants
from cf_tracker.evaluation.datasets import find_clips, select_clips
from cf_tracker.evaluation.experiment import Outcome, evaluate
from cf_tracker.evaluation.raw_results import existing_raw_paths, raw_files
from cf_tracker.evaluation.report import render_report
from cf_tracker.evaluation.summary import summarise
from cf_tracker.evaluation.table import conditions, extent, score_rows
from cf_tracker.recordings.mot_file import read_detections
from cf_tracker.recordings.output import check_outputs, new_file

_STDOUT = Path("-")


def run(arguments: argparse.Namespace) -> int:
    entrants = [
        dataclasses.replace(
            each, starts=arguments.peer_starts if each.is_peer else arguments.starts
        )
        for each in parse_entrants(arguments.tracker or ["strcf"], arguments)
    ]
    delivery = parse_delivery(arguments)
    library = find_clips(arguments.folder, arguments.fps)
    clips = select_clips(library, arguments.clips)
    outputs = [path for path in (arguments.json, arguments.report) if path and path != _STDOUT]
    if arguments.raw:
        outputs += existing_raw_paths(arguments.raw, clips, entrants)
    inputs = [path for clip in library for path in (clip.source, *clip.text_files)]
    check_outputs(outputs, inputs, arguments.overwrite)
    detection_files = {clip.detection_file for clip in clips if delivery and not clip.fault}
    for path in sorted(filter(None, detection_files)):
        if warning := read_detections(path).warning:
            warn(warning)
    if arguments.raw:
        arguments.raw.mkdir(parents=True, exist_ok=True)

    with tqdm(total=len(clips), unit="clip", leave=False, disable=arguments.quiet or None) as bar:
        outcome = evaluate(
            clips,
            entrants,
            arguments.scenario,
            delivery=delivery,
            library=library,
            jobs=arguments.jobs,
            resume=arguments.resume,
            on_clip=lambda clip: bar.update(),
        )
    for clip, reason in outcome.failed.items():
        print(f"cf-tracker: {clip} was not scored: {reason}", file=sys.stderr)
    if not outcome.runs:
        if outcome.too_short:
            raise ValueError(f"no readable clip is long enough for {outcome.scenario}")
        return 1
    summary = summarise(outcome)
    try:
        for path, text in _files(outcome, summary, arguments):
            path.parent.mkdir(parents=True, exist_ok=True)
            with new_file(path, arguments.overwrite) as scratch:
                scratch.write_text(text, encoding="utf-8", errors="replace")
    finally:
        # A long run's scores are shown even if a file cannot be written.
        printed = _tables(outcome, summary, arguments)
        print(_json(summary) if arguments.json == _STDOUT else "\n\n".join(printed), flush=True)
    return 1 if outcome.failed else 0


def _files(
    outcome: Outcome, summary: dict[str, Any], arguments: argparse.Namespace
) -> Iterator[tuple[Path, str]]:
    if arguments.json and arguments.json != _STDOUT:
        yield arguments.json, _json(summary) + "\n"
    if arguments.report:
        yield arguments.report, render_report(outcome, summary)
    if arguments.raw:
        yield from raw_files(arguments.raw, outcome)


def _json(summary: dict[str, Any]) -> str:
    return json.dumps(summary, indent=1)


def _tables(
    outcome: Outcome, summary: dict[str, Any], arguments: argparse.Namespace
) -> Iterator[str]:
    staged = f", {text}" if (text := conditions(summary)) else ""
    kinds = {"clip": arguments.per_clip, "attribute": arguments.per_attribute, "sequence": True}
    for name, group in summary["groups"].items():
        for kind, wanted in kinds.items():
            rows: list[list[str]] = []
            for part, section in group[f"by_{kind}"].items() if wanted else ():
                header, *body = score_rows(summary, section)
                title = part if kind == "clip" else f"{part} ({section['clips']})"
                rows = rows or [[kind, *header]]
                rows += [[title, *row] for row in body]
            if rows:
                yield f"{name} by {kind}\n{_aligned(rows, names=2)}"
        yield f"{name}: {extent(group)}{staged}\n{_aligned(score_rows(summary, group), names=1)}"
    if outcome.too_short:
        yield f"Too short, left out ({len(outcome.too_short)}): {', '.join(summary['too_short'])}"
    if outcome.failed:
        yield f"Not scored ({len(outcome.failed)}): {', '.join(summary['failed'])}"
    if outcome.resumed:
        yield f"Clips reused from {arguments.resume}: {outcome.resumed}"


def _aligned(rows: Sequence[Sequence[str]], names: int) -> str:
    """The first `names` columns are flush left, and the numbers after them flush right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(
            cell.ljust(widths[at]) if at < names else cell.rjust(widths[at])
            for at, cell in enumerate(row)
        )
        for row in rows
    )
