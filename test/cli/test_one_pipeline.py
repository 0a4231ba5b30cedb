"""`track` on a video and `replay` on its bag take the same options, and give the same rows."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from cf_tracker.recordings.track_file import read_tracks
from cf_tracker.recordings.video import VideoReader, VideoWriter
from test.cli.tables import rows_without_stamps
from test.evaluation.clips import write_crowd
from test.trackers.stage import MODELS, needs_models

BOX = "--box 20,20,48,48"
DETECTIONS = "--detections hall/det/det.txt"


@pytest.fixture
def both(cli, tmp_path):
    """Gives the rows of `track`, after checking that those of `replay` are the same."""
    write_crowd(tmp_path / "hall")

    def run(options, video="hall/video.mp4"):
        assert cli(f"bag {video} --output flight.mcap").status == 0
        tracked = cli(f"track {video} {options} --output a.csv")
        replayed = cli(f"replay flight.mcap {options} --output b.csv --expect a.csv")
        assert (tracked.status, replayed.status, tracked.err) == (0, 0, replayed.err)
        assert rows_without_stamps("a.csv") == rows_without_stamps("b.csv")
        run.out, run.err = tracked.out, tracked.err
        return read_tracks(Path("a.csv"))

    return run


def test_only_topics_are_not_options_of_both(cli):
    track, replay = (
        set(re.findall(r"(?m)^  (--[\w-]+)", cli(f"{name} --help").out))
        for name in ("track", "replay")
    )
    topics = (
        "image",
        "camera-info",
        "depth",
        "select",
        "click",
        "mount",
        "odom",
        "tf",
        "tf-static",
    )
    assert track ^ replay == {f"--{name}" for name in topics}


@pytest.mark.parametrize("seed", range(6))
def test_random_options_give_the_same_rows(both, seed):
    Path("p.yaml").write_text("/**:\n  ros__parameters:\n    tracker: dsst\n    coast_for: 0.2\n")
    choices = [
        "--params-file p.yaml",
        "--preset paper",
        "--start 0.3",
        "--detection-rate 2",
        "--detection-delay 0.3",
        "--detection-min-score 0.8",
        "--set max_targets=2 --set auto_start=always",
        BOX,
    ]
    chosen = np.random.default_rng(seed).choice(choices, 4, replace=False)
    assert both(f"{DETECTIONS} {' '.join(chosen)}")[23]["1"].state == "tracking"


def test_late_detections_start_a_track_for_each_person(both):
    rows = both(f"{DETECTIONS} --detection-delay 0.4 --set max_targets=2 --set auto_start=always")
    assert (min(rows), list(rows[23])) == (2, ["1", "2"])
    assert rows[23]["2"].box == pytest.approx((76, 110, 48, 48), abs=4)


def test_a_delay_beyond_the_history_is_named(both):
    both(f"{BOX} {DETECTIONS} --detection-delay 3")
    assert "history_seconds" in both.err


def test_both_give_up_after_ten_seconds_and_say_so(both):
    noise = np.random.default_rng(0).integers(0, 256, (80, 180, 240, 3), np.uint8)
    with VideoWriter("gone.avi", 5) as video:
        for frame in [*list(VideoReader("hall/video.mp4"))[:5], *noise // 8]:
            video.write(frame)
    last = max(both(BOX, "gone.avi"))
    assert last == pytest.approx(54, abs=2)
    assert f"Track 1 ended in frame {last + 1}: " in both.out


@needs_models
def test_both_take_a_folder_of_models(both, refused):
    assert len(both(f"{BOX} --tracker hybrid --models {MODELS}")) == 24
    refused(f"replay flight.mcap {BOX} --tracker hybrid --models none", "fetch --models none")


def test_track_is_a_regression_test_too(both, cli, refused):
    both(BOX)
    track = f"track hall/video.mp4 {BOX} --expect"
    assert cli(f"{track} b.csv --min-overlap 1").status == 0
    assert cli(f"{track} b.csv --min-overlap 1 --tracker dsst").status == 1
    Path("short.txt").write_text("21,21,48,48\n")
    refused(f"{track} short.txt", "has 1 boxes, but the recording has 24 frames")


def test_a_peer_starts_late_and_any_other_name_is_a_table(both, cli):
    line = f"track hall/video.mp4 {BOX} --tracker opencv-mosse --start 0.2 --output boxes.txt"
    assert cli(line).status == 0
    assert list(read_tracks(Path("boxes.txt"))) == list(range(1, 24))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("", "nothing starts a track"),
        (f"{BOX} --start 60", "ends before the start"),
        (f"{BOX} --output out.mcap", "only replay writes a bag"),
        (f"{BOX} --detection-rate 5", "needs --detections with a file"),
        (f"{BOX} {DETECTIONS} --output hall/det/det.txt --overwrite", "also an input"),
        (f"{DETECTIONS} --detection-min-score 1", "no track started in 24 frames"),
        ("--tracker opencv-kcf", "needs --box"),
    ],
)
def test_a_mistake_gives_one_line_and_no_file(both, refused, options, cause):
    refused(f"track hall/video.mp4 {options}", cause)


def test_track_needs_no_library_for_bags():
    script = "import sys; sys.modules.update(rosbags=None, mcap=None); import cf_tracker.cli.track"
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=Path(__file__).parents[2], check=False
    )
    assert done.returncode == 0
