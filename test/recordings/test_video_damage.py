import os
import shutil
import struct

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cf_tracker.recordings.spans import spans_text
from cf_tracker.recordings.video import VideoReader, VideoWriter
from test.recordings.films import FPS, copied, film, place_of, zeroed


def read(path):
    warnings = []
    frames = {number: seconds for number, seconds, _ in VideoReader(path).numbered(warnings.append)}
    return frames, warnings


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folder = tmp_path_factory.mktemp("films")
    return {
        ".mp4": film(folder / "whole.mp4", movflags="faststart"),
        ".mkv": film(folder / "whole.mkv"),
        ".avi": film(folder / "whole.avi", codec="mjpeg", pixels="yuvj420p"),
    }


@pytest.fixture
def copy_of(whole, tmp_path):
    return lambda suffix: shutil.copyfile(whole[suffix], tmp_path / f"flight{suffix}")


def test_only_the_frame_that_is_destroyed_is_lost(copy_of):
    path = copy_of(".mp4")
    frames, (warning,) = read(zeroed(path, *place_of(path, 19)))
    assert list(frames) == [number for number in range(30) if number != 19]
    assert f"{path} is damaged" in warning
    assert "1 lost (19, from 1.90 s)" in warning


@pytest.mark.parametrize("suffix", [".mp4", ".mkv"])
@settings(max_examples=10, derandomize=True, deadline=None)
@given(number=st.integers(1, 28), before=st.integers(12, 500), length=st.integers(600, 20_000))
def test_frames_keep_their_numbers_past_any_damage(whole, suffix, number, before, length):
    path = shutil.copyfile(whole[suffix], whole[suffix].with_stem("damaged"))
    frames, (warning,) = read(zeroed(path, place_of(path, number)[0] - before, length))
    assert list(frames.values()) == pytest.approx([number / FPS for number in frames])
    assert f"{30 - len(frames)} lost" in warning


@pytest.mark.parametrize(("suffix", "header"), [(".mp4", 0), (".mkv", 24)])
def test_a_damaged_first_frame_is_counted(copy_of, suffix, header):
    path = copy_of(suffix)
    start, length = place_of(path, 0)
    frames, (warning,) = read(zeroed(path, start - header, length))
    assert (min(frames) > 0, max(frames)) == (True, 29)
    assert "lost (0" in warning


@pytest.mark.parametrize(("suffix", "fill"), [(".mp4", b"\0"), (".avi", b"\xfe")])
def test_a_frame_that_is_decoded_from_bad_data_is_named(copy_of, suffix, fill):
    path = copy_of(suffix)
    start, length = place_of(path, 10)
    frames, (warning,) = read(zeroed(path, start + length // 2, length // 2, fill))
    assert len(frames) == 30
    assert "partly wrong (10" in warning


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".avi"])
def test_a_file_that_is_cut_short_says_how_much_is_missing(copy_of, suffix):
    path = copy_of(suffix)
    os.truncate(path, place_of(path, 20)[0] + 20)
    frames, (warning,) = read(path)
    assert list(frames) == list(range(20))
    assert "10 lost (20 to 29" in warning


def test_frames_without_numbers_stop_at_damage(copy_of):
    path = copy_of(".mp4")
    with pytest.raises(ValueError, match=r"flight\.mp4 is damaged .* lost \(19"):
        list(VideoReader(zeroed(path, *place_of(path, 19))))


@pytest.mark.parametrize("suffix", [".mkv", ".mov", ".avi"])
def test_longer_sound_raises_no_alarm(tmp_path, suffix):
    path = film(tmp_path / f"v{suffix}", codec="mpeg4", sound=6)
    frames, warnings = read(path)
    assert (len(frames), VideoReader(path).declared_frames, warnings) == (30, 30, [])


def test_a_video_that_was_trimmed_without_encoding_raises_no_alarm(whole, tmp_path):
    path = copied(whole[".mp4"], tmp_path / "trimmed.mp4", skip=0.6)
    frames, warnings = read(path)
    assert (list(frames), VideoReader(path).declared_frames, warnings) == (list(range(24)), 24, [])


def test_a_live_stream_may_be_joined_between_key_frames(whole, tmp_path):
    frames, warnings = read(copied(whole[".mp4"], tmp_path / "live.ts", drop=4))
    assert (list(frames), warnings) == (list(range(20)), [])


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".avi"])
def test_a_pause_in_a_healthy_file_is_no_loss(tmp_path, suffix):
    slots = [*range(10), *range(25, 45)]
    frames, warnings = read(film(tmp_path / f"v{suffix}", codec="mpeg4", slots=slots))
    assert (list(frames), warnings) == (list(range(30)), [])
    assert list(frames.values()) == pytest.approx([slot / FPS for slot in slots])


def test_deep_grey_keeps_its_counts(tmp_path):
    counts = np.random.default_rng(0).integers(7700, 8200, (3, 48, 64), dtype=np.uint16)
    path = film(tmp_path / "thermal.mkv", list(counts), "ffv1", pixels="gray16le")
    np.testing.assert_array_equal(list(VideoReader(path)), counts)


def test_a_phone_held_upright_gives_upright_frames(copy_of):
    path = copy_of(".mp4")
    lying = next(iter(VideoReader(path)))
    data = bytearray(path.read_bytes())
    quarter_turn = 0, 1 << 16, 0, -1 << 16, 0, 0, 0, 0, 1 << 30
    struct.pack_into(">9i", data, data.index(b"tkhd") + 44, *quarter_turn)
    path.write_bytes(data)
    video = VideoReader(path)
    assert (video.width, video.height) == lying.shape[:2]
    np.testing.assert_array_equal(next(iter(video)), np.rot90(lying, -1))


def test_names_and_tags_may_be_latin_1(tmp_path):
    folder = tmp_path / os.fsdecode(b"caf\xe9")
    folder.mkdir()
    with VideoWriter(folder / os.fsdecode(b"\xe9t\xe9 %d.avi"), FPS) as video:
        video.write(np.zeros((16, 16), np.uint8))
    video.path.write_bytes(video.path.read_bytes().replace(b"Lavf", b"caf\xe9"))
    assert read(video.path) == ({0: 0.0}, [])


def test_many_places_are_joined_and_cut_short():
    spans = [range(1, 3), range(3, 4), *(range(at, at + 1) for at in range(10, 100, 10))]
    assert spans_text(spans) == "1 to 3, 10, 20, 30, 40, ..."
