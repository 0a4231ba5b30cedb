"""A summary's scores as rows of text."""

from __future__ import annotations

from typing import Any

_ACCURACY = (
    ("AUC", "success_auc", "{:.3f}"),
    ("precision", "precision", "{:.3f}"),
    ("false lock", "false_lock", "{:.1%}"),
    ("coverage", "coverage", "{:.1%}"),
    ("takeovers", "takeovers", "{:.1%}"),
)
_RECOVERY = (
    ("held before", "held_before", "{:.1%}"),
    ("recovered", "recovered", "{:.1%}"),
    ("absent reported", "absent_reported", "{:.1%}"),
    ("false lock", "false_lock", "{:.1%}"),
)
_TIMES = (("mean ms", "mean_ms", "{:.2f}"), ("p99 ms", "p99_ms", "{:.2f}"))


def score_rows(summary: dict[str, Any], section: dict[str, Any]) -> list[list[str]]:
    """A header, then a row for each tracker in `section`: a group, or a part of one."""
    columns = (_RECOVERY if summary["scenario"] else _ACCURACY) + _TIMES
    peers = list(next(iter(section["scores"].values())).get("speed_ratios", ()))
    rows = [["tracker", "starts", *(title for title, _, _ in columns)]]
    rows[0] += [f"vs {peer}" for peer in peers]
    for label, scores in section["scores"].items():
        cells = [_cell(form, scores[name]) for _, name, form in columns]
        cells += [_cell("{:.3g}x", scores["speed_ratios"][peer]) for peer in peers]
        rows.append([label, str(summary["trackers"][label]["starts"]), *cells])
    return rows


def extent(section: dict[str, Any]) -> str:
    """How much video `section` covers."""
    return f"{section['clips']} clip{'s' * (section['clips'] != 1)}, {section['frames']} frames"


def conditions(summary: dict[str, Any]) -> str:
    """The scenario or the detections of a run; empty if it had neither."""
    if not (delivery := summary["detections"]):
        return str(summary["scenario"] or "")
    rate = f"at {delivery['rate']:g} Hz" if delivery["rate"] else "in every frame"
    late = f", {delivery['delay']:g} s late" if delivery["delay"] else ""
    without = [label for label, each in summary["trackers"].items() if not each["detections"]]
    exceptions = f" (none for {', '.join(without)})" if without else ""
    return f"detections {rate}{late}{exceptions}"


def _cell(form: str, value: float | None) -> str:
    return "-" if value is None else form.format(value)
