"""The node's parameters for `track` and `replay`: its file, then the command line."""

from __future__ import annotations

import argparse
import difflib
from typing import Any, NamedTuple

from cf_tracker import tracker_settings
from cf_tracker.cli.progress import warn
from cf_tracker.cli.values import parse_settings
from cf_tracker.pipeline import Configuration, PipelineSettings
from cf_tracker.recordings.parameter_file import NODE_NAME, read_parameters

LIVE_ONLY = frozenset(
    {
        "auto_activate",
        "camera_timeout",
        "debug_image_rate",
        "image_reliability",
        "image_transport",
        "use_sim_time",
    }
)
"""Parameters of the node that change no result, and so pass without a warning."""


class Parameters(NamedTuple):
    node: str
    configuration: Configuration
    transport: str


def node_parameters(arguments: argparse.Namespace) -> Parameters:
    node = arguments.node or f"/{NODE_NAME}"
    values: dict[str, Any] = {}
    if arguments.params_file:
        node, values = read_parameters(arguments.params_file, arguments.node or "")
    assignments = [
        *([f"preset={arguments.preset}"] if arguments.preset else []),
        *arguments.settings,
        *_tracker_assignments(arguments.tracker),
    ]
    # Which settings there are depends on two of them.
    choice = {**values, **parse_settings(assignments, {})}
    kind = PipelineSettings().changed(
        **{k: choice[k] for k in ("tracker", "preset") if k in choice}
    )
    declared = {**kind.declarations(), **tracker_settings(kind.tracker, kind.preset).declarations()}

    def unknown(name: str) -> str:
        close = difflib.get_close_matches(name, declared, n=1)
        return f"unknown setting {name} for {kind.tracker}" + "".join(
            f"; did you mean {each}?" for each in close
        )

    changes = parse_settings(assignments, declared)
    if strangers := sorted(changes.keys() - declared.keys() - {"image_transport"}):
        raise ValueError(unknown(strangers[0]))
    if arguments.models and "model_dir" in declared:
        changes.setdefault("model_dir", arguments.models)
    if arguments.detection_min_score is not None:
        changes["detection_min_score"] = arguments.detection_min_score
    if arguments.box:
        if not arguments.box.area:
            raise ValueError(f"box {tuple(arguments.box)} has no area")
        changes["initial_box"] = tuple(arguments.box)
    configuration = Configuration.from_values({**values, **changes})
    for name in sorted(values.keys() - declared.keys() - LIVE_ONLY):
        warn(f"ignored in {arguments.params_file}: {unknown(name)}")
    return Parameters(node, configuration, choice.get("image_transport", "raw"))


def _tracker_assignments(text: str | None) -> list[str]:
    if not text:
        return []
    name, *parts = text.split(":")
    return [f"tracker={name}", *(part if "=" in part else f"preset={part}" for part in parts)]
