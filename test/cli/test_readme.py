"""The README's examples for the library and the command, as written."""

import re
import runpy
from pathlib import Path

import pytest

from cf_tracker import Box
from cf_tracker.recordings.box_file import read_boxes
from cf_tracker.recordings.track_file import read_tracks
from cf_tracker.recordings.video import VideoWriter
from test.cli.tables import rows_without_stamps
from test.trackers.stage import FPS, SEQUENCES, needs_clips, target_at

README = (Path(__file__).parents[2] / "README.md").read_text("utf-8")
COMMANDS = re.findall(r"(?m)^cf-tracker (.*)", README)
BOX = Box(310, 220, 40, 80)


@pytest.fixture
def flight(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with VideoWriter(tmp_path / "flight.mp4", FPS) as video:
        for index in range(10):
            video.write(target_at(BOX.moved(2 * index, 0)))


def test_the_python_example_prints_a_box(flight, capsys):
    (example,) = re.findall(r"(?s)```python\n(.*?)```", README)
    Path("example.py").write_text(example)
    assert runpy.run_path("example.py")["result"].box.overlap(BOX.moved(2, 0)) > 0.8
    assert capsys.readouterr().out.startswith("Box(")


def test_the_commands_pass_their_regression_test(flight, cli):
    assert [line.split()[0] for line in COMMANDS] == ["track", "bag", "replay"]
    runs = [cli(line) for line in COMMANDS]
    assert [(done.status, done.err) for done in runs] == [(0, "")] * 3
    assert "Passed: 0 of 10 frames differ" in runs[-1].out
    assert read_tracks(Path("boxes.csv"))[9]["1"].box.overlap(BOX.moved(18, 0)) > 0.8


@needs_clips
@pytest.mark.parametrize("clip", ["group1_1", "group2_3", "truck4_1"])
def test_they_give_identical_rows_on_clips_that_lose_their_target(cli, tmp_path, clip):
    folder = SEQUENCES / "aerial" / clip
    Path("flight.mp4").symlink_to(folder / "video.mp4")
    box = ",".join(map(str, read_boxes(folder / "groundtruth_rect.txt")[0]))
    track, bag, replay = (line.replace(",".join(map(str, BOX)), box) for line in COMMANDS)
    try:
        statuses = [cli(line).status for line in (track, bag, f"{replay} --output replayed.csv")]
    finally:
        for file in tmp_path.glob("flight_bag/*"):  # up to 1.2 GB
            file.unlink()
    assert statuses == [0, 0, 0]
    assert rows_without_stamps("replayed.csv") == rows_without_stamps("boxes.csv")
