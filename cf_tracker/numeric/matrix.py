"""Products of small matrices.

BLAS is avoided: on a robot it may be the unoptimised reference build, or start a thread per core.
"""

from __future__ import annotations

import numpy as np

from cf_tracker.numeric.arrays import Floats
from cf_tracker.numeric.jit import kernel
from cf_tracker.numeric.lanes import LANES, load, splat, store


@kernel("f4[:, :, ::1](f4[:, :], f4[:, :, ::1])")
def multiply_each(left: Floats, rights: Floats) -> Floats:
    """`left @ rights`, shapes (m, k) and (count, k, n), with n of at least `LANES`."""
    rows, depth = left.shape
    count, _, columns = rights.shape
    if rights.shape[1] != depth or columns < LANES:
        raise ValueError("matrix shapes do not fit")
    out = np.empty((count, rows, columns), np.float32)
    for item in range(count):
        # Blocks of 4 rows by 2 vectors stay in registers. At the edges they overlap.
        for column in range(0, columns, 2 * LANES):
            j0 = min(column, columns - LANES)
            j1 = min(column + LANES, columns - LANES)
            for i0 in range(0, rows, 4):
                i1, i2, i3 = min(i0 + 1, rows - 1), min(i0 + 2, rows - 1), min(i0 + 3, rows - 1)
                a0 = a1 = a2 = a3 = b0 = b1 = b2 = b3 = splat(0.0)
                for k in range(depth):
                    start = (item * depth + k) * columns
                    a, b = load(rights, start + j0), load(rights, start + j1)
                    weight = splat(left[np.uintp(i0), k])
                    a0, b0 = a0 + weight * a, b0 + weight * b
                    weight = splat(left[np.uintp(i1), k])
                    a1, b1 = a1 + weight * a, b1 + weight * b
                    weight = splat(left[np.uintp(i2), k])
                    a2, b2 = a2 + weight * a, b2 + weight * b
                    weight = splat(left[np.uintp(i3), k])
                    a3, b3 = a3 + weight * a, b3 + weight * b
                first = item * rows
                store(out, (first + i0) * columns + j0, a0)
                store(out, (first + i0) * columns + j1, b0)
                store(out, (first + i1) * columns + j0, a1)
                store(out, (first + i1) * columns + j1, b1)
                store(out, (first + i2) * columns + j0, a2)
                store(out, (first + i2) * columns + j1, b2)
                store(out, (first + i3) * columns + j0, a3)
                store(out, (first + i3) * columns + j1, b3)
    return out


@kernel("f4[:, ::1](f4[:, :], f4[:, ::1])")
def multiply(left: Floats, right: Floats) -> Floats:
    """`left @ right`; `left` may have any strides."""
    product: Floats = multiply_each(left, right.reshape((1, right.shape[0], right.shape[1])))[0]
    return product


@kernel("void(f4[::1], f4[::1], f4)")
def blend(model: Floats, sample: Floats, rate: float) -> None:
    """Move `model` toward `sample` by the share `rate`."""
    for i in range(model.size):
        model[i] += rate * (sample[i] - model[i])
