"""Every file that is downloaded: from a pinned revision, and checked whenever it is read."""

from __future__ import annotations

import contextlib
import hashlib
import http.client
import tempfile
import urllib.request
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from cf_tracker.host.cache import cache_folders, store
from cf_tracker.host.files import expanded, write_whole
from cf_tracker.networks.runtime import optional_module

Folder = str | Path | None
"""Of models, as the user chose it; empty for the cache."""

_IN_CACHE = "models"
_TIMEOUT = 30


class Source(Protocol):
    def get(self, file: PinnedFile) -> bytes:
        """What the source has under the file's name, unchecked, or an OSError."""


@dataclass(frozen=True)
class PinnedFile:
    name: str
    """Its path in a folder of models."""
    size: int
    sha256: str

    def find(self, chosen: Folder = None) -> tuple[Path, bytes]:
        """An intact copy's path and content, or a ValueError with the fault of the first place."""
        if chosen:
            return self.first_intact([expanded(chosen) / self.name])
        return self.first_intact(folder / _IN_CACHE / self.name for folder in cache_folders())

    def first_intact(self, paths: Iterable[Path]) -> tuple[Path, bytes]:
        faults = []
        for path in paths:
            try:
                with path.open("rb") as file:
                    content = file.read(self.size + 1)
            except OSError as error:  # noqa: PERF203
                faults.append(f"{path} cannot be read ({error.strerror})")
            else:
                if self._is_intact(content):
                    return path, content
                faults.append(f"{path} is corrupt (its SHA-256 differs)")
        raise ValueError(faults[0])

    def download(self, source: Source) -> bytes:
        content = source.get(self)
        if not self._is_intact(content):
            raise ValueError(
                f"{self.name} from {source} is not the expected file (its SHA-256 differs);"
                " it was not kept"
            )
        return content

    def keep(self, content: bytes, chosen: Folder = None) -> Path:
        """Put a download where `find` looks, or raise an OSError."""
        if not chosen:
            return store(cache_folders(), f"{_IN_CACHE}/{self.name}", content)
        path = expanded(chosen) / self.name
        try:
            return write_whole(path, content)
        except OSError as error:
            raise OSError(f"cannot write {path} ({error.strerror})") from None

    def _is_intact(self, content: bytes) -> bool:
        return hashlib.sha256(content).hexdigest() == self.sha256


@dataclass(frozen=True)
class WebFolder:
    url: str

    def __str__(self) -> str:
        return self.url

    def get(self, file: PinnedFile) -> bytes:
        url = f"{self.url.rstrip('/')}/{file.name}"
        try:
            with urllib.request.urlopen(url, timeout=_TIMEOUT) as response:
                return bytes(response.read(file.size + 1))
        except (OSError, http.client.HTTPException) as error:
            raise OSError(f"cannot download {url}: {error}") from None


@dataclass(frozen=True)
class HubRepository:
    """Hugging Face, through its client, so that the user's mirror and time-outs apply."""

    name: str
    commit: str

    def __str__(self) -> str:
        return self.name

    def get(self, file: PinnedFile) -> bytes:
        hub, name = optional_module("huggingface_hub", "deep"), Path(file.name).name
        with contextlib.suppress(OSError, ValueError):
            cached = hub.try_to_load_from_cache(self.name, name, revision=self.commit)
            if isinstance(cached, str):
                return file.first_intact([Path(cached)])[1]
        try:
            # Not in the client's cache, which may be the damaged or read-only one.
            with tempfile.TemporaryDirectory() as scratch:
                path = hub.hf_hub_download(
                    self.name, name, revision=self.commit, cache_dir=scratch, token=False
                )
                return Path(path).read_bytes()
        except Exception as error:  # the errors are those of whichever HTTP library the hub uses
            raise OSError(f"cannot download {self.name}: {error}") from error
