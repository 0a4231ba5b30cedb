"""Trackers, their settings and their detections as they are typed."""

from __future__ import annotations

import argparse
import dataclasses
from collections.abc import Sequence

import cf_tracker
from cf_tracker.cli.values import parse_settings
from cf_tracker.evaluation.detector import Delivery
from cf_tracker.evaluation.entrant import Entrant
from cf_tracker.evaluation.peers import PEER_NAMES


def parse_entrants(texts: Sequence[str], arguments: argparse.Namespace) -> list[Entrant]:
    """From `NAME[:PRESET][:SETTING=VALUE...]`. `--preset` and `--set` fill in what ours omit."""
    entrants = [_entrant(text, arguments) for text in texts]
    changed = arguments.settings or arguments.preset not in (None, "default")
    if changed and all(entrant.is_peer for entrant in entrants):
        raise ValueError("--preset and --set are for our trackers, and only peers are named")
    return entrants


def parse_delivery(arguments: argparse.Namespace) -> Delivery | None:
    """From the `--detection-...` options; None without `--detections`."""
    given = {
        field.name: value
        for field in dataclasses.fields(Delivery)
        if (value := getattr(arguments, f"detection_{field.name}")) is not None
    }
    if arguments.detections:
        return Delivery(**given)
    if given:
        raise ValueError(f"--detection-{next(iter(given)).replace('_', '-')} needs --detections")
    return None


def _entrant(text: str, arguments: argparse.Namespace) -> Entrant:
    name, *parts = text.split(":")
    if name in PEER_NAMES:
        if parts:
            raise ValueError(f"{name} has no presets or settings, so {text!r} is invalid")
        return Entrant(name, models=arguments.models)
    if name not in cf_tracker.tracker_names():
        known = ", ".join([*cf_tracker.tracker_names(), *PEER_NAMES])
        raise ValueError(f"tracker must be one of {known}, not {name!r}")
    preset = parts.pop(0) if parts and "=" not in parts[0] else arguments.preset or "default"
    base = cf_tracker.tracker_settings(name, preset)
    changes = parse_settings([*arguments.settings, *parts], base.declarations())
    base.changed(**changes)
    return Entrant(name, preset, changes, models=arguments.models)
