"""Where compiled kernels and downloaded weights are kept."""

from __future__ import annotations

import os
from pathlib import Path


def user_cache(parent: str | None = None) -> Path:
    """This package's folder in `parent`, or else in the user's cache. It may not exist yet."""
    # Unlike Path.home(), this does not raise for a container's user who has no home.
    home_cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    return Path(parent or home_cache, "cf_tracker")
