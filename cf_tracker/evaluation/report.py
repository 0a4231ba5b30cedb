"""An outcome as one HTML page that needs no script and no other file."""

from __future__ import annotations

import itertools
import math
from html import escape
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cf_tracker.evaluation import metrics
from cf_tracker.evaluation.experiment import Outcome
from cf_tracker.evaluation.plots import Axis, Chart
from cf_tracker.evaluation.runner import ClipRun
from cf_tracker.evaluation.table import conditions, extent, score_rows

_PALETTE = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#5d3a9b", "#777700")
_FIFTHS = (0, 0.2, 0.4, 0.6, 0.8, 1)
_LISTED_SPANS = 12
_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #222; background: #fff;
       max-width: 1120px; margin: 2em auto; padding: 0 1em }
h2 { border-bottom: 1px solid #ccc; margin-top: 1.6em }
table { border-collapse: collapse; margin: .8em 0; display: block; overflow-x: auto }
th, td { padding: .2em .8em; text-align: right; border-bottom: 1px solid #e4e4e4 }
tr > :first-child { text-align: left; white-space: nowrap }
summary { cursor: pointer; padding: .15em 0 }
svg { max-width: 100% } svg text { font-size: 11px; fill: #555 }
svg .title { font-size: 13px; font-weight: 600; fill: #222 }
.grid { stroke: #e4e4e4 } .line { fill: none; stroke-width: 1.8; stroke-linejoin: round }
.thin { stroke-width: 1 } .note { color: #666; margin: .3em 0 } .problem { color: #b00020 }
.hidden { fill: #000; opacity: .14 } .lost { fill: #f0b400; opacity: .3 }
.wrong { fill: #e00020; opacity: .2 }
"""


def render_report(outcome: Outcome, summary: dict[str, Any]) -> str:
    """`summary` is `summarise(outcome)`."""
    colours = dict(zip(summary["trackers"], itertools.cycle(_PALETTE)))
    title = "Tracker evaluation" + (f": {staged}" if (staged := conditions(summary)) else "")
    software = ", ".join(f"{name} {value}" for name, value in summary["environment"].items())
    parts = [
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{escape(title)}</title>',
        f'<meta name="viewport" content="width=device-width"><style>{_STYLE}</style>',
        _tag("h1", title),
        _tag("p", f"Times are CPU time of one update on one thread; {software}.", "note"),
    ]
    for name, reason in summary["failed"].items():
        parts.append(_tag("p", f"Not scored: {name}: {reason}", "problem"))
    if summary["too_short"]:
        parts.append(_tag("p", f"Too short: {', '.join(summary['too_short'])}", "note"))
    for name, runs in outcome.groups().items():
        group = summary["groups"][name]
        parts += [_tag("h2", f"{name}: {extent(group)}"), _table(summary, group, colours)]
        parts += [_success("Success", group, colours), _precision(group, colours)]
        parts.append(_speed(group, colours))
        for sequence, section in group["by_sequence"].items():
            parts += [
                _tag("h3", f"{sequence}: {extent(section)}"),
                _table(summary, section, colours),
            ]
        if group["by_attribute"]:
            parts.append(_tag("h3", "Success by attribute"))
        for attribute, section in group["by_attribute"].items():
            parts.append(_success(f"{attribute}: {extent(section)}", section, colours))
        key = (
            "From the first start. Coloured line: overlap. Black line: confidence. Red: reported"
            " but wrong. Amber: in view but not reported. Grey: hidden and not reported."
        )
        parts += [_tag("h3", "Clips"), _tag("p", key, "note")]
        parts += [_clip(run, summary, group["by_clip"][run.clip.name], colours) for run in runs]
    return "\n".join([*parts, "</html>\n"])


def _tag(name: str, text: str, style: str = "") -> str:
    attributes = f' class="{style}"' if style else ""
    return f"<{name}{attributes}>{escape(text)}</{name}>"


def _table(summary: dict[str, Any], section: dict[str, Any], colours: dict[str, str]) -> str:
    header, *rows = score_rows(summary, section)
    lines = ["".join(_tag("th", cell) for cell in header)]
    for label, *cells in rows:
        name = f'<td><span style="color:{colours[label]}">&#9632;</span> {escape(label)}</td>'
        lines.append(name + "".join(_tag("td", cell) for cell in cells))
    return f"<table>{''.join(f'<tr>{line}</tr>' for line in lines)}</table>"


def _success(title: str, section: dict[str, Any], colours: dict[str, str]) -> str:
    chart = Chart(title, Axis("overlap threshold", _FIFTHS), Axis("share of frames", _FIFTHS))
    for label, scores in section["scores"].items():
        tip = f"{label}: AUC {scores['success_auc']:.3f}"
        chart.line(metrics.OVERLAP_THRESHOLDS, scores["success_curve"], colours[label], tip)
    return chart.svg()


def _precision(section: dict[str, Any], colours: dict[str, str]) -> str:
    distance = Axis("centre error threshold, pixels", range(0, 51, 10))
    chart = Chart("Precision", distance, Axis("share of frames", _FIFTHS))
    for label, scores in section["scores"].items():
        tip = f"{label}: precision {scores['precision']:.3f}"
        chart.line(metrics.DISTANCE_THRESHOLDS, scores["precision_curve"], colours[label], tip)
    return chart.svg()


def _speed(section: dict[str, Any], colours: dict[str, str]) -> str:
    scores = section["scores"]
    rates = {label: 1000 / each["mean_ms"] for label, each in scores.items() if each["mean_ms"]}
    decades = [math.floor(math.log10(rate)) for rate in rates.values()] or [1]
    ticks = [10.0**power for power in range(min(decades), max(decades) + 2)]
    speed = Axis("frames a CPU second", ticks, logarithmic=True)
    chart = Chart("Speed against accuracy", speed, Axis("success AUC", _FIFTHS))
    for label, rate in rates.items():
        chart.dot(rate, scores[label]["success_auc"], colours[label], f"{label}: {rate:.0f} fps")
    return chart.svg()


def _clip(
    run: ClipRun, summary: dict[str, Any], section: dict[str, Any], colours: dict[str, str]
) -> str:
    aucs = ", ".join(
        f"{name} {each['success_auc']:.3f}" for name, each in section["scores"].items()
    )
    heading = f"<summary><b>{escape(run.clip.name)}</b> {_tag('span', aucs, 'note')}</summary>"
    timelines = "".join(_timeline(run, label, colour) for label, colour in colours.items())
    if run.clip.person:
        start = f"Frame 0 below is frame {section['first_frame']} of {section['sequence']}."
        heading += _tag("p", start, "note")
    return f"<details>{heading}{_table(summary, section, colours)}{timelines}</details>"


def _timeline(run: ClipRun, label: str, colour: str) -> str:
    trace, hidden = run.traces[label][0], np.isnan(run.truth[:, 0])
    overlap = metrics.overlaps(trace.boxes, run.truth)
    frames = np.arange(len(overlap))
    ticks = np.unique(np.linspace(0, max(len(frames) - 1, 1), 6).round()).tolist()
    chart = Chart(label, Axis("frame", ticks), Axis("", (0, 0.5, 1)), 1080, 150)
    notes = []
    for style, meaning, marked in (
        ("hidden", "Hidden", hidden & ~trace.reported),
        ("lost", "Not reported", ~hidden & ~trace.reported),
        ("wrong", "Wrong", trace.reported & (overlap < metrics.RIGHT_OVERLAP)),
    ):
        spans = _spans(marked)
        chart.bands(((first - 0.5, last + 0.5) for first, last in spans), style, meaning)
        listed = [f"{first}-{last}" if last > first else str(first) for first, last in spans]
        if listed:
            more = f" and {len(listed) - _LISTED_SPANS} more" * (len(listed) > _LISTED_SPANS)
            notes.append(f"{meaning}: frames {', '.join(listed[:_LISTED_SPANS])}{more}.")
    chart.line(frames, trace.confidence, "#222", "confidence", "thin")
    chart.line(frames, np.where(hidden, np.nan, overlap), colour, "overlap")
    return chart.svg() + _tag("p", " ".join(notes), "note")


def _spans(marked: NDArray[np.bool_]) -> list[tuple[int, int]]:
    """The first and last index of each run of true values."""
    edges = np.flatnonzero(np.diff(np.r_[0, marked, 0]))
    return list(zip(edges[::2].tolist(), (edges[1::2] - 1).tolist(), strict=True))
