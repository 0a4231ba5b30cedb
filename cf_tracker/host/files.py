"""Paths, and writing a file so that no reader ever sees a part of it."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def expanded(path: str | Path) -> Path:
    """With `~` replaced. Unlike `Path.expanduser`, it leaves that of a user who has no home."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


@contextmanager
def replacing(target: Path, suffix: str = "") -> Iterator[Path]:
    """A scratch path, ending in `suffix`, that replaces `target` unless the block raises."""
    with tempfile.TemporaryDirectory(prefix=".cf-tracker-", dir=target.parent) as folder:
        scratch = Path(folder, "partial" + suffix)
        yield scratch
        scratch.replace(target)


def write_whole(path: Path, content: bytes) -> Path:
    """Write a file and its folders. A failure leaves no part of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as scratch:
        scratch.write_bytes(content)
    return path
