"""Reads an MCAP file by its index, which says what is missing where the data is damaged."""

from __future__ import annotations

import heapq
import struct
import zlib
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import BinaryIO, NamedTuple

import lz4.frame
import zstandard
from mcap.opcode import Opcode
from mcap.records import ChunkIndex

MAX_RECORD_BYTES = 2**30

_RECORD = struct.Struct("<BQ")
"""Opcode and length."""
_MESSAGE = struct.Struct("<H4xQ8x")
"""Channel and time of recording."""
_CRC = struct.Struct("<33xI")
"""From the start of a chunk's record."""
_INDEX = struct.Struct("<B8xH4x")
"""Opcode and channel of a message index."""
_ENTRY = struct.Struct("<QQ")
"""Time of recording, and offset in the chunk."""


class Entry(NamedTuple):
    time: int
    channel: int
    data: bytes | None
    """None if the message is lost."""


def indexed_messages(
    path: Path, chunks: Sequence[ChunkIndex], channels: Collection[int]
) -> Iterator[Entry]:
    """The messages on `channels` in order of time, whether or not they can be read."""
    waiting: list[tuple[int, int, int, Entry]] = []
    with path.open("rb") as file:
        for chunk in sorted(chunks, key=lambda each: each.message_start_time):
            while waiting and waiting[0][0] < chunk.message_start_time:
                yield heapq.heappop(waiting)[-1]
            listed = chunk.message_index_offsets
            if not listed or not listed.keys().isdisjoint(channels):
                for place, entry in enumerate(_entries(file, chunk)):
                    if entry.channel in channels:
                        heapq.heappush(
                            waiting, (entry.time, chunk.chunk_start_offset, place, entry)
                        )
    yield from (each[-1] for each in sorted(waiting))


def _entries(file: BinaryIO, chunk: ChunkIndex) -> list[Entry]:
    counts, indexed = _index(file, chunk)
    content = _content(file, chunk)
    found: dict[int, Entry] = {}
    at, last = 0, None
    while at < len(content):
        end, entry = _record(content, at, chunk)
        if end is None:
            # Damage seldom starts exactly between two records.
            _spoil(found, last)
            end = min((offset for offset in indexed if offset > at), default=len(content))
        elif entry:
            found[at] = entry
        at, last = end, at
    if counts and not chunk.compression:
        file.seek(chunk.chunk_start_offset + chunk.chunk_length)
        if file.read(1) != bytes([Opcode.MESSAGE_INDEX]):
            _spoil(found, last)
    # Where the index is damaged too, the summary still gives the number of messages.
    missing = counts - Counter(entry.channel for entry in found.values())
    for offset, entry in indexed.items():
        if offset not in found and missing[entry.channel] > 0:
            found[offset] = entry
            missing[entry.channel] -= 1
    unplaced = [Entry(chunk.message_end_time, channel, None) for channel in missing.elements()]
    return [found[offset] for offset in sorted(found)] + unplaced


def _spoil(found: dict[int, Entry], offset: int | None) -> None:
    if offset in found:
        found[offset] = found[offset]._replace(data=None)


def _record(content: bytes, at: int, chunk: ChunkIndex) -> tuple[int | None, Entry | None]:
    """Where the record at `at` ends, or None if it is damaged; and the message, if it is one."""
    start = at + _RECORD.size
    if start > len(content):
        return None, None
    opcode, length = _RECORD.unpack_from(content, at)
    end = start + length
    if not opcode or not length or end > len(content):
        return None, None
    if opcode != Opcode.MESSAGE:
        return end, None
    if length < _MESSAGE.size:
        return None, None
    channel, time = _MESSAGE.unpack_from(content, start)
    if not chunk.message_start_time <= time <= chunk.message_end_time:
        return None, None
    return end, Entry(time, channel, content[start + _MESSAGE.size : end])


def _index(file: BinaryIO, chunk: ChunkIndex) -> tuple[Counter[int], dict[int, Entry]]:
    """How many messages each channel has, and by offset those whose index entries are whole."""
    counts: Counter[int] = Counter()
    entries: dict[int, Entry] = {}
    end = chunk.chunk_start_offset + chunk.chunk_length + chunk.message_index_length
    for channel, start in sorted(chunk.message_index_offsets.items(), key=lambda pair: -pair[1]):
        file.seek(start)
        record = file.read(min(end - start, MAX_RECORD_BYTES))
        counts[channel], end = (len(record) - _INDEX.size) // _ENTRY.size, start
        if _INDEX.unpack_from(record) != (Opcode.MESSAGE_INDEX, channel):
            continue
        listed = list(_ENTRY.iter_unpack(record[_INDEX.size :]))
        if all(chunk.message_start_time <= time <= chunk.message_end_time for time, _ in listed):
            entries |= {offset: Entry(time, channel, None) for time, offset in listed}
    return counts, entries


def _content(file: BinaryIO, chunk: ChunkIndex) -> bytes:
    """The chunk's records; none if they cannot be unpacked or fail their checksum."""
    if max(chunk.compressed_size, chunk.uncompressed_size) > MAX_RECORD_BYTES:
        raise ValueError(f"a chunk is over the limit of {MAX_RECORD_BYTES >> 20} MB")
    file.seek(chunk.chunk_start_offset)
    (crc,) = _CRC.unpack(file.read(_CRC.size))
    file.seek(chunk.chunk_start_offset + chunk.chunk_length - chunk.compressed_size)
    content, size = file.read(chunk.compressed_size), chunk.uncompressed_size
    try:
        if chunk.compression == "zstd":
            content = zstandard.ZstdDecompressor().stream_reader(content).read(size)
        elif chunk.compression == "lz4":
            content = lz4.frame.LZ4FrameDecompressor().decompress(content, size)
        elif chunk.compression:
            raise ValueError(f"its chunks have the unknown compression {chunk.compression!r}")
    except (zstandard.ZstdError, RuntimeError):
        return b""
    return content if len(content) == size and (not crc or crc == zlib.crc32(content)) else b""
