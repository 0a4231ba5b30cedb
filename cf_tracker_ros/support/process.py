"""Process-wide settings that keep the node to about one core, without long pauses."""

from __future__ import annotations

import ctypes
import gc
import importlib
import os
import sys

_THREAD_LIMITS = (
    "MKL_NUM_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "OPENCV_FOR_THREADS_NUM",
)
_M_TRIM_THRESHOLD = -1
_M_MMAP_THRESHOLD = -3
_USUAL_COLLECTIONS = gc.get_threshold()


def tune_process() -> None:
    """Call before NumPy or OpenCV is imported. Limits that the user has set are kept."""
    for name in _THREAD_LIMITS:
        os.environ.setdefault(name, "1")
    # By default glibc returns each image's buffer to the kernel, and faulting the next one in
    # costs more than tracking does.
    libc = ctypes.CDLL(None)
    libc.mallopt(_M_MMAP_THRESHOLD, 32 << 20)
    libc.mallopt(_M_TRIM_THRESHOLD, 256 << 20)
    # Loading Numba makes many objects and little garbage. `settle_memory` undoes this.
    gc.set_threshold(50_000)


def load_numba() -> None:
    """Numba imports these two only to see whether they exist, which takes 0.3 s."""
    hidden = [name for name in ("coverage", "scipy.linalg") if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        importlib.import_module("numba.np.arraymath")
    finally:
        for name in hidden:
            del sys.modules[name]


def settle_memory() -> None:
    """Call once start-up is over. A full collection of Numba's objects would outlast a frame."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(*_USUAL_COLLECTIONS)
