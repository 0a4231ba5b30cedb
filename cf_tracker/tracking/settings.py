"""The settings that every tracker has."""

from __future__ import annotations

import math
from dataclasses import dataclass

from cf_tracker.settings import Settings, setting


@dataclass(frozen=True)
class TrackSettings(Settings):
    """When the target counts as lost, and what is done about it."""

    recover: bool = setting(
        False,
        "Let confidence steer: guard learning, coast, search, follow rivals, use detections, and "
        "learn by time rather than by frame.",
    )
    lose_below: float = setting(
        0.5, "Confidence under which `tracking` ends. More is safer.", within=(0.05, 0.99)
    )
    regain_above: float = setting(
        0.8, "Confidence that a found target needs. More is safer.", within=(0.05, 0.999)
    )
    coast_for: float = setting(
        0.5, "An unseen target is `coasting` this long, then `lost`.", unit="s", within=(0, 60)
    )
    give_up_after: float = setting(
        math.inf, "Stop searching for a target unseen this long.", unit="s", within=(0, math.inf)
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.regain_above < self.lose_below:
            raise ValueError(
                f"regain_above={self.regain_above} must be at least lose_below={self.lose_below}"
            )
