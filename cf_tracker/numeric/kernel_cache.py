"""Keeps a compiled kernel on disk, in a file that is either whole or ignored.

Numba's own cache raises on a damaged index or a full disk, reads no folder that it cannot write,
and runs damaged machine code.
"""

from __future__ import annotations

import contextlib
import functools
import hashlib
import logging
import os
import pickle
import sys
from typing import Any

import numba
from numba.core import caching, compiler, serialize

from cf_tracker.host.cache import cache_folders, is_private, store

_FOLDERS = cache_folders(os.environ.get("NUMBA_CACHE_DIR"))
_DIGEST_BYTES = hashlib.sha256().digest_size


class KernelCache(caching.NullCache):
    """For one function. `fingerprint` must change whenever its source or a callee's does."""

    def __init__(self, name: str, fingerprint: str) -> None:
        self._name, self._fingerprint = name, fingerprint

    def load_overload(self, signature: Any, context: Any) -> Any:
        """The compiled kernel, or None to have it compiled."""
        context.refresh()
        name = self._file_name(signature, context)
        # The file holds machine code, so nobody else may have been able to put it there.
        for folder in filter(is_private, _FOLDERS):
            with contextlib.suppress(OSError):
                content = (folder / name).read_bytes()
                digest, code = content[:_DIGEST_BYTES], content[_DIGEST_BYTES:]
                if hashlib.sha256(code).digest() == digest:
                    return compiler.CompileResult._rebuild(context, *pickle.loads(code))
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:
            raise TypeError(f"{self._name} holds addresses of this process; pass large arrays in")
        code = serialize.dumps(compiled._reduce())
        name = self._file_name(signature, compiled.target_context)
        try:
            store(_FOLDERS, name, hashlib.sha256(code).digest() + code)
        except OSError as error:
            _warn_once(f"kernels will be compiled again at the next start: {error}")

    def _file_name(self, signature: Any, context: Any) -> str:
        machine = sys.implementation.cache_tag, context.codegen().magic_tuple()
        key = repr((self._fingerprint, signature, bool(numba.config.BOUNDSCHECK), machine))
        digest = hashlib.sha256(key.encode()).hexdigest()[:16]
        return f"kernels-{numba.__version__}/{self._name}-{digest}.nbc"


@functools.cache
def _warn_once(text: str) -> None:
    logging.getLogger(__name__).warning(text)
