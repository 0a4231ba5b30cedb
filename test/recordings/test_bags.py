import shutil
import sqlite3
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mcap.reader import make_reader
from mcap.writer import Writer as McapWriter
from rosbags.rosbag2 import CompressionMode, StoragePlugin
from rosbags.typesys import get_types_from_msg

from cf_tracker.recordings.bags import definitions
from cf_tracker.recordings.bags.reader import open_bag
from cf_tracker.recordings.bags.writer import new_bag
from test.replay.flights import images, write_ros1, write_ros2

ROOT = Path(__file__).parents[2]
FLIGHT = images(24)
WHOLE = [(time, message.data.tobytes()) for _, time, message in FLIGHT]
STORAGES = [StoragePlugin.MCAP, StoragePlugin.SQLITE3]


def read(path):
    warnings = []
    with open_bag(path, warnings.append) as bag:
        records = bag.records(["/camera/image"])
        return [(each.time, each.message().data.tobytes()) for each in records], warnings


def storage_file(folder):
    return next(path for path in folder.iterdir() if path.name != "metadata.yaml")


@pytest.mark.parametrize(
    ("storage", "compression"),
    [(storage, mode) for storage in STORAGES for mode in ("NONE", "FILE", "MESSAGE")]
    + [(StoragePlugin.MCAP, "STORAGE")],
)
def test_every_storage_reads_as_a_folder_and_as_a_file(tmp_path, storage, compression):
    written = write_ros2(tmp_path / "flight", FLIGHT[:4], storage, CompressionMode[compression])
    folder = written.rename(tmp_path / "flight #2 at 50%?")
    for path in (folder, folder / "metadata.yaml", storage_file(folder)):
        assert read(path) == (WHOLE[:4], [])


def test_ros1_bags_read_whole_or_split(tmp_path):
    first = write_ros1(tmp_path / "f_2025-01-02-10-00-00_0.bag", FLIGHT[:2])
    write_ros1(tmp_path / "f_2025-01-02-10-01-00_1.bag", FLIGHT[2:4])
    assert read(first) == (WHOLE[:2], [])
    assert read(tmp_path) == (WHOLE[:4], [])


@pytest.fixture(params=STORAGES)
def split(request, tmp_path):
    folder = tmp_path / "flight"
    folder.mkdir()
    for part in range(12):
        written = write_ros2(tmp_path / f"flight_{part}", FLIGHT[part : part + 1], request.param)
        shutil.move(storage_file(written), folder)
    names = [f"flight_{part}{storage_file(folder).suffix}" for part in range(12)]
    metadata = f"rosbag2_bagfile_information:\n  relative_file_paths: {names}\n"
    (folder / "metadata.yaml").write_text(metadata)
    return folder


def test_a_split_bag_reads_in_order_with_or_without_its_metadata(split):
    assert read(split) == (WHOLE[:12], [])
    (split / "metadata.yaml").write_text("")
    for _ in ("empty", "absent"):
        frames, (warning,) = read(split)
        assert frames == WHOLE[:12]
        assert "metadata.yaml" in warning
        (split / "metadata.yaml").unlink(missing_ok=True)


def test_missing_and_empty_parts_are_named_and_the_rest_is_read(split):
    next(split.glob("flight_3.*")).unlink()
    next(split.glob("flight_11.*")).write_bytes(b"")
    frames, warnings = read(split)
    assert frames == WHOLE[:3] + WHOLE[4:11]
    assert "flight_3." in warnings[0]
    assert "flight_11." in warnings[1]


def test_unrelated_recordings_in_one_folder_are_not_joined(tmp_path):
    for name in ("monday.bag", "tuesday.bag"):
        write_ros1(tmp_path / name, FLIGHT[:1])
    with pytest.raises(ValueError, match=r"choose one of monday\.bag, tuesday\.bag"):
        read(tmp_path)


@pytest.fixture(
    scope="module",
    params=[
        (STORAGES[0], "NONE"),
        (STORAGES[0], "STORAGE"),
        (STORAGES[0], "FILE"),
        (STORAGES[1], "NONE"),
    ],
)
def whole_file(request, tmp_path_factory):
    storage, compression = request.param
    folder = tmp_path_factory.mktemp("cut") / "flight"
    return storage_file(write_ros2(folder, FLIGHT, storage, CompressionMode[compression]))


@settings(max_examples=8)
@given(share=st.floats(0.4, 0.95), zeros=st.sampled_from([0, 4096]))
def test_a_file_cut_anywhere_gives_its_first_frames_and_says_so(whole_file, share, zeros):
    data = whole_file.read_bytes()
    cut = whole_file.parent.with_name(whole_file.name)
    kept = data[: int(len(data) * share)] + bytes(zeros)
    cut.write_bytes(kept)
    frames, (warning,) = read(cut)
    assert len(frames) >= share * len(WHOLE) - 7
    assert [time for time, _ in frames] == [time for time, _ in WHOLE[: len(frames)]]
    assert frames[:-1] == WHOLE[: len(frames) - 1]
    assert "cut short" in warning
    assert cut.read_bytes() == kept


def test_messages_left_in_sqlites_log_are_read(tmp_path):
    recording = storage_file(write_ros2(tmp_path / "flight", FLIGHT[:2], STORAGES[1]))
    database = sqlite3.connect(recording)
    database.execute("PRAGMA journal_mode = WAL")
    database.execute("INSERT INTO messages SELECT id + 2, 1, timestamp * 2, data FROM messages")
    database.commit()
    at_power_loss = shutil.copytree(recording.parent, tmp_path / "copy")
    database.close()
    before = {path: path.read_bytes() for path in at_power_loss.iterdir()}
    assert len(read(at_power_loss)[0]) == 4
    assert {path: path.read_bytes() for path in at_power_loss.iterdir()} == before


def test_an_unchunked_mcap_without_definitions_may_be_out_of_order(tmp_path):
    with (tmp_path / "fast.mcap").open("wb") as file:
        writer = McapWriter(file, use_chunking=False)
        writer.start("ros2")
        schema = writer.register_schema(definitions.IMAGE, "", b"")
        channel = writer.register_channel("/camera/image", "cdr", schema)
        for _, time, message in FLIGHT[2::-1]:
            data = definitions.known_types().serialize_cdr(message, definitions.IMAGE)
            writer.add_message(channel, time, bytes(data), time)
        writer.finish()
    assert read(tmp_path / "fast.mcap") == (WHOLE[2::-1], [])


def test_a_cut_ros1_bag_says_how_to_recover_it(tmp_path):
    path = write_ros1(tmp_path / "flight.bag", FLIGHT[:4])
    path.write_bytes(path.read_bytes()[:500_000])
    with pytest.raises(ValueError, match="rosbag reindex"):
        read(path)


@pytest.mark.parametrize("name", ["out.mcap", "out"])
def test_a_written_bag_is_indexed_and_embeds_its_definitions(tmp_path, name):
    with new_bag(tmp_path / name) as write:
        for entry in FLIGHT[:2]:
            write(*entry)
    assert read(tmp_path / name) == (WHOLE[:2], [])
    with next(tmp_path.rglob("*.mcap")).open("rb") as file:
        (schema,) = make_reader(file).get_summary().schemas.values()
    assert (schema.name, schema.encoding) == (definitions.IMAGE, "ros2msg")
    assert b"MSG: std_msgs/Header" in schema.data


@pytest.mark.parametrize("name", ["out.mcap", "out"])
def test_an_interrupted_bag_leaves_nothing(tmp_path, name):
    def interrupted():
        with new_bag(tmp_path / name) as write:
            write(*FLIGHT[0])
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert not list(tmp_path.iterdir())


def test_the_librarys_layouts_are_those_of_the_msg_files():
    folders = {"cf_tracker_ros": "msg", "vision_msgs": "scripts/stand_in/vision_msgs/msg"}
    expected = {}
    for package, folder in folders.items():
        for path in (ROOT / folder).glob("*.msg"):
            expected |= get_types_from_msg(path.read_text(), f"{package}/msg/{path.stem}")
    for name in ("FollowState", "GimbalCommand"):  # a replay runs no follower
        del expected[f"cf_tracker_ros/msg/{name}"]
    known = definitions.known_types().fielddefs
    assert {name: known[name] for name in definitions.LAYOUTS} == expected
