import csv
import json
import subprocess
import sys
from pathlib import Path

import pytest

from cf_tracker import Box, create_tracker, tracker_settings
from cf_tracker.evaluation.datasets import find_clips
from cf_tracker.evaluation.detector import Delivery
from cf_tracker.evaluation.entrant import Entrant
from cf_tracker.evaluation.runner import run_clip
from cf_tracker.recordings.video import VideoReader, VideoWriter
from cf_tracker.tracking.weights import WEIGHTS
from test.evaluation.clips import write_clip, write_crowd


@pytest.fixture
def truth(tmp_path):
    return [Box(*box) for box in write_clip(tmp_path / "clip").tolist()]


@pytest.fixture
def command(truth):
    return f"track clip/video.mp4 --box {','.join(map(str, truth[0]))} --output out.csv"


def rows():
    return list(csv.DictReader(Path("out.csv").read_text().splitlines()))


def box_of(row):
    return Box(*(float(row[name]) for name in "xywh"))


def test_it_writes_a_row_for_each_frame_and_a_video(cli, command, truth):
    assert cli(f"{command} --annotated out.mp4").status == 0
    assert ",".join(rows()[0]) == "frame,stamp,id,x,y,w,h,confidence,state"
    for index, (row, true) in enumerate(zip(rows(), truth, strict=True)):
        assert (int(row["frame"]), float(row["stamp"])) == (index, pytest.approx(index / 10))
        assert box_of(row).overlap(true) > 0.6
        assert row["state"] == "tracking"
    assert len(list(VideoReader("out.mp4"))) == len(truth)


def test_options_reach_the_tracker(cli, command, truth):
    rate = tracker_settings("dsst", "paper").learning_rate * 8
    cli(f"{command} --tracker dsst --preset paper --set learning_rate={rate}")
    tracker = create_tracker("dsst", "paper", learning_rate=rate)
    frames = VideoReader("clip/video.mp4").stamped()
    stamp, frame = next(frames)
    tracker.init(frame, truth[0], stamp)
    *_, last = (tracker.update(frame, stamp) for stamp, frame in frames)
    assert box_of(rows()[-1]) == pytest.approx(last.box, abs=1e-3)


@pytest.mark.parametrize("file", ["hall/det/det.txt", "found.csv --detection-origin 0"])
def test_detections_give_the_boxes_that_eval_scores(cli, tmp_path, file):
    people = write_crowd(tmp_path / "hall")
    lines = [(*box, at, 0.9) for at, boxes in enumerate(people) for box in boxes.values()]
    Path("found.csv").write_text(
        "x,y,w,h,frame,score\n" + "".join(",".join(map(str, line)) + "\n" for line in lines)
    )
    done = cli(
        f"track hall/video.mp4 --box 20,20,48,48 --output out.csv --detections {file}"
        " --detection-rate 2 --detection-delay 0.2"
    )
    run = run_clip(find_clips("hall")[0], [Entrant("strcf", starts=1)], delivery=Delivery(2, 0.2))
    assert (done.status, done.err) == (0, "")
    for row, box in zip(rows(), run.traces["strcf"][0].boxes, strict=True):
        assert box_of(row) == pytest.approx(box, abs=1e-2)


def test_detections_that_do_not_fit_the_video_give_warnings(cli, command):
    Path("det.txt").write_text("40,-1,10,10,30,30,75\n")
    done = cli(f"{command} --detections det.txt")
    assert done.status == 0
    assert "has scores from 75 to 75" in done.err
    assert "spans 40 frames but the recording has 12" in done.err


def test_a_box_may_start_left_of_the_image(cli, command):
    assert cli(f"{command} --box -5,10,40,40").status == 0
    assert box_of(rows()[0]) == (-5, 10, 40, 40)


def test_an_existing_file_is_replaced_only_on_request(cli, refused, command):
    Path("out.csv").write_text("mine")
    refused(command, "out.csv exists")
    assert cli(f"{command} --overwrite").status == 0
    assert len(rows()) == 12


def test_a_video_that_is_cut_short_gives_its_rows_and_a_warning(cli, command):
    with VideoWriter("cut.avi", 10) as video:
        for frame in VideoReader("clip/video.mp4"):
            video.write(frame)
    data = Path("cut.avi").read_bytes()
    Path("cut.avi").write_bytes(data[: len(data) // 2])
    done = cli(command.replace("clip/video.mp4", "cut.avi"))
    assert f"{12 - len(rows())} lost ({len(rows())} to 11" in done.err


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--box 1,2,3", "'1,2,3' is not four numbers"),
        ("--box 900,900,20,20", "320x240"),
        ("--tracker sift", "'sift'"),
        ("--preset fast", "'fast'"),
        ("--set nonsense=1", "unknown setting nonsense"),
        ("--set nonsense", "NAME=VALUE"),
        ("--tracker dsst:learning_rate=high", "must be a number, not 'high'"),
        ("--tracker opencv-kcf --set a=1", "only peers"),
        ("--output nowhere/out.csv", "no folder nowhere"),
        ("--output clip/video.mp4 --overwrite", "also an input"),
        ("--detections det.txt", "no detections file det.txt"),
        ("--detections clip/groundtruth_rect.txt", "line 1"),
        ("--detections det.txt --tracker opencv-kcf", "takes no detections"),
        ("--detection-origin 0", "needs --detections"),
        ("--tracker botsort", "needs --detections"),
        ("--annotated out.gif", "must end in .mp4"),
    ],
)
def test_a_mistake_gives_one_line_and_no_file(refused, command, options, cause):
    refused(f"{command} {options}", cause)


@pytest.mark.parametrize("words", [[], ["track"], ["eval"]])
def test_help_loads_no_heavy_library(words):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "cf_tracker.cli", *words, "--help"],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
        check=True,
    )
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "argparse" in loaded
    assert not loaded & {"numpy", "cv2", "numba", "scipy", "tqdm"}


def test_the_decision_record_shows_how_each_row_came_about(cli, command):
    assert cli(f"{command} --decisions out.jsonl --annotated out.mp4 --explain").status == 0
    first, *records = map(json.loads, Path("out.jsonl").read_text().splitlines())
    assert first["decision"] is None
    for row, record in zip(rows()[1:], records, strict=True):
        assert (record["frame"], record["state"]) == (int(row["frame"]), row["state"])
        assert record["decision"]["phase"] == "held"
        for rating in record["decision"]["ratings"]:
            weights, evidence = WEIGHTS[rating["model"]], {"bias": 1, **rating["evidence"]}
            total = sum(weight * evidence[name] for name, weight in weights.items())
            assert total == pytest.approx(rating["log_odds"], abs=0.03)
    assert "--explain draws on a video" in cli(f"{command} --overwrite --explain").err
