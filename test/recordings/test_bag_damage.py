import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mcap.writer import CompressionType, IndexType
from mcap.writer import Writer as McapWriter

from cf_tracker.recordings.bags import definitions
from cf_tracker.recordings.bags.reader import open_bag
from test.recordings.films import zeroed

COUNT = 60
SENT = [(10**9 + 1000 * at, bytes([at + 1]) * 500) for at in range(COUNT)]


def write(path, encoding="cdr", sent=SENT, **options):
    """Images with another topic between them, several to a chunk."""
    options = {"compression": CompressionType.NONE, "enable_crcs": False, **options}
    with path.open("wb") as file:
        writer = McapWriter(file, chunk_size=3000, **options)
        writer.start()
        schema = writer.register_schema(definitions.IMAGE, "", b"")
        images, other = (writer.register_channel(each, encoding, schema) for each in ("/a", "/b"))
        for time, data in sent:
            writer.add_message(images, time, data, time)
            writer.add_message(other, time, b"other", time)
        writer.finish()
    return path


def read(path):
    warnings = []
    with open_bag(path, warnings.append) as bag:
        return list(bag.records(["/a"])), warnings


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"enable_crcs": True},
        {"enable_crcs": True, "compression": CompressionType.ZSTD},
        {"enable_crcs": True, "compression": CompressionType.LZ4},
    ],
    ids=["plain", "checked", "zstd", "lz4"],
)
@settings(max_examples=60, derandomize=True, deadline=None)
@given(share=st.floats(0.01, 0.65), length=st.integers(600, 2500))
def test_messages_keep_their_places_past_any_damage(tmp_path_factory, options, share, length):
    path = write(tmp_path_factory.mktemp("bag") / "flight.mcap", **options)
    length //= 3 if "compression" in options else 1
    records, warnings = read(zeroed(path, int(share * path.stat().st_size), length))
    assert (len(records), warnings) == (COUNT, [])
    kept = [(each.time, each.data) == sent for each, sent in zip(records, SENT, strict=True)]
    assert kept == [each.data is not None for each in records]
    assert sum(kept) >= COUNT - 20
    for record in records:
        if record.data is None:
            with pytest.raises(ValueError, match=r"damaged part of .*flight\.mcap"):
                record.message()


def test_without_an_index_of_messages_the_warning_says_that_numbers_are_lost(tmp_path):
    path = write(tmp_path / "flight.mcap", index_types=IndexType.CHUNK)
    records, (warning,) = read(zeroed(path, 15_000, 4000))
    assert f"only {len(records)} of its {COUNT}" in warning
    assert "cannot keep their numbers" in warning


@pytest.mark.parametrize(
    "options",
    [
        {"index_types": IndexType.CHUNK},
        {"index_types": IndexType.NONE},
        {"use_statistics": False},
        {"use_chunking": False},
        {"repeat_channels": False, "repeat_schemas": False},
        {"compression": CompressionType.LZ4},
    ],
    ids=str,
)
def test_a_healthy_file_raises_no_alarm_whatever_it_leaves_out(tmp_path, options):
    records, warnings = read(write(tmp_path / "flight.mcap", **options))
    assert ([(each.time, each.data) for each in records], warnings) == (SENT, [])


def test_chunks_that_overlap_in_time_are_merged(tmp_path):
    records, _ = read(write(tmp_path / "flight.mcap", sent=SENT[1::2] + SENT[::2]))
    assert [(each.time, each.data) for each in records] == SENT


def test_json_messages_are_refused_for_what_they_are(tmp_path):
    path = write(tmp_path / "foxglove.mcap", "json", [(1, json.dumps({"data": ""}).encode())])
    with pytest.raises(ValueError, match="not a ROS 2 bag: its messages are encoded as json"):
        read(path)
