"""The tracker node's own parameters, which change no tracking result."""

from __future__ import annotations

from dataclasses import dataclass

from cf_tracker.settings import Settings, setting


@dataclass(frozen=True)
class NodeSettings(Settings):
    auto_activate: bool = setting(
        True, "Configure and activate at start-up; false leaves that to a lifecycle manager."
    )
    image_transport: str = setting(
        "raw",
        "compressed reads JPEG or PNG from the image topic's name plus /compressed.",
        choices=("raw", "compressed"),
    )
    image_reliability: str = setting(
        "auto",
        "How to subscribe to images. auto is reliable unless a publisher is best-effort.",
        choices=("auto", "reliable", "best_effort"),
    )
    camera_timeout: float = setting(
        1.0,
        "Without a usable image for this long, tracks are reported lost until the next one.",
        unit="s",
        within=(0.1, 60.0),
    )
    debug_image_rate: float = setting(
        10.0, "The most debug images a second; 0 for none.", unit="Hz", within=(0.0, 60.0)
    )
