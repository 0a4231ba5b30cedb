"""Rewrites the parameter tables of a page: `python -m cf_tracker_ros.reference docs/node.md`."""

from __future__ import annotations

import dataclasses
import sys
from pathlib import Path
from typing import Any

from cf_tracker import tracker_names
from cf_tracker.control.settings import FollowSettings
from cf_tracker.pipeline import Configuration, PipelineSettings
from cf_tracker.pipeline.configuration import GIVE_UP_AFTER
from cf_tracker.settings import Declaration, Settings
from cf_tracker_ros.tracker.settings import NodeSettings

_HEADING = "### General\n"
_COLUMNS = "Name", "Default", "Allowed", "Meaning"
_FOLLOW_HEADING = "## Parameters of `follow_node`\n"


def with_current_tables(page: str) -> str:
    """The tables run from their first heading to the end of the page."""
    if _FOLLOW_HEADING in page:
        lines = [page[: page.index(_FOLLOW_HEADING)] + _FOLLOW_HEADING, *_table(*_COLUMNS)]
        return "\n".join([*lines, *_rows(FollowSettings())]) + "\n"
    lines = [page[: page.index(_HEADING)] + _HEADING, *_table(*_COLUMNS)]
    lines += [*_rows(PipelineSettings()), *_rows(NodeSettings())]
    presets = PipelineSettings.declarations()["preset"].choices
    trackers = {
        name: [Configuration.from_values({"tracker": name, "preset": p}).tracker for p in presets]
        for name in tracker_names()
    }
    return "\n".join([*lines, *_tracker_settings(trackers), *_presets(trackers)]) + "\n"


def _tracker_settings(trackers: dict[str, list[Settings]]) -> list[str]:
    """Each setting once, with the trackers that have it."""
    owners: dict[tuple[str, ...], list[str]] = {}
    for tracker, (settings, *_) in trackers.items():
        base = _base(settings)
        for name, declaration in settings.declarations().items():
            cells = f"`{name}`", _text(base[name]), _allowed(declaration), declaration.description
            owners.setdefault(cells, []).append(tracker)
    lines = ["", "### Of the trackers\n", *_table("Name", "Base", "Allowed", "Meaning", "Trackers")]
    for shared, names in owners.items():
        others = [name for name in trackers if name not in names]
        but = f"all but {', '.join(others)}" if others else "all"
        lines.append(_row([*shared, but if len(others) < len(names) else ", ".join(names)]))
    return lines


def _presets(trackers: dict[str, list[Settings]]) -> list[str]:
    lines = ["", "### Presets\n"]
    lines += _table("Tracker", "`paper`: changes from the base", "`default`: changes from `paper`")
    for name, (default, paper) in trackers.items():
        changes = _changes(_base(paper), paper), _changes(dataclasses.asdict(paper), default)
        lines.append(_row([f"`{name}`", *changes]))
    return lines


def _base(settings: Settings) -> dict[str, Any]:
    declared = {field.name: field.default for field in dataclasses.fields(settings)}
    return {**declared, "give_up_after": GIVE_UP_AFTER}


def _changes(before: dict[str, Any], after: Settings) -> str:
    values = sorted(dataclasses.asdict(after).items())
    return ", ".join(f"{name} {_text(value)}" for name, value in values if value != before[name])


def _table(*columns: str) -> list[str]:
    return [_row(list(columns)), "|" + "---|" * len(columns)]


def _rows(settings: Settings) -> list[str]:
    return [
        _row([f"`{name}`", _text(getattr(settings, name)), _allowed(each), each.description])
        for name, each in settings.declarations().items()
    ]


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
