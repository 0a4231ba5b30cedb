"""All that the identity knows of one box: its colours and, with a network, its form."""

from __future__ import annotations

import functools

import numpy as np

from cf_tracker.box import Box
from cf_tracker.locators.interface import Network
from cf_tracker.numeric.arrays import Floats, Frame
from cf_tracker.tracking.signature import signature

_COLOURS, _FORM = np.float32(0.63), np.float32(0.67)
"""The length of each part of the joined view."""


class Portrait:
    """It holds its frame, so must not be kept beyond the update."""

    def __init__(self, frame: Frame, box: Box, network: Network | None) -> None:
        self.colours = signature(frame, box)
        self._source = frame, box, network

    @functools.cached_property
    def views(self) -> list[Floats]:
        """The colours; then, with a network, those joined to its features. Few boxes need that."""
        frame, box, network = self._source
        if network is None:
            return [self.colours]
        form = network.features(frame, box)
        scale = _FORM / np.float32(np.linalg.norm(form) + 1e-6)
        return [self.colours, np.concatenate([_COLOURS * self.colours, scale * form])]
