import csv
import sys
from pathlib import Path

import cv2
import pytest

from cf_tracker.evaluation.datasets import find_clips
from cf_tracker.evaluation.detector import Delivery, Detector
from cf_tracker.evaluation.entrant import Entrant
from cf_tracker.evaluation.metrics import score
from cf_tracker.evaluation.peers import PEERS
from cf_tracker.evaluation.runner import run_clip
from test.evaluation.clips import write_clip, write_crowd

SHARED = Path(__file__).parents[3] / "shared"


def installed(name):
    entrant = Entrant(name, starts=1, models=SHARED / "models")
    try:
        entrant.create(Detector(Delivery()))
    except (ImportError, ValueError) as error:  # no library, or no weights
        pytest.skip(str(error))
    return entrant


@pytest.mark.parametrize("name", PEERS)
def test_a_peer_follows_the_scene(tmp_path, name):
    write_clip(tmp_path / "clip", frames=8, size=(640, 480))
    scores = score([run_clip(find_clips(tmp_path)[0], [installed(name)])], name)
    assert scores.success_auc > 0.6


@pytest.mark.skipif(not (SHARED / "sequences").is_dir(), reason="needs ../shared/sequences")
@pytest.mark.parametrize("name", PEERS)
def test_a_peer_gets_its_reference_score(name):
    with (SHARED / "sequences/reference_auc.csv").open() as file:
        reference = {(row["tracker"], row["clip"]): row for row in csv.DictReader(file)}
    (clip,) = find_clips(SHARED / "sequences/ground/Football1")
    scores = score([run_clip(clip, [installed(name)])], name)
    # Both NanoTracks run the same weights, on slightly different crops.
    expected = float(reference[name.replace("onnx", "opencv"), clip.name]["success_auc"])
    assert scores.success_auc == pytest.approx(expected, abs=0.08 if "onnx" in name else 0.03)


@pytest.mark.parametrize("delivery", [Delivery(), Delivery(rate=2.5, delay=0.4, min_score=1)])
def test_botsort_follows_the_chosen_person_in_the_present_frame(tmp_path, delivery):
    people = write_crowd(tmp_path / "hall")
    for clip in find_clips(tmp_path):
        (trace,) = run_clip(clip, [installed("botsort")], delivery=delivery).traces["botsort"]
        assert trace.reported.all()
        # The last of the late messages shows the people 6 and 9 pixels behind.
        assert trace.boxes[-1] == pytest.approx(people[-1][clip.person.id], abs=5)


def test_botsort_keeps_a_target_that_the_detector_misses_at_first(tmp_path):
    write_crowd(tmp_path / "hall")
    clip = find_clips(tmp_path)[0]
    clip.detection_file.write_text("".join(clip.detection_file.read_text().splitlines(True)[2:]))
    (trace,) = run_clip(clip, [installed("botsort")], delivery=Delivery()).traces["botsort"]
    assert trace.reported.tolist() == [True, False] + [True] * 22


def test_a_missing_peer_says_what_it_needs(monkeypatch):
    monkeypatch.delattr(cv2, "TrackerCSRT_create", raising=False)
    monkeypatch.setitem(sys.modules, "dlib", None)
    monkeypatch.setitem(sys.modules, "trackers", None)
    with pytest.raises(ImportError, match="botsort needs trackers"):
        Entrant("botsort").create(Detector(Delivery()))
    with pytest.raises(ImportError, match="opencv-contrib-python-headless"):
        Entrant("opencv-csrt").create()
    with pytest.raises(ImportError, match="pip install dlib"):
        Entrant("dlib-dsst").create()
