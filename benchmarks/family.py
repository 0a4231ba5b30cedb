"""Updates the table of docs/family.md from `cf-tracker eval --json` files, and redraws its plots.

scripts/env python benchmarks/family.py --scores SCORES.json ... --speeds SPEEDS.json

Cells that the files say nothing about keep their values.
"""

import argparse
import itertools
import json
from html import escape
from pathlib import Path

from cf_tracker.evaluation.plots import Axis, Chart

PAGE = Path(__file__).parents[1] / "docs" / "family.md"
GROUPS = ("aerial", "ground")
TIMES = Axis("ms a frame", (0.1, 0.3, 1, 3, 10, 30, 60), logarithmic=True)
AUC_TICKS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7)
OURS, PEER = "#1f6fb5", "#c8571b"
WIDTH, HEIGHT = 760, 460
STYLE = "text{font:12px sans-serif;fill:#222}.title{font-weight:bold}.grid{stroke:#e2e2e2}"


class LabelledChart(Chart):
    """Puts each name on the first side of its dot where it covers nothing."""

    def named_dots(self, dots):
        places = [(self._across(x)[0], self._up(y)[0]) for x, y, *_ in dots]
        taken = [(x - 6, y - 6, 12, 12) for x, y in places]
        for (x, y), (*values, colour, name) in zip(places, dots, strict=True):
            self.dot(*values, colour, name)
            width = 6.6 * len(name)
            sides = [(8, -6), (-8 - width, -6), (-width / 2, -19), (-width / 2, 7)]
            sides += itertools.product((5, -5 - width), (-17, 5))
            boxes = [(x + dx, y + dy, width, 12) for dx, dy in sides]
            box = min(boxes, key=lambda one: sum(covered(one, other) for other in taken))
            taken.append(box)
            place = f'x="{box[0]:.1f}" y="{box[1] + 10:.1f}"'
            self._marks.append(f"<text {place}>{escape(name)}</text>")


def covered(a, b):
    width, height = (min(a[i] + a[i + 2], b[i] + b[i + 2]) - max(a[i], b[i]) for i in (0, 1))
    return max(width, 0) * max(height, 0)


def add_scores(rows, summary):
    for group in set(GROUPS) & summary["groups"].keys():
        for label, scores in summary["groups"][group]["scores"].items():
            if label in rows:
                single = "†" if summary["trackers"][label]["starts"] < 3 else ""
                rows[label][group.title()] = f"{scores['success_auc']:.3f}{single}"


def add_speeds(rows, summary):
    groups = summary["groups"].values()
    frames = [group["frames"] - group["clips"] for group in groups]
    for label in rows.keys() & summary["trackers"].keys():
        times = [group["scores"][label]["mean_ms"] for group in groups]
        mean = sum(time * count for time, count in zip(times, frames, strict=True)) / sum(frames)
        rows[label]["ms"] = f"{mean:.2f}" if mean < 10 else f"{mean:.1f}"


def plot(rows, group):
    axes = TIMES, Axis("Success AUC", AUC_TICKS)
    chart = LabelledChart(f"{group.title()} clips; peers in orange", *axes, WIDTH, HEIGHT)
    dots = []
    for label, row in rows.items():
        if row["ms"] and row[group.title()]:
            peer = label.startswith(("opencv", "dlib"))
            name = label.removesuffix(":paper") if ":" in label or peer else f"{label} (default)"
            auc = float(row[group.title()].rstrip("†"))
            dots.append((float(row["ms"]), auc, PEER if peer else OURS, name))
    chart.named_dots(dots)
    opening = f'xmlns="http://www.w3.org/2000/svg"><style>{STYLE}</style>'
    paper = f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>'
    return chart.svg().replace(">", f" {opening}{paper}", 1) + "\n"


def cells(line):
    return [cell.strip() for cell in line.strip("|").split("|")]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--scores", type=Path, nargs="+", default=[], help="of whole groups")
    parser.add_argument("--speeds", type=Path, help="of one run, so that they can be compared")
    options = parser.parse_args()
    lines = PAGE.read_text("utf-8").split("\n")
    head = next(i for i, line in enumerate(lines) if line.startswith("| Tracker | Aerial"))
    body = slice(head + 2, lines.index("", head))
    table = [dict(zip(cells(lines[head]), cells(line), strict=True)) for line in lines[body]]
    rows = {row["Tracker"].strip("`"): row for row in table}
    for path in options.scores:
        add_scores(rows, json.loads(path.read_text("utf-8")))
    if options.speeds:
        add_speeds(rows, json.loads(options.speeds.read_text("utf-8")))
    lines[body] = [f"| {' | '.join(row.values())} |" for row in table]
    PAGE.write_text("\n".join(lines), "utf-8")
    for group in GROUPS:
        PAGE.with_name(f"family-{group}.svg").write_text(plot(rows, group), "utf-8")


if __name__ == "__main__":
    main()
