"""Where compiled kernels and downloaded weights are kept."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from cf_tracker.host.files import expanded, write_whole


def cache_folders(parent: str | None = None) -> list[Path]:
    """This package's folder in `parent` or else in the user's cache, then a temporary one.

    They may not exist yet. A container's user who has no home gets only the last.
    """
    own = expanded(parent or os.environ.get("XDG_CACHE_HOME") or "~/.cache") / "cf_tracker"
    temporary = Path(os.environ.get("TMPDIR") or "/tmp", f"cf_tracker-{os.getuid()}")
    return [temporary] if str(own).startswith("~") else [own, temporary]


def is_private(folder: Path) -> bool:
    """Whether it exists, and nobody but this user or root can put files there."""
    try:
        status = folder.lstat()
    except OSError:
        return False
    return status.st_uid in (os.getuid(), 0) and not status.st_mode & 0o022


def store(folders: Iterable[Path], name: str, content: bytes) -> Path:
    """Write a file in the first private folder that takes it, or raise an OSError with why not."""
    faults = []
    for folder in folders:
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if is_private(folder):
                return write_whole(folder / name, content)
            faults.append(f"{folder} (a link, or other users can write there)")
        except OSError as error:  # noqa: PERF203
            faults.append(f"{folder} ({error.strerror})")
    raise OSError(f"cannot write to {' or '.join(faults)}")
