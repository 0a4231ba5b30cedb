"""Process-wide settings that keep the node to about one core, without long pauses."""

from __future__ import annotations

import ctypes
import gc
import os

from cf_tracker.host.threads import limit_blas_threads

_M_TRIM_THRESHOLD = -1
_M_MMAP_THRESHOLD = -3
_USUAL_COLLECTIONS = gc.get_threshold()


def tune_process() -> None:
    """Call before NumPy or OpenCV is imported. Limits that the user has set are kept."""
    limit_blas_threads(override=False)
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
    # By default glibc returns each image's buffer to the kernel, and faulting the next one in
    # costs more than tracking does.
    libc = ctypes.CDLL(None)
    libc.mallopt(_M_MMAP_THRESHOLD, 32 << 20)
    libc.mallopt(_M_TRIM_THRESHOLD, 256 << 20)
    # Loading Numba makes many objects and little garbage. `settle_memory` undoes this.
    gc.set_threshold(50_000)


def settle_memory() -> None:
    """Call once start-up is over. A full collection of Numba's objects would outlast a frame."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(*_USUAL_COLLECTIONS)
