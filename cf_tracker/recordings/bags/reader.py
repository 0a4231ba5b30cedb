"""A whole bag as one stream of messages."""

from __future__ import annotations

import tempfile
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import zstandard
from rosbags.serde import SerdeError
from rosbags.typesys import TypesysError

from cf_tracker.recordings.bags.chunks import MAX_RECORD_BYTES
from cf_tracker.recordings.bags.definitions import embedded_types, known_types
from cf_tracker.recordings.bags.files import bag_files
from cf_tracker.recordings.bags.older_layouts import upgraded
from cf_tracker.recordings.bags.salvage import Source
from cf_tracker.recordings.bags.storage import StorageFile


class Topic(NamedTuple):
    kind: str
    messages: int


class Record(NamedTuple):
    source: Source
    time: int
    """When it was recorded, in nanoseconds."""
    data: bytes | None
    """None if damage to the file has destroyed the message."""
    file: StorageFile

    def message(self) -> Any:
        """The message, whose arrays share the record's memory, or a ValueError."""
        if self.data is None:
            raise ValueError(f"it lies in a damaged part of {self.file.path}")
        kind, definition = self.source.kind, self.source.definition
        try:
            types = embedded_types(kind, definition) if definition else known_types()
            if self.file.kind == "bag":
                return upgraded(types.deserialize_ros1(memoryview(self.data), kind))
            # Given bytes, rosbags would copy the whole image to drop its first four.
            return upgraded(types.deserialize_cdr(memoryview(_unpacked(self.data)), kind))
        except (SerdeError, TypesysError, zstandard.ZstdError, KeyError, AttributeError) as error:
            raise ValueError(f"it cannot be read as {kind}: {error}") from None


def _unpacked(data: bytes) -> bytes:
    # Told by the bytes, since metadata.yaml may be absent. CDR starts with a zero.
    if not data.startswith(zstandard.FRAME_HEADER):
        return data
    if zstandard.frame_content_size(data) > MAX_RECORD_BYTES:
        raise ValueError(f"it unpacks to over the limit of {MAX_RECORD_BYTES >> 20} MB")
    return zstandard.decompress(data, MAX_RECORD_BYTES)


class Bag:
    def __init__(self, path: Path, files: Sequence[StorageFile]) -> None:
        self.path = path
        self.files = files
        self.topics: dict[str, Topic] = {}
        """Those that have ROS messages."""
        self.foreign: list[Source] = []
        """Those that have messages in another encoding."""
        for file in files:
            for source, count in (+file.counts).items():
                if source.foreign:
                    self.foreign.append(source)
                    continue
                earlier = self.topics.get(source.topic, Topic(source.kind, 0))
                self.topics[source.topic] = Topic(earlier.kind, earlier.messages + count)

    def records(self, topics: Collection[str]) -> Iterator[Record]:
        """The messages on `topics` in the order of recording, holding few at a time."""
        for file in self.files:
            for source, time, data in file.messages(topics):
                if not source.foreign and source.kind == self.topics[source.topic].kind:
                    yield Record(source, time, data, file)


@contextmanager
def open_bag(path: Path, warn: Callable[[str], object]) -> Iterator[Bag]:
    """A ROS 2 bag's folder or one of its files, or a ROS 1 bag. `warn` hears of damage."""
    with tempfile.TemporaryDirectory(prefix="cf-tracker-") as scratch:
        problems: list[str] = []

        def tell(problem: str) -> None:
            # Held while opening, because they are the error if nothing can be read.
            (warn if bag else problems.append)(problem)

        bag: Bag | None = None
        bag = Bag(path, [StorageFile(file, Path(scratch), tell) for file in bag_files(path, tell)])
        if bag.foreign and not bag.topics:
            topic, kind, _, encoding = bag.foreign[0]
            raise ValueError(
                f"{path} is not a ROS 2 bag: its messages are encoded as {encoding}, not as CDR"
                f" ({kind or 'no type'} on {topic})"
            )
        if not bag.topics:
            raise ValueError(problems[-1] if problems else f"{path} has no messages")
        for problem in problems:
            warn(problem)
        yield bag
