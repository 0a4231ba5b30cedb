"""ECO's factorised convolution: the filter f and the projection P of its channels, fitted together.

Each Gauss-Newton step linearises (x P)^H f in both, and solves for f and the change of P.
"""

from __future__ import annotations

import functools
import math

import numpy as np

from cf_tracker.filters.normal import NormalEquations
from cf_tracker.filters.solver import correlate
from cf_tracker.numeric.arrays import Floats
from cf_tracker.numeric.conjugate import descend
from cf_tracker.numeric.matrix import multiply
from cf_tracker.numeric.spectra import add_product, conjugate, product

_INNER_STEPS = 15
_REGULARISATION = 1e-7
_CAUTION = 40.0
"""The preconditioner's factor for P."""


def factorise(
    sample: Floats, projection: Floats, equations: NormalEquations, cells: int, steps: int
) -> tuple[Floats, Floats]:
    """(f, P) for an uncompressed spectrum. Zeros of `projection` stay, to keep blocks apart."""
    wanted, free = equations.wanted, (projection != 0).astype(np.float32)
    rows = sample.reshape(-1, sample.shape[2])
    shape = *sample.shape[:2], projection.shape[1]
    size, weights = math.prod(shape), equations.weights.reshape(shape)
    # The paper's norms are sums over Fourier coefficients, which are the DFT's over `cells`.
    damping = _REGULARISATION * cells
    label_energy = float((wanted * wanted * weights[:, :, 0]).sum())
    diagonal = _CAUTION * (2 * label_energy / len(projection) + damping)
    metric = np.concatenate([equations.weights, np.ones(free.size, np.float32)])

    def gradient(x: Floats, f: Floats, error: Floats, penalised: Floats, p: Floats) -> Floats:
        for_filter = equations.penalty(penalised)
        add_product(for_filter, x, error, 1.0)
        pulled = (product(f, conjugate(error)) * weights).reshape(len(rows), -1)
        for_projection = (multiply(rows.T, pulled) + damping * p) * free
        return np.concatenate([for_filter.ravel(), for_projection.ravel()])

    def curvature(x: Floats, f: Floats, step: Floats) -> Floats:
        df, dp = step[:size].reshape(shape), step[size:].reshape(free.shape)
        change = correlate(x, df) + correlate(multiply(rows, dp).reshape(shape), f)
        return gradient(x, f, change, df, dp)

    f = np.zeros(shape, np.float32)
    first = multiply(rows, projection).reshape(shape)
    for_projection = np.full(free.size, 1 / diagonal, np.float32)
    scaling = np.concatenate([equations.inverse_diagonal(first * first), for_projection])
    for _ in range(steps):
        x = multiply(rows, projection).reshape(shape)
        residual = -gradient(x, f, correlate(x, f) - wanted, f, projection)
        apply = functools.partial(curvature, x, f)
        step = descend(apply, residual, scaling, metric, _INNER_STEPS)[0]
        f, projection = f + step[:size].reshape(shape), projection + step[size:].reshape(free.shape)
    return f, projection
