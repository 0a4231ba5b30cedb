"""Output files that appear whole or not at all."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from cf_tracker.host.files import replacing


def check_outputs(outputs: Iterable[Path], inputs: Iterable[Path], overwrite: bool) -> None:
    """Raise unless each of `outputs` can be written and is no input and no other output."""
    taken = {path.resolve() for path in inputs}
    for path in outputs:
        if path.resolve() in taken:
            raise ValueError(f"{path} is also an input or another output; choose another name")
        taken.add(path.resolve())
        if not path.resolve().parent.is_dir():
            raise FileNotFoundError(f"cannot write {path}: there is no folder {path.parent}")
        if not os.access(path.resolve().parent, os.W_OK):
            raise PermissionError(f"cannot write {path}: its folder is read-only")
        if path.exists() and not path.is_file():
            raise ValueError(f"cannot write {path}: it is not a regular file")
        if path.exists() and not overwrite:
            raise FileExistsError(f"{path} exists; choose another name or allow overwriting")


@contextmanager
def new_file(path: Path, overwrite: bool = False) -> Iterator[Path]:
    """A scratch path that becomes `path` if the block ends without an exception."""
    check_outputs([path], [], overwrite)
    with replacing(path.resolve(), path.suffix) as scratch:
        yield scratch
        check_outputs([path], [], overwrite)
