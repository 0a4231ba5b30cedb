import struct

import numpy as np
import pytest

from cf_tracker.recordings.video import VideoReader, VideoWriter

SHADES = range(20, 220, 20)


def write(path, fps=12.5, shape=(48, 64, 3), then=None, **options):
    with VideoWriter(path, fps, **options) as writer:
        for shade in SHADES:
            writer.write(np.full(shape, shade, np.uint8))
        if then is not None:
            writer.write(then)
    return path


@pytest.mark.parametrize("suffix", [".mp4", ".avi", ".mkv", ".mov"])
def test_frames_and_times_come_back(tmp_path, suffix):
    video = VideoReader(write(tmp_path / f"my flight é{suffix}"))
    stamps, frames = zip(*video.stamped(), strict=True)
    assert video.fps == 12.5
    assert stamps == pytest.approx(np.arange(10) / 12.5)
    assert [frame.mean() for frame in frames] == pytest.approx(list(SHADES), abs=6)
    assert len(list(video)) == 10


def test_stamps_follow_the_file_when_its_rate_is_uneven(tmp_path):
    path = write(tmp_path / "uneven.mp4", fps=10)
    data = bytearray(path.read_bytes())
    # The sample table has one entry, (10 frames, one duration). Make it two, and grow its parents.
    table = data.rindex(b"stts")
    (duration,) = struct.unpack_from(">I", data, table + 16)
    data[table + 8 : table + 20] = struct.pack(">5I", 2, 5, duration * 3 // 2, 5, duration // 2)
    for name in (b"moov", b"trak", b"mdia", b"minf", b"stbl", b"stts"):
        at = data.rindex(name, 0, table + 4) - 4
        struct.pack_into(">I", data, at, struct.unpack_from(">I", data, at)[0] + 8)
    path.write_bytes(data)
    stamps = [stamp for stamp, _ in VideoReader(path).stamped()]
    assert np.diff(stamps)[:7] == pytest.approx([0.15] * 5 + [0.05] * 2)


def test_grey_frames_of_odd_size_lose_no_pixels(tmp_path):
    assert next(iter(VideoReader(write(tmp_path / "v.mp4", shape=(47, 63))))).shape == (48, 64, 3)


def test_an_existing_file_is_replaced_only_on_request(tmp_path):
    path = tmp_path / "v.mp4"
    path.write_text("mine")
    with pytest.raises(FileExistsError):
        write(path)
    assert path.read_text() == "mine"
    assert len(list(VideoReader(write(path, overwrite=True)))) == 10


def test_a_failure_midway_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "v.mp4"
    path.write_text("mine")
    with pytest.raises(ValueError, match="8x8 frame does not fit the 64x48"):
        write(path, overwrite=True, then=np.zeros((8, 8, 3), np.uint8))
    assert path.read_text() == "mine"
    assert list(tmp_path.iterdir()) == [path]


def test_a_missing_or_damaged_video_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"v\.mp4"):
        VideoReader(tmp_path / "v.mp4")
    (tmp_path / "v.mp4").write_text("not a video")
    with pytest.raises(ValueError, match=r"v\.mp4 is not a video"):
        VideoReader(tmp_path / "v.mp4")


def test_a_video_that_is_too_wide_to_track_is_refused_on_opening(tmp_path):
    with VideoWriter(tmp_path / "wide.avi", 30) as video:
        video.write(np.zeros((16, 8208, 3), np.uint8))
    with pytest.raises(ValueError, match="is 8208x16; sides must be 1 to 8192"):
        VideoReader(video.path)


@pytest.mark.parametrize("suffix", [".mp4", ".avi", ".mkv", ".mov"])
def test_the_widest_frame_can_be_written_and_two_runs_are_identical(tmp_path, suffix):
    one, other = (write(tmp_path / f"{name}{suffix}", shape=(16, 8192, 3)) for name in "ab")
    assert [frame.shape for frame in VideoReader(one)] == [(16, 8192, 3)] * 10
    assert one.read_bytes() == other.read_bytes()
