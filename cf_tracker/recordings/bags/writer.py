"""ROS 2 bags in MCAP, with the definitions of their messages embedded."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rosbags.interfaces import Connection
from rosbags.rosbag2 import StoragePlugin, Writer

from cf_tracker.recordings.bags.definitions import known_types
from cf_tracker.recordings.output import new_file

WriteMessage = Callable[[str, int, Any], None]
"""Takes a topic, the time of recording in nanoseconds, and a message of the `known_types`."""

BAG_SUFFIXES = (".mcap", "")
"""One file, or a folder with metadata.yaml."""


@contextmanager
def new_bag(path: Path, overwrite: bool = False) -> Iterator[WriteMessage]:
    """The bag appears when the block ends well. A folder is never replaced."""
    if path.suffix.lower() not in BAG_SUFFIXES:
        raise ValueError(f"the name of bag {path} must end in .mcap, or have no dot for a folder")
    if not path.suffix and path.exists():
        raise FileExistsError(f"{path} exists; choose another name for the bag's folder")
    types = known_types()
    connections: dict[str, Connection] = {}
    with new_file(path, overwrite) as scratch:
        # The name goes into the bag's metadata, which is UTF-8.
        folder = scratch.parent / "bag" / path.stem.encode(errors="replace").decode()
        # Version 9 changed how metadata.yaml spells QoS, which Humble and Iron cannot read.
        with Writer(folder, version=8, storage_plugin=StoragePlugin.MCAP) as writer:

            def write(topic: str, time: int, message: Any) -> None:
                kind = message.__msgtype__
                if topic not in connections:
                    connections[topic] = writer.add_connection(topic, kind, typestore=types)
                writer.write(connections[topic], time, types.serialize_cdr(message, kind))

            yield write
        (folder / f"{folder.name}.mcap" if path.suffix else folder).rename(scratch)
