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
from rosbags import rosbag1, rosbag2
from rosbags.interfaces import Connection, MessageDefinitionFormat

from cf_tracker.recordings.bags.files import storage_kind
from cf_tracker.recordings.bags.salvage import Source, Stored, scan_mcap, scan_sqlite

_SCANS = {"mcap": scan_mcap, "db3": scan_sqlite}
_REPAIRS = {
    "mcap": "`mcap recover FILE -o NEW.mcap`",
    "db3": "`sqlite3 FILE .recover | sqlite3 NEW.db3`",
    "bag": "`rosbag reindex` on a copy",
}


class StorageFile:
    """Never changes `path`. Damage is told to `warn`, and what precedes it is read.

    Damaged bytes make the readers and their decompressors raise almost any exception, hence the
    broad handlers.
    """

    def __init__(self, path: Path, scratch: Path, warn: Callable[[str], object]) -> None:
        self.path = path
        self.kind = storage_kind(path)
        self.counts: Counter[Source] = Counter()
        self._warn = warn
        self._readable = self._prepared(Path(tempfile.mkdtemp(dir=scratch), f"part.{self.kind}"))
        self._indexed = False
        try:
            with self._reader() as reader:
                # rosbags gives up on an MCAP without chunks at the first message out of order.
                self._indexed = self.kind != "mcap" or bool(reader.storage.chunks)
                for connection in reader.connections:
                    self.counts[_source(connection)] += connection.msgcount
        except PermissionError:
            raise
        except Exception as error:  # noqa: BLE001
            self._indexed = False
            self._survey(error)

    def messages(self, topics: Collection[str]) -> Iterator[Stored]:
        wanted = sum(count for source, count in self.counts.items() if source.topic in topics)
        read = 0
        try:
            for stored in self._read(topics) if wanted else ():
                read += 1
                yield stored
        except Exception as error:  # noqa: BLE001
            if read < wanted:
                self._warn(
                    f"{self.path} is damaged ({_cause(error)}), so only {read} of its {wanted}"
                    f" messages were read; {_REPAIRS[self.kind]} may recover more"
                )

    def _read(self, topics: Collection[str]) -> Iterator[Stored]:
        if not self._indexed:
            yield from (each for each in self._scan() if each[0].topic in topics)
            return
        with self._reader() as reader:
            connections = [each for each in reader.connections if each.topic in topics]
            sources = {each.id: _source(each) for each in connections}
            for connection, time, data in reader.messages(connections):
                yield sources[connection.id], time, data

    def _reader(self) -> Any:
        return (rosbag1.Reader if self.kind == "bag" else rosbag2.Reader)(self._readable)

    def _scan(self) -> Iterator[Stored]:
        return _SCANS[self.kind](self._readable) if self.kind in _SCANS else iter(())

    def _survey(self, refusal: Exception) -> None:
        """Count what can be read of a file that rosbags refused."""
        self.counts.clear()
        with suppress(Exception):
            for source, _, _ in self._scan():
                self.counts[source] += 1
        if self.counts:
            self._warn(
                f"{self.path} is cut short or damaged; replaying the {self.counts.total()}"
                " messages that can be read"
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


def _cause(error: Exception) -> str:
    return str(error).rstrip(".") or type(error).__name__
