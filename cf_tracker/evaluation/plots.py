"""Small SVG charts. All text is escaped here."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape

import numpy as np
from numpy.typing import ArrayLike, NDArray

_LEFT, _RIGHT, _TOP, _BOTTOM = 46, 24, 26, 38


@dataclass(frozen=True)
class Axis:
    title: str
    ticks: Sequence[float]
    """The first and last are the axis's ends."""
    logarithmic: bool = False

    def shares(self, values: ArrayLike) -> NDArray[np.float64]:
        """How far along the axis `values` are, from 0 to 1."""
        points = np.r_[self.ticks[0], self.ticks[-1], np.ravel(values)].astype(float)
        points = np.log(points) if self.logarithmic else points
        return np.asarray((points[2:] - points[0]) / (points[1] - points[0]))


class Chart:
    """Marks are drawn in the order in which they are added."""

    def __init__(self, title: str, x: Axis, y: Axis, width: int = 360, height: int = 280) -> None:
        self._title, self._x, self._y, self._width, self._height = title, x, y, width, height
        self._floor = height - _BOTTOM
        self._marks: list[str] = []

    def line(self, xs: ArrayLike, ys: ArrayLike, colour: str, tip: str, style: str = "") -> None:
        """NaN leaves a gap. `style` is a CSS class."""
        steps, pen = [], "M"
        for x, y in zip(self._across(xs).tolist(), self._up(ys).tolist(), strict=True):
            if not math.isnan(y):
                steps.append(f"{pen}{x:.1f} {y:.1f}")
            pen = "M" if math.isnan(y) else "L"
        self._mark("path", f'class="line {style}" stroke="{colour}" d="{"".join(steps)}"', tip)

    def dot(self, x: float, y: float, colour: str, tip: str) -> None:
        place = f'cx="{self._across(x)[0]:.1f}" cy="{self._up(y)[0]:.1f}"'
        self._mark("circle", f'{place} r="6" fill="{colour}"', tip)

    def bands(self, spans: Iterable[tuple[float, float]], style: str, tip: str) -> None:
        """Shade the full height over each span of x."""
        edges = (self._across(span).clip(_LEFT, self._width - _RIGHT) for span in spans)
        shape = "".join(f"M{a:.1f} {_TOP}H{b:.1f}V{self._floor}H{a:.1f}Z" for a, b in edges)
        if shape:
            self._mark("path", f'class="{style}" d="{shape}"', tip)

    def svg(self) -> str:
        right, middle = self._width - _RIGHT, (_TOP + self._floor) / 2
        frame = [_text(_LEFT, 15, self._title, 'class="title"')]
        for tick, x in zip(self._x.ticks, self._across(self._x.ticks), strict=True):
            frame.append(f'<path class="grid" d="M{x:.1f} {_TOP}V{self._floor}"/>')
            frame.append(_text(x, self._floor + 15, f"{tick:g}", 'text-anchor="middle"'))
        for tick, y in zip(self._y.ticks, self._up(self._y.ticks), strict=True):
            frame.append(f'<path class="grid" d="M{_LEFT} {y:.1f}H{right}"/>')
            frame.append(_text(_LEFT - 5, y + 4, f"{tick:g}", 'text-anchor="end"'))
        centred = 'text-anchor="middle"'
        frame.append(_text((_LEFT + right) / 2, self._height - 6, self._x.title, centred))
        frame.append(_text(-middle, 12, self._y.title, f'{centred} transform="rotate(-90)"'))
        size = f'width="{self._width}" viewBox="0 0 {self._width} {self._height}"'
        return f'<svg {size} role="img">{"".join(frame + self._marks)}</svg>'

    def _mark(self, tag: str, attributes: str, tip: str) -> None:
        self._marks.append(f"<{tag} {attributes}><title>{escape(tip)}</title></{tag}>")

    def _across(self, xs: ArrayLike) -> NDArray[np.float64]:
        return _LEFT + self._x.shares(xs) * (self._width - _LEFT - _RIGHT)

    def _up(self, ys: ArrayLike) -> NDArray[np.float64]:
        return self._floor - self._y.shares(ys) * (self._floor - _TOP)


def _text(x: float, y: float, text: str, attributes: str) -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" {attributes}>{escape(text)}</text>'
