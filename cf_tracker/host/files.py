"""Writing a file so that no reader ever sees a part of it."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(target: Path, suffix: str = "") -> Iterator[Path]:
    """A scratch path, ending in `suffix`, that replaces `target` unless the block raises."""
    with tempfile.TemporaryDirectory(prefix=".cf-tracker-", dir=target.parent) as folder:
        scratch = Path(folder, "partial" + suffix)
        yield scratch
        scratch.replace(target)
