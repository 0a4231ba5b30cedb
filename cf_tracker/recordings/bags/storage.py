"""One storage file of a bag: whole, compressed or cut short."""

from __future__ import annotations

import shutil
import sqlite3
import tempfile
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import zstandard
from mcap.reader import SeekingReader
from mcap.summary import Summary
from rosbags import rosbag1, rosbag2
from rosbags.interfaces import Connection, MessageDefinitionFormat

from cf_tracker.recordings.bags.chunks import MAX_RECORD_BYTES, indexed_messages
from cf_tracker.recordings.bags.files import RENUMBERED, storage_kind
from cf_tracker.recordings.bags.salvage import Source, Stored, mcap_source, scan_mcap, scan_sqlite

_Read = Callable[[Collection[str]], Iterator[Stored]]

_SCANS = {"mcap": scan_mcap, "db3": scan_sqlite}
_REPAIRS = {
    "mcap": "`mcap recover FILE -o NEW.mcap`",
    "db3": "`sqlite3 FILE .recover | sqlite3 NEW.db3`",
    "bag": "`rosbag reindex` on a copy",
}


class StorageFile:
    """Never changes `path`. Damage is told to `warn`, and what it spares is read.

    Damaged bytes make the readers and their decompressors raise almost any exception, hence the
    broad handlers.
    """

    def __init__(self, path: Path, scratch: Path, warn: Callable[[str], object]) -> None:
        self.path = path
        self.kind = storage_kind(path)
        self.counts: Counter[Source] = Counter()
        self._warn = warn
        self._readable = self._prepared(Path(tempfile.mkdtemp(dir=scratch), f"part.{self.kind}"))
        self._read: _Read
        try:
            self._read = self._open_mcap() if self.kind == "mcap" else self._open_with_rosbags()
        except PermissionError:
            raise
        except Exception as error:  # noqa: BLE001
            self._read = self._scan
            self._survey(error)

    def messages(self, topics: Collection[str]) -> Iterator[Stored]:
        wanted = sum(count for source, count in self.counts.items() if source.topic in topics)
        read, cause = 0, ""
        try:
            for stored in self._read(topics) if wanted else ():
                read += 1
                yield stored
        except Exception as error:  # noqa: BLE001
            cause = f" ({_cause(error)})"
        if read < wanted:
            self._warn(
                f"{self.path} is damaged{cause}, so only {read} of its {wanted} messages were"
                f" read, and {RENUMBERED}; {_REPAIRS[self.kind]} may recover more"
            )

    def _open_mcap(self) -> _Read:
        with self._readable.open("rb") as file:
            summary = SeekingReader(file, record_size_limit=MAX_RECORD_BYTES).get_summary()
        if not summary or not summary.statistics or not _lists_all(summary):
            # The format allows that.
            self.counts.update(source for source, _, _ in scan_mcap(self._readable))
            return self._scan
        sources = {
            key: mcap_source(each, summary.schemas) for key, each in summary.channels.items()
        }
        for key, count in summary.statistics.channel_message_counts.items():
            self.counts[sources[key]] += count
        chunks = summary.chunk_indexes

        def read(topics: Collection[str]) -> Iterator[Stored]:
            channels = {key for key, source in sources.items() if source.topic in topics}
            for time, key, data in indexed_messages(self._readable, chunks, channels):
                yield sources[key], time, data

        return read if chunks and len(chunks) == summary.statistics.chunk_count else self._scan

    def _open_with_rosbags(self) -> _Read:
        reader_class: Any = rosbag1.Reader if self.kind == "bag" else rosbag2.Reader
        with reader_class(self._readable) as reader:
            for connection in reader.connections:
                self.counts[_source(connection)] += connection.msgcount

        def read(topics: Collection[str]) -> Iterator[Stored]:
            with reader_class(self._readable) as reader:
                connections = [each for each in reader.connections if each.topic in topics]
                sources = {each.id: _source(each) for each in connections}
                for connection, time, data in reader.messages(connections):
                    yield sources[connection.id], time, data

        return read

    def _scan(self, topics: Collection[str] | None = None) -> Iterator[Stored]:
        for stored in _SCANS[self.kind](self._readable) if self.kind in _SCANS else ():
            if topics is None or stored[0].topic in topics:
                yield stored

    def _survey(self, refusal: Exception) -> None:
        """Count what can be read of a file that has no usable index."""
        self.counts.clear()
        with suppress(Exception):
            for source, _, _ in self._scan():
                self.counts[source] += 1
        if self.counts:
            self._warn(
                f"{self.path} is cut short or damaged; replaying the {self.counts.total()}"
                f" messages that can be read, and {RENUMBERED}"
            )
        else:
            self._warn(
                f"nothing can be read from {self.path} ({_cause(refusal)}); if its recording was"
                f" cut off, try {_REPAIRS[self.kind]}"
            )

    def _prepared(self, copy: Path) -> Path:
        """The file's content under the plain name `copy`, which rosbags puts in a URI as it is."""
        original = self.path.resolve()
        log = original.with_name(original.name + "-wal")
        if self.path.suffix.lower() == ".zstd":
            # A stream that ends early leaves a file that is cut short, which is then reported.
            with (
                original.open("rb") as packed,
                copy.open("wb") as plain,
                suppress(zstandard.ZstdError),
            ):
                zstandard.ZstdDecompressor().copy_stream(packed, plain)
        elif log.is_file() and log.stat().st_size:
            # The newest messages are only in SQLite's log, and merging that is a write.
            shutil.copyfile(original, copy)
            shutil.copyfile(log, f"{copy}-wal")
            with closing(sqlite3.connect(copy)) as database, suppress(sqlite3.DatabaseError):
                database.execute("PRAGMA journal_mode = DELETE")
        else:
            original.open("rb").close()
            copy.symlink_to(original)
        return copy


def _source(connection: Connection) -> Source:
    is_msg = connection.msgdef.format == MessageDefinitionFormat.MSG
    return Source(connection.topic, connection.msgtype, connection.msgdef.data if is_msg else "")


def _lists_all(summary: Summary) -> bool:
    counted = summary.statistics and summary.statistics.channel_message_counts
    return bool(counted and summary.channels and summary.schemas)


def _cause(error: Exception) -> str:
    return str(error).rstrip(".") or type(error).__name__
