"""What default presets add to their paper's algorithm."""

from __future__ import annotations

from typing import Any

SCALE_FILTER: dict[str, Any] = {
    "scale_samples": 7,
    "scale_step": 1.07,
    "size_sigma": 0.8,
    "size_context": 1.05,
    "size_rate": 0.02,
    "size_subdivisions": 16,
    "size_enlarge": True,
    "size_centring": 0.85,
    "size_anchor": 0.15,
    "size_in_view": 0.98,
    "size_interval": 3,
}
"""Also for algorithms without a size: a box that keeps its first one ends up holding scenery."""

SHARED_DEFAULTS: dict[str, Any] = {
    **SCALE_FILTER,
    "recover": True,
    "channels": 16,
    "pool_colour": True,
    "gradient_noise": 2.5,
    "stretch": 0.4,
    "smooth_above": 3.0,
    "label_sigma": 0.06,
    "histogram_weight": 0.58,
    "motion_prior": 0.15,
    "aspect_samples": 5,
    "aspect_step": 1.07,
}
