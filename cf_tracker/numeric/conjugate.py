"""Preconditioned conjugate gradients (Polak-Ribière) that can resume on a changed problem."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from cf_tracker.numeric.arrays import Floats
from cf_tracker.numeric.spectra import dot


class Momentum(NamedTuple):
    """Where the last step left off."""

    direction: Floats
    residual: Floats
    rho: float


def descend(
    apply: Callable[[Floats], Floats],
    residual: Floats,
    inverse_diagonal: Floats,
    weights: Floats,
    steps: int,
    momentum: Momentum | None = None,
) -> tuple[Floats, Momentum | None]:
    """An approximate solution of `apply(x) = residual`, for flat vectors.

    `apply` is symmetric and positive under the inner product with `weights`.
    """
    solution = np.zeros_like(residual)
    for _ in range(steps):
        direction = residual * inverse_diagonal
        rho = dot(residual, direction, weights)
        if not rho > 1e-30:
            break
        if momentum:
            beta = (rho - dot(momentum.residual, direction, weights)) / momentum.rho
            direction += max(beta, 0.0) * momentum.direction
        image = apply(direction)
        curvature = dot(direction, image, weights)
        if not curvature > 1e-30:
            break
        length = dot(direction, residual, weights) / curvature
        momentum = Momentum(direction, residual, rho)
        solution += length * direction
        residual = residual - length * image
    return solution, momentum
