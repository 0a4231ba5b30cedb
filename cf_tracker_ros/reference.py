"""Rewrites the parameter tables of a page: `python -m cf_tracker_ros.reference docs/node.md`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

from cf_tracker import tracker_names
from cf_tracker.pipeline import Configuration, PipelineSettings
from cf_tracker.pipeline.steering import FollowSettings
from cf_tracker.settings import Declaration, Settings
from cf_tracker_ros.node_settings import NodeSettings

_HEADING = "### General\n"
_FOLLOW_HEADING = "## Parameters of `follow_node`\n"


def with_current_tables(page: str) -> str:
    """The tables run from their first heading to the end of the page."""
    if _FOLLOW_HEADING in page:
        lines = [page[: page.index(_FOLLOW_HEADING)] + _FOLLOW_HEADING, *_header("Default")]
        return "\n".join([*lines, *_rows(FollowSettings())]) + "\n"
    lines = [page[: page.index(_HEADING)] + _HEADING, *_header("Default")]
    lines += [*_rows(PipelineSettings()), *_rows(NodeSettings())]
    presets = PipelineSettings.declarations()["preset"].choices
    for name in tracker_names():
        variants = [Configuration.from_values({"tracker": name, "preset": p}) for p in presets]
        lines += ["", f"### With `tracker: {name}`\n", *_header(*(f"`{p}`" for p in presets))]
        lines += _rows(*(variant.tracker for variant in variants))
    return "\n".join(lines) + "\n"


def _header(*value_columns: str) -> list[str]:
    columns = ["Name", *value_columns, "Allowed", "Meaning"]
    return [_row(columns), "|" + "---|" * len(columns)]


def _rows(*variants: Settings) -> list[str]:
    rows = []
    for name, declaration in variants[0].declarations().items():
        values = [_text(getattr(variant, name)) for variant in variants]
        rows.append(_row([f"`{name}`", *values, _allowed(declaration), declaration.description]))
    return rows


def _row(cells: list[str]) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def _text(value: Any) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_text, value))}]"
    return f"{value:g}" if isinstance(value, float) else str(value).lower()


def _allowed(declaration: Declaration) -> str:
    if declaration.choices:
        allowed = ", ".join(declaration.choices)
    elif declaration.low is not None:
        allowed = f"{declaration.low:g} to {declaration.high:g} {declaration.unit}".rstrip()
    else:
        allowed = "true, false" if declaration.kind is bool else "any"
    return f"list of {allowed}" if declaration.many else allowed


if __name__ == "__main__":
    path = Path(sys.argv[1])
    path.write_text(with_current_tables(path.read_text("utf-8")), "utf-8")
