import json
from pathlib import Path

import cv2
import numpy as np
import pytest

from cf_tracker.recordings.box_file import read_boxes
from test.evaluation.clips import write_clip, write_crowd


@pytest.fixture(autouse=True)
def truth(tmp_path):
    return write_clip(tmp_path / "data/air/car", frames=6)


def test_trackers_are_scored_by_group_in_the_table_and_the_files(cli, tmp_path, truth):
    write_clip(tmp_path / "data/ground/van", frames=4, seed=1)
    Path("data/air/car/attributes.txt").write_text("SV")
    done = cli(
        "eval data --tracker dsst strcf:paper --json s.json --raw raw --per-clip --per-attribute"
    )
    groups = json.loads(Path("s.json").read_text())["groups"]
    assert (done.status, list(groups)) == (0, ["air", "ground"])
    for label in ("dsst", "strcf:paper"):
        scores = groups["air"]["scores"][label]
        assert scores["success_auc"] > 0.7
        assert len(scores["success_auc_by_start"]) == 3
        assert f"{label} 3 {scores['success_auc']:.3f}" in " ".join(done.out.split())
    assert "SV (1)" in done.out
    np.testing.assert_allclose(read_boxes(Path("raw/strcf_paper/air/car.txt")), truth, atol=4)
    second_start = read_boxes(Path("raw/dsst-start2/air/car.txt"))[0]
    assert second_start - truth[0] == pytest.approx([0.3, 0.3, 0, 0], abs=2e-3)


@pytest.mark.skipif(not hasattr(cv2, "TrackerKCF_create"), reason="needs OpenCV's contrib modules")
def test_a_peer_runs_once_and_gives_the_speed_ratio(cli):
    summary = json.loads(cli("eval data --tracker dsst opencv-kcf --json -").out)
    ours, peer = summary["groups"]["air"]["scores"].values()
    assert ours["speed_ratios"] == {"opencv-kcf": peer["mean_ms"] / ours["mean_ms"]}
    assert len(peer["success_auc_by_start"]) == 1


def test_an_unreadable_clip_is_reported_and_the_rest_are_scored(cli, tmp_path):
    write_clip(tmp_path / "data/air/broken", frames=2)
    Path("data/air/broken/video.mp4").write_text("not a video")
    done = cli("eval data --tracker dsst --starts 1")
    assert done.status == 1
    assert "air/broken was not scored" in done.err
    assert "air: 1 clip, 6 frames" in done.out


def test_a_scenario_scores_recovery_and_counts_short_clips(cli, tmp_path):
    write_clip(tmp_path / "data/air/long", frames=25, fps=5)
    done = cli("eval data --tracker dsst --starts 1 --scenario occlusion-1s --json s.json")
    group = json.loads(Path("s.json").read_text())["groups"]["air"]
    assert (group["clips"], group["frames"], group["scores"]["dsst"]["held_before"]) == (1, 21, 1)
    assert "recovered" in done.out
    assert "Too short, left out (1): air/car" in done.out


def test_the_report_stands_alone_and_keeps_names_as_text(cli):
    Path("data/air/car/attributes.txt").write_text("<script>")
    Path("data/air/car").rename("data/air/<script>")
    Path("data/air").rename("data/<script>s")
    assert cli("eval data --tracker dsst --starts 1 --report r.html").status == 0
    page = Path("r.html").read_text()
    assert page.count("&lt;script&gt;") == 3
    assert not any(text in page for text in ("<script", "src=", "href=", "url("))
    # Success, precision, speed, one attribute and one clip.
    assert page.count("<svg") == 5


def test_crowds_are_scored_together_by_sequence_and_by_target(cli, tmp_path):
    write_crowd(tmp_path / "mot/hall")
    write_crowd(tmp_path / "mot/yard", images=True)
    done = cli(
        "eval mot --starts 1 --detections --detection-rate 2 --detection-delay 0.4 --per-clip"
        " --clips hall yard-2 --json s.json --report r.html --raw raw"
    )
    summary = json.loads(Path("s.json").read_text())
    group = summary["groups"]["mot"]
    assert (done.status, done.err) == (0, "")
    assert summary["detections"] == {"rate": 2, "delay": 0.4, "min_score": 0.3}
    assert {name: each["clips"] for name, each in group["by_sequence"].items()} == {
        "hall": 2,
        "yard": 1,
    }
    scores, target = group["scores"]["strcf"], group["by_clip"]["yard-2"]
    assert (scores["false_lock"], scores["coverage"], scores["takeovers"]) == (0, 1, 0)
    assert (target["id"], target["first_frame"], target["last_frame"]) == (2, 4, 24)
    for text in (done.out, Path("r.html").read_text()):
        for words in ("takeovers", "hall-1", "detections at 2 Hz, 0.4 s late"):
            assert words in text
    assert "mot by sequence" in done.out
    assert "hall: 2 clips" in Path("r.html").read_text()
    assert len(read_boxes(Path("raw/strcf/mot/yard-2.txt"))) == 21


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--detection-rate 5", "--detection-rate needs --detections"),
        ("--detections --detection-delay 11", "from 0 to 10 s, not 11"),
        ("--detections --detection-delay nan", "from 0 to 10 s, not nan"),
        ("--detections --scenario cut", "a scenario cannot have detections"),
        ("--detections --tracker opencv-kcf", "none of these trackers takes detections"),
        ("--tracker botsort", "needs --detections"),
        ("--json hall/det/det.txt --overwrite", "also an input"),
    ],
)
def test_a_mistake_about_detections_gives_one_line(refused, tmp_path, options, cause):
    write_crowd(tmp_path / "hall")
    refused(f"eval hall {options}", cause)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("nowhere", "nowhere is not a folder"),
        ("raw", "no clips in raw"),
        ("data --clips bike", "no clip matches 'bike'"),
        ("data --tracker dsst dsst:default", "dsst is given twice"),
        ("data --tracker opencv-kcf:paper", "no presets or settings"),
        ("data --scenario fog", "'fog'"),
        ("data --scenario occlusion-8s", "long enough"),
        ("data --jobs 0", "'0' is not a number above zero"),
        ("data --json data/air/car/groundtruth_rect.txt --overwrite", "also an input"),
        ("data --detections", "air/car has no detections"),
        ("data --raw raw", "car.txt exists"),
    ],
)
def test_a_mistake_gives_one_line_and_no_file(refused, options, cause):
    Path("raw/strcf/air").mkdir(parents=True)
    Path("raw/strcf/air/car.txt").write_text("mine")
    refused(f"eval {options}", cause)
