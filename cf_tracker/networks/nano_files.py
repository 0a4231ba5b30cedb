"""NanoTrack's weights (Honglin Chu, Apache-2.0)."""

from __future__ import annotations

import shlex
from pathlib import Path

from cf_tracker.networks.downloads import Folder, PinnedFile

UPSTREAM = (
    "https://raw.githubusercontent.com/HonglinChu/SiamTrackers/"
    "248663fde6bf7c40190cf10ee396d5662919ecd3/NanoTrack/models"
)
BACKBONE = PinnedFile(
    "nanotrackv2/nanotrack_backbone_sim.onnx",
    1_056_849,
    "530bdd0cd00f19afab79a863e71ba71e3312395a5dc9151af675082bdaaa2fc4",
)
HEAD = PinnedFile(
    "nanotrackv2/nanotrack_head_sim.onnx",
    726_198,
    "0d8c0637be849f092cc7236cae02e55c8b9455ebe37ba50601d6115db4247cd9",
)


def find(file: PinnedFile, chosen: Folder = None) -> tuple[Path, bytes]:
    """Its path and content, or a ValueError with the command that gets it."""
    try:
        return file.find(chosen)
    except ValueError as fault:
        option = f" --models {shlex.quote(str(chosen))}" if chosen else ""
        raise ValueError(
            f"the network's file {fault}; run: cf-tracker models fetch{option}"
        ) from None
