"""Compiles kernels when their module is imported, through a cache that cannot go stale."""

from __future__ import annotations

import functools
import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

from cf_tracker.numeric.kernel_cache import KernelCache

CHECKED = bool(numba.config.BOUNDSCHECK)
"""Whether kernels raise an IndexError for an index out of bounds: `NUMBA_BOUNDSCHECK=1`."""

_FunctionT = TypeVar("_FunctionT", bound=Callable[..., Any])

# NaN and infinity keep their meaning: only reordering and fusing are allowed.
_OPTIONS = {
    "fastmath": {"reassoc", "contract", "arcp", "nsz"},
    "error_model": "numpy",
    "nogil": True,
}


def kernel(signature: str) -> Callable[[_FunctionT], _FunctionT]:
    """Compile a function for one signature, now. Other argument types raise, never compile."""

    def compiled(function: _FunctionT) -> _FunctionT:
        dispatcher = numba.njit(**_OPTIONS)(function)
        name = f"{function.__module__}.{function.__qualname__}"
        dispatcher._cache = KernelCache(name, _fingerprint(function))
        dispatcher.compile(signature)
        dispatcher.disable_compile()
        return cast(_FunctionT, dispatcher)

    return compiled


def helper(function: _FunctionT) -> _FunctionT:
    """Mark a function that only kernels call; it is compiled into each of them."""
    return cast(_FunctionT, numba.njit(inline="always", **_OPTIONS)(function))


def _fingerprint(function: Callable[..., Any]) -> str:
    """Covers the source of `function` and of all that it calls, in whichever file."""
    digest = hashlib.sha256(
        _source_digest(__file__) + _source_digest(function.__code__.co_filename)
    )
    for name in function.__code__.co_names:
        used = function.__globals__.get(name)
        if hasattr(used, "py_func"):
            digest.update(_fingerprint(used.py_func).encode())  # type: ignore[union-attr]
        elif hasattr(used, "_defn"):  # an intrinsic
            digest.update(_source_digest(used._defn.__code__.co_filename))  # type: ignore[union-attr]
        elif isinstance(used, (int, float)):
            digest.update(repr(used).encode())
    return digest.hexdigest()[:16]


@functools.cache
def _source_digest(path: str) -> bytes:
    return hashlib.sha256(Path(path).read_bytes()).digest()
