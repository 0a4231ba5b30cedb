"""NanoTrack's weights (Honglin Chu, Apache-2.0): where they are kept, and how they get there."""

from __future__ import annotations

import hashlib
import http.client
import shlex
import urllib.request
from pathlib import Path

from cf_tracker.host.cache import user_cache
from cf_tracker.host.files import replacing

UPSTREAM = (
    "https://raw.githubusercontent.com/HonglinChu/SiamTrackers/"
    "248663fde6bf7c40190cf10ee396d5662919ecd3/NanoTrack/models"
)
BACKBONE, HEAD = "nanotrackv2/nanotrack_backbone_sim.onnx", "nanotrackv2/nanotrack_head_sim.onnx"
SHA256 = {
    BACKBONE: "530bdd0cd00f19afab79a863e71ba71e3312395a5dc9151af675082bdaaa2fc4",
    HEAD: "0d8c0637be849f092cc7236cae02e55c8b9455ebe37ba50601d6115db4247cd9",
}

_MAX_BYTES = 4 * 2**20
"""Read of any one file; the larger has 1.1 MB."""
_TIMEOUT = 30


def model_folder(chosen: str | Path | None = None) -> Path:
    """The chosen folder, or else the one in the user's cache."""
    if chosen:
        return Path(chosen).expanduser()
    return user_cache() / "models"


def read(name: str, chosen: str | Path | None = None) -> bytes:
    """One file of `SHA256`, or a ValueError with the command that gets it."""
    path = model_folder(chosen) / name
    try:
        with path.open("rb") as file:
            content = file.read(_MAX_BYTES)
    except OSError as error:
        fault = f"cannot be read ({error.strerror})"
    else:
        if _is_intact(name, content):
            return content
        fault = "is corrupt (its SHA-256 differs)"
    option = f" --models {shlex.quote(str(chosen))}" if chosen else ""
    raise ValueError(f"the network's file {path} {fault}; run: cf-tracker models fetch{option}")


def fetch(name: str, chosen: str | Path | None = None, source: str = UPSTREAM) -> bool:
    """Download one file unless it is there and intact; True if it was downloaded."""
    path, url = model_folder(chosen) / name, f"{source.rstrip('/')}/{name}"
    try:
        read(name, chosen)
    except ValueError:
        pass
    else:
        return False
    try:
        with urllib.request.urlopen(url, timeout=_TIMEOUT) as response:
            content = response.read(_MAX_BYTES)
    except (OSError, http.client.HTTPException) as error:
        raise OSError(f"cannot download {url}: {error}") from None
    if not _is_intact(name, content):
        raise ValueError(f"{url} is not the expected file (its SHA-256 differs); it was not kept")
    # Private, because the kernel cache shares this folder and refuses one that others can write.
    model_folder(chosen).parent.mkdir(mode=0o777 if chosen else 0o700, parents=True, exist_ok=True)
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as scratch:
        scratch.write_bytes(content)
    return True


def _is_intact(name: str, content: bytes) -> bool:
    return hashlib.sha256(content).hexdigest() == SHA256[name]
