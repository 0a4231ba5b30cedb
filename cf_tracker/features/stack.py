"""Turns a patch into the channels that a filter sees: fHOG, grey and colour names, compressed."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from cf_tracker.features import colour_names, hog
from cf_tracker.imaging.sampling import halved, unpacked
from cf_tracker.numeric.arrays import Floats, Patch
from cf_tracker.numeric.lanes import LANES
from cf_tracker.numeric.matrix import multiply
from cf_tracker.settings import Settings, setting


@dataclass(frozen=True)
class GradientSettings(Settings):
    """How fHOG is normalised."""

    gradient_noise: float = setting(
        0.0, "Gradients this weak are not normalised up.", unit="grey levels", within=(0, 50)
    )


@dataclass(frozen=True)
class StackSettings(GradientSettings):
    """What describes the target."""

    cell: int = setting(
        4, "Side of a feature cell in the resized window.", unit="px", within=(1, 8)
    )
    texture: bool = setting(True, "Use fHOG's four texture channels.")
    grey_gain: float = setting(1.0, "Weight of the grey channel.", within=(0, 10))
    colour_gain: float = setting(1.0, "Weight of the colour names; 0 drops them.", within=(0, 10))
    pool_colour: bool = setting(False, "Name the colour of 2x2 blocks, not of pixels; faster.")


@dataclass(frozen=True)
class FeatureSettings(StackSettings):
    """The same, with a choice to compress it."""

    channels: int = setting(
        0, "Principal components kept, 0 for all channels. More is slower.", within=(0, 32)
    )


class FeatureStack:
    """Describes patches of the size of the one it is built from, which also fixes its PCA."""

    def __init__(self, patch: Patch, settings: StackSettings) -> None:
        self._settings = settings
        self._shape = [(side - 2 * hog.MARGIN) // settings.cell for side in patch.shape]
        self._names = colour_names.table()
        gains = [1.0] * 27 + [float(settings.texture)] * 4 + [settings.grey_gain]
        if settings.colour_gain and is_coloured(patch):
            gains += [settings.colour_gain] * colour_names.CHANNELS
        self._gains = np.array(gains, np.float32)
        cells = self._shape[0] * self._shape[1]
        self._padded = np.zeros((len(gains) + -len(gains) % LANES, cells), np.float32)
        self._planes = self._padded[: len(gains)]
        self._projection = None
        if isinstance(settings, FeatureSettings) and settings.channels:
            selection = np.diag(gains).compress(np.array(gains) != 0, axis=1)
            projection = selection @ self._components(patch, selection)[:, : settings.channels]
            padding = (0, 0), (0, -projection.shape[1] % LANES)
            self._projection = np.ascontiguousarray(np.pad(projection, padding), "f4")

    def __call__(self, patch: Patch) -> Floats:
        """(rows, columns, channels) features. Uncompressed: fHOG, grey, then any colour names."""
        planes = self._describe(patch)
        if self._projection is not None:
            return multiply(planes.T, self._projection).reshape(*self._shape, -1)
        for channel in np.flatnonzero(self._gains != 1):
            planes[channel] *= self._gains[channel]
        return channels_last(self._padded, *self._shape)

    def _describe(self, patch: Patch) -> Floats:
        cell, margin = self._settings.cell, hog.MARGIN
        hog.describe(patch, 1, cell, self._settings.gradient_noise, self._planes)
        if len(self._planes) == hog.CHANNELS + 1 and not self._settings.grey_gain:
            return self._planes
        while self._settings.pool_colour and cell % 2 == 0:
            patch, cell, margin = halved(patch, margin), cell // 2, 0
        colour_names.describe(patch, margin, cell, self._names, self._planes[hog.CHANNELS :])
        return self._planes

    def _components(self, patch: Patch, selection: Floats) -> Floats:
        """Eigenvectors of the selected channels' second moments, weighted toward the target."""
        planes = self._describe(patch)
        weights = np.outer(*map(np.hanning, self._shape)).astype(np.float32).ravel() ** 2
        moments = multiply(planes * weights, np.ascontiguousarray(planes.T))
        vectors: Floats = np.linalg.eigh(selection.T @ moments @ selection)[1]
        return vectors[:, ::-1]


def channels_last(planes: Floats, rows: int, columns: int) -> Floats:
    """(channels, cells) as (rows, columns, channels)."""
    return np.asarray(cv2.transpose(planes), np.float32).reshape(rows, columns, -1)


def is_coloured(patch: Patch) -> bool:
    """False for a grey image, also one stored as three channels."""
    pixels = unpacked(patch)
    return bool(
        (pixels[..., 0] != pixels[..., 1]).any() or (pixels[..., 1] != pixels[..., 2]).any()
    )
