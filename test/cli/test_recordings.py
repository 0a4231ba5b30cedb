"""Frames keep their numbers and their depth from a video to a bag, and on to the outputs."""

import csv
import os
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pytest

from cf_tracker.imaging.encodings import decode
from cf_tracker.recordings.bags.reader import open_bag
from cf_tracker.recordings.video import VideoReader, VideoWriter
from cf_tracker.replay.outputs import Outputs
from cf_tracker.replay.run import ReplayedFrame
from test.evaluation.clips import thermal
from test.pipeline.footage import SCENE
from test.recordings.films import film, place_of, zeroed

BOX = ",".join(f"{value:.2f}" for value in SCENE.box(0))


def numbers(name):
    with Path(name).open(newline="") as file:
        return [int(row["frame"]) for row in csv.DictReader(file)]


@pytest.mark.parametrize("kind", ["raw", "png"])
def test_a_damaged_video_and_its_bag_give_the_same_rows(cli, kind):
    path = film(Path("v.mp4"))
    zeroed(path, *place_of(path, 19))
    done = cli(f"track v.mp4 --box {BOX} --output v.csv")
    assert "1 lost (19" in done.err
    assert numbers("v.csv") == [number for number in range(30) if number != 19]
    assert cli(f"bag v.mp4 --output v.mcap --format {kind}").status == 0
    assert cli(f"replay v.mcap --box {BOX} --expect v.csv").status == 0


def test_the_frames_that_a_damaged_bag_has_lost_are_counted(cli):
    film(Path("v.mp4"))
    cli("bag v.mp4 --output v.mcap")
    zeroed(Path("v.mcap"), Path("v.mcap").stat().st_size // 2 - 300_000, 600_000)
    done = cli(f"replay v.mcap --box {BOX} --output v.csv")
    assert sorted(set(range(30)) - set(numbers("v.csv"))) == [13, 14, 15, 16]
    assert "skipped 4 of the messages on /image; the first: frame 13: it lies in a" in done.err


@pytest.mark.parametrize("kind", ["raw", "png"])
def test_a_thermal_video_keeps_its_depth_in_a_bag(cli, refused, kind):
    counts = [thermal(index) for index in range(6)]
    film(Path("v.mkv"), counts, "ffv1", pixels="gray16le")
    refused("bag v.mkv --output v.mcap --format jpeg", "JPEG cannot hold pixels of 16 bits")
    assert cli(f"bag v.mkv --output v.mcap --format {kind}").status == 0
    with open_bag(Path("v.mcap"), print) as bag:
        frames = [decode(each.message()) for each in bag.records(bag.topics)]
    np.testing.assert_array_equal(frames, counts)
    assert "6 tracking" in cli(f"track v.mkv --box {BOX} --output v.csv --output seen.mp4").out
    assert cli(f"replay v.mcap --box {BOX} --expect v.csv").status == 0


@pytest.mark.parametrize("suffix", [".mcap", ""])
def test_names_may_be_latin_1(cli, suffix):
    name = os.fsdecode(b"caf\xe9")
    film(Path(f"{name}.mkv"))
    assert cli(f"bag {name}.mkv --output {name}{suffix}").status == 0
    done = cli(f"replay {name}{suffix} --box {BOX} --output {name}.mp4")
    assert (done.status, done.err) == (0, "")
    assert len(list(VideoReader(f"{name}.mp4"))) == 30


def test_huge_frames_do_not_pile_up_before_a_video_starts(tmp_path, monkeypatch):
    rates = []
    monkeypatch.setattr("cf_tracker.replay.outputs._annotated", lambda *_: np.zeros((8, 8), "u1"))
    write = VideoWriter.write
    monkeypatch.setattr(VideoWriter, "write", lambda v, f: rates.append(v.fps) or write(v, f))
    huge = np.broadcast_to(np.uint8(0), (8192, 8192, 3))
    with ExitStack() as stack:
        outputs = Outputs(stack, [tmp_path / "v.mp4"], "", False, False)
        for number in range(2):
            outputs.write(ReplayedFrame(number, number / 5, huge, [], ""))
        assert rates == [5, 5]
