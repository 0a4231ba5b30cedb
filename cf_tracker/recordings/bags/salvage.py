"""Reads ROS 2 storage files from the start, without the index that a clean close writes."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from mcap.records import Channel, Message, Schema
from mcap.stream_reader import StreamReader

from cf_tracker.recordings.bags.chunks import MAX_RECORD_BYTES


class Source(NamedTuple):
    """What a stored message is, and where it was published."""

    topic: str
    kind: str
    definition: str = ""
    """The text of its .msg files, if the bag embeds it."""
    foreign: str = ""
    """The encoding of its messages, if that is not ROS's."""


Stored = tuple[Source, int, bytes | None]
"""A message's source, its time of recording in nanoseconds, and its bytes unless they are lost."""


def mcap_source(channel: Channel, schemas: Mapping[int, Schema]) -> Source:
    schema = schemas.get(channel.schema_id)
    definition = schema.data.decode() if schema and schema.encoding == "ros2msg" else ""
    foreign = "" if channel.message_encoding == "cdr" else channel.message_encoding
    return Source(channel.topic, schema.name if schema else "", definition, foreign)


def scan_mcap(path: Path) -> Iterator[Stored]:
    """Yields what is whole, then raises whatever the damage causes."""
    schemas: dict[int, Schema] = {}
    sources: dict[int, Source] = {}
    with path.open("rb") as file:
        reader = StreamReader(file, validate_crcs=True, record_size_limit=MAX_RECORD_BYTES)
        for record in reader.records:
            if isinstance(record, Schema):
                schemas[record.id] = record
            elif isinstance(record, Channel):
                sources[record.id] = mcap_source(record, schemas)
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
