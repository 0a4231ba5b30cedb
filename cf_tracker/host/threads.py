"""Holds the numerical libraries to one thread."""

from __future__ import annotations

import os

_BLAS_LIMITS = ("MKL_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS")


def limit_blas_threads(*, override: bool) -> None:
    """Call before NumPy is imported. A limit that the user has set is kept unless `override`."""
    for name in _BLAS_LIMITS:
        if override or name not in os.environ:
            os.environ[name] = "1"
