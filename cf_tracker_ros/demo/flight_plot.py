"""A flight's paths from above, beside its distance over time, as one SVG file."""

from __future__ import annotations

import itertools
import math

import numpy as np

from cf_tracker.evaluation.plots import Axis, Chart
from cf_tracker.simulation.flight.log import FlightLog

_TARGET, _VEHICLE = "#e07b00", "#1f6fb2"
_WIDTH, _HEIGHT = 366, 360
"""Of each chart. What its margins leave is square."""
_STYLE = (
    "text{font:12px sans-serif;fill:#222}.title{font-weight:bold}.grid{stroke:#e2e2e2}"
    ".line{fill:none;stroke-width:2}.set{stroke-dasharray:4;stroke-width:1}.unseen{fill:#0002}"
)


def flight_plot(log: FlightLog) -> str:
    charts = (
        f'<g transform="translate({place * _WIDTH})">{chart.svg()}</g>'.replace(
            "<svg ", f'<svg height="{_HEIGHT}" '
        )
        for place, chart in enumerate((_paths(log), _distance(log)))
    )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{2 * _WIDTH}" height="{_HEIGHT}">'
        f'<style>{_STYLE}</style><rect width="100%" height="100%" fill="#fff"/>'
        f"{''.join(charts)}</svg>\n"
    )


def _paths(log: FlightLog) -> Chart:
    places = np.array([(each.truth.target, each.truth.camera) for each in log.entries])[..., :2]
    low, high = places.min(axis=(0, 1)), places.max(axis=(0, 1))
    step = _step(float(max(high - low)))
    count = math.ceil(max(high - low) / step) + 1
    firsts = np.round((low + high) / 2 / step - count / 2)
    x, y = ((step * (first + np.arange(count + 1)) + 0.0).tolist() for first in firsts)
    title = "From above: target (orange) and vehicle (blue)"
    chart = Chart(title, Axis("x, m", x), Axis("y, m", y), _WIDTH, _HEIGHT)
    for index, (colour, name) in enumerate(((_TARGET, "target"), (_VEHICLE, "vehicle"))):
        xs, ys = places[:, index].T
        chart.line(xs, ys, colour, name)
        chart.dot(xs[-1], ys[-1], colour, f"the {name} at the end")
    return chart


def _distance(log: FlightLog) -> Chart:
    times, distances = np.array([(e.truth.time, e.truth.distance) for e in log.entries]).T
    axes = _axis("seconds", times[-1]), _axis("m", max(distances.max(), log.distance))
    chart = Chart("Distance; grey while the target is not reported", *axes, _WIDTH, _HEIGHT)
    runs = itertools.groupby(log.entries, lambda each: each.is_right)
    unseen = [list(entries) for right, entries in runs if not right]
    chart.bands([(run[0].truth.time, run[-1].truth.time) for run in unseen], "unseen", "unseen")
    chart.line((0, times[-1]), (log.distance, log.distance), "#222", "the set distance", "set")
    chart.line(times, distances, _VEHICLE, "distance")
    return chart


def _axis(title: str, top: float) -> Axis:
    step = _step(top)
    return Axis(title, [step * each for each in range(math.ceil(top / step) + 1)])


def _step(span: float) -> float:
    """A round number that divides `span` into at most six parts."""
    steps = (size * 10**power for power in itertools.count() for size in (1, 2, 5))
    return float(next(step for step in steps if span <= 6 * step))
