"""A tracker as it is entered in a run: ours with its settings, or a peer."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

import cf_tracker
from cf_tracker.box import Box
from cf_tracker.evaluation.detector import Detector, DetectorFeed
from cf_tracker.evaluation.peers import DETECTION_PEERS, PEER_NAMES, PEERS
from cf_tracker.evaluation.piped import PipedTracker
from cf_tracker.numeric.arrays import Frame
from cf_tracker.result import Result

START_OFFSETS = ((0.0, 0.0, 0.0, 0.0), (0.3, 0.3, 0.0, 0.0), (-0.3, 0.0, 0.5, 0.5))
"""Added to the first box. One slip can decide a clip, so scores are a mean over these starts."""


class SingleTracker(Protocol):
    """What our trackers and the peers have in common. Stamps are seconds."""

    def init(self, frame: Frame, box: Box, stamp: float) -> Result: ...

    def update(self, frame: Frame, stamp: float) -> Result: ...


@dataclass(frozen=True)
class Entrant:
    name: str
    preset: str = "default"
    settings: dict[str, Any] = field(default_factory=dict)
    starts: int = len(START_OFFSETS)
    models: Path | None = None
    """The folder of NanoTrack's files, if they are not in the user's cache."""

    def __post_init__(self) -> None:
        if not 1 <= self.starts <= len(START_OFFSETS):
            raise ValueError(f"starts must be from 1 to {len(START_OFFSETS)}, not {self.starts!r}")
        if self.is_peer and (self.settings or self.preset != "default"):
            raise ValueError(f"{self.name} has no presets or settings, so {self.label} is invalid")

    @property
    def is_peer(self) -> bool:
        return self.name in PEER_NAMES

    @property
    def takes_detections(self) -> bool:
        return self.name not in PEERS

    @property
    def label(self) -> str:
        """As it is written on the command line."""
        preset = [] if self.preset == "default" else [self.preset]
        settings = [
            f"{name}={','.join(map(str, value)) if isinstance(value, tuple) else value}"
            for name, value in sorted(self.settings.items())
        ]
        return ":".join([self.name, *preset, *settings])

    def create(self, detector: Detector | None = None) -> SingleTracker:
        """With a `detector`, ours run in the pipeline. A peer that takes none runs without it."""
        if not self.takes_detections:
            return PEERS[self.name](self.models)
        if self.is_peer:
            if detector is None:
                raise ValueError(f"{self.name} follows detections, so it needs --detections")
            return DetectorFeed(DETECTION_PEERS[self.name](detector.rate), detector)
        changes, base = self.settings, cf_tracker.tracker_settings(self.name, self.preset)
        if self.models and "model_dir" in base.declarations():
            changes = {"model_dir": self.models, **changes}
        if detector is None:
            return cf_tracker.create_tracker(self.name, self.preset, **changes)
        piped = PipedTracker(self.name, self.preset, base.changed(**changes), detector.delivery)
        return DetectorFeed(piped, detector)
