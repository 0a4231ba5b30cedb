"""ECO's memory: a few weighted samples, of which the most alike are merged."""

from __future__ import annotations

import numpy as np

from cf_tracker.numeric.arrays import Array, Floats
from cf_tracker.numeric.matrix import blend
from cf_tracker.numeric.spectra import dot

_FORGOTTEN_AFTER = 2
"""A sample is dropped when it has faded for this many times the memory's size in frames."""


class SampleSpace:
    """Samples are replaced and never changed, so forks share them."""

    def __init__(self, first: Floats, size: int, metric: Floats) -> None:
        self._size, self._metric = size, metric
        self.samples, self.weights = [first], np.ones(1)
        self._gram = np.full((1, 1), dot(first.ravel(), first.ravel(), metric))

    def add(self, sample: Floats, rate: float) -> None:
        samples, weights = [*self.samples, sample], np.append(self.weights * (1 - rate), rate)
        gram = np.zeros((len(samples), len(samples)))
        gram[:-1, :-1] = self._gram
        gram[-1] = gram[:, -1] = [dot(x.ravel(), sample.ravel(), self._metric) for x in samples]
        kept = np.arange(len(samples))
        if len(samples) > self._size:
            dropped = int(weights.argmin())
            if weights[dropped] > rate * (1 - rate) ** (_FORGOTTEN_AFTER * self._size):
                dropped = _merge_nearest(samples, weights, gram)
            kept = np.delete(kept, dropped)
        self.samples, self._gram = [samples[i] for i in kept], gram[np.ix_(kept, kept)]
        self.weights = weights[kept] / weights[kept].sum()


def _merge_nearest(samples: list[Floats], weights: Array, gram: Array) -> int:
    """Fold one of the two nearest samples into the other, and return its index."""
    distances = gram.diagonal() + gram.diagonal()[:, None] - 2 * gram
    np.fill_diagonal(distances, np.inf)
    i, j = divmod(int(distances.argmin()), len(samples))
    weights[i] += weights[j]
    share = weights[j] / weights[i]
    samples[i] = samples[i].copy()
    blend(samples[i].ravel(), samples[j].ravel(), share)
    gram[i] += share * (gram[j] - gram[i])
    gram[:, i] += share * (gram[:, j] - gram[:, i])
    return j
