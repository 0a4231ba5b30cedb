"""Reads ROS 2 storage files from the start, without the index that a clean close writes."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from mcap.records import Channel, Message, Schema
from mcap.stream_reader import StreamReader

MAX_RECORD_BYTES = 2**30


class Source(NamedTuple):
    """What a stored message is, and where it was published."""

    topic: str
    kind: str
    definition: str = ""
    """The text of its .msg files, if the bag embeds it."""


Stored = tuple[Source, int, bytes]
"""A message's source, its time of recording in nanoseconds, and its bytes."""


def scan_mcap(path: Path) -> Iterator[Stored]:
    """Yields what is whole, then raises whatever the damage causes."""
    schemas: dict[int, Schema] = {}
    sources: dict[int, Source] = {}
    with path.open("rb") as file:
        reader = StreamReader(file, validate_crcs=True, record_size_limit=MAX_RECORD_BYTES)
        for record in reader.records:
            if isinstance(record, Schema):
                schemas[record.id] = record
            elif isinstance(record, Channel) and record.schema_id in schemas:
                schema = schemas[record.schema_id]
                definition = schema.data.decode() if schema.encoding == "ros2msg" else ""
                sources[record.id] = Source(record.topic, schema.name, definition)
            elif isinstance(record, Message) and record.channel_id in sources:
                yield sources[record.channel_id], record.log_time, record.data


def scan_sqlite(path: Path) -> Iterator[Stored]:
    """Yields what is whole, then raises whatever the damage causes."""
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)) as database:
        # Otherwise SQLite refuses a file that is shorter than its header says.
        database.execute("PRAGMA writable_schema = ON")
        topics = database.execute("SELECT id, name, type FROM topics")
        sources = {key: Source(name, kind) for key, name, kind in topics}
        rows = database.execute("SELECT topic_id, timestamp, data FROM messages ORDER BY id")
        for key, time, data in rows:
            yield sources[key], time, data
