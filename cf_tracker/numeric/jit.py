"""Compiles kernels when their module is imported, through a cache that cannot go stale."""

from __future__ import annotations

import functools
import hashlib
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

from cf_tracker.host.cache import user_cache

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
        folder = cache_folder()
        users_folder = numba.config.CACHE_DIR
        # Numba reads this once, while decorating. It notices edits only to a kernel's own file,
        # and only by time stamp, so the folder's name covers the source of all that is called.
        numba.config.CACHE_DIR = f"{folder}/{_fingerprint(function)}"
        try:
            decorate = numba.njit(signature, cache=folder is not None, **_OPTIONS)
            return cast(_FunctionT, decorate(function))
        finally:
            numba.config.CACHE_DIR = users_folder

    return compiled


def helper(function: _FunctionT) -> _FunctionT:
    """Mark a function that only kernels call; it is compiled into each of them."""
    return cast(_FunctionT, numba.njit(inline="always", **_OPTIONS)(function))


@functools.cache
def cache_folder() -> Path | None:
    """The first usable cache folder, or None to compile on every start."""
    user = os.getuid()
    candidates = [
        user_cache(os.environ.get("NUMBA_CACHE_DIR")),
        Path(os.environ.get("TMPDIR") or "/tmp", f"cf_tracker-{user}"),
    ]
    for folder in candidates:
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            status = folder.lstat()
            tempfile.TemporaryFile(dir=folder).close()
        except OSError:
            continue
        # The cache holds machine code, so nobody else may be able to put any there.
        if status.st_uid == user and not status.st_mode & 0o022:
            return folder / f"kernels-{numba.__version__}{'-checked' if CHECKED else ''}"
    return None


def _fingerprint(function: Callable[..., Any]) -> str:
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
