import csv
from pathlib import Path

import numpy as np
import pytest

from cf_tracker.evaluation import runner
from cf_tracker.evaluation.datasets import find_clips
from cf_tracker.evaluation.detector import Delivery
from cf_tracker.evaluation.entrant import Entrant
from cf_tracker.evaluation.experiment import evaluate
from cf_tracker.evaluation.persons import choose_persons
from cf_tracker.recordings.mot_file import read_annotations
from cf_tracker.recordings.video import VideoReader
from test.evaluation.clips import write_crowd

CROWDS = Path(__file__).parents[3] / "shared/crowds"
STRCF = [Entrant("strcf", starts=1)]
CLEAR = "1,11,11,20,50,1,1,1"


@pytest.fixture
def chosen(tmp_path):
    """The targets among `{frame: rows}`, in 30 frames of 100x100 pixels at 2 a second."""

    def choose(rows):
        lines = (f"{frame},{row}\n" for frame, each in rows.items() for row in each.split())
        (tmp_path / "gt.txt").write_text("".join(lines))
        return list(choose_persons("s", read_annotations(tmp_path / "gt.txt"), 2, 30, (100, 100)))

    return choose


@pytest.mark.parametrize(
    ("first", "start"),
    [
        (CLEAR, 0),
        ("1,11,11,20,39,1,1,1", 1),
        ("1,-1,11,20,50,1,1,1", 1),
        ("1,11,11,20,50,1,1,0.79", 1),
        ("1,11,11,20,50,0,1,1", 1),
        (f"{CLEAR} 2,28,11,20,50,1,1,1", 0),
        (f"{CLEAR} 2,21,11,20,50,1,1,1", 1),
        (f"{CLEAR} 2,21,11,20,50,0,7,1", 1),
        (f"{CLEAR} 2,21,11,20,50,0,12,1", 0),
    ],
)
def test_a_person_starts_once_they_can_be_picked(chosen, first, start):
    (person,) = chosen({1: first} | dict.fromkeys(range(2, 11), CLEAR))
    assert person.frames == range(start, 16)


def test_only_counted_pedestrians_with_three_seconds_to_go_are_targets(chosen):
    rows = f"{CLEAR} 2,41,11,20,50,1,7,1 3,71,11,20,50,0,1,1"
    assert [person.id for person in chosen(dict.fromkeys(range(1, 8), rows))] == [1]
    assert not chosen(dict.fromkeys(range(1, 7), rows))


def test_truth_is_clipped_to_the_image_and_missing_where_the_person_is(chosen):
    (person,) = chosen({20: CLEAR, 21: "1,91,11,20,50,1,1,0.3", 28: "1,101,11,20,50,1,1,0"})
    assert person.frames == range(19, 30)
    assert person.boxes[:2].tolist() == [[10, 10, 20, 50], [90, 10, 10, 50]]
    assert person.visibility[1] == 0.3
    assert np.isnan(person.boxes[2:]).all()


@pytest.mark.skipif(not CROWDS.is_dir(), reason="needs ../shared/crowds")
def test_real_sequences_give_the_listed_targets():
    _, *rows = csv.reader((CROWDS / "targets.csv").read_text().splitlines())
    persons = (clip.person for clip in find_clips(CROWDS))
    found = [(each.sequence, each.id, each.frames.start + 1, each.frames.stop) for each in persons]
    assert sorted(found) == sorted((name, *map(int, numbers)) for name, *numbers in rows)


@pytest.mark.parametrize("images", [False, True])
def test_a_target_has_its_own_frames_and_boxes(tmp_path, images):
    people = write_crowd(tmp_path / "hall", images=images)
    (tmp_path / "hall/gt").rename(tmp_path / "hall/GT")
    first, second = find_clips(tmp_path / "hall")
    assert (first.name, second.name, second.open().fps) == ("hall-1", "hall-2", 5)
    np.testing.assert_array_equal(second.truth(), [each[2] for each in people[3:]])
    np.testing.assert_array_equal(list(second.frames()), list(first.open())[3:])


@pytest.mark.parametrize(
    ("name", "text", "fault"),
    [
        ("seqinfo.ini", None, "use --fps"),
        ("seqinfo.ini", "[s]\nframeRate=5\nimWidth=480", "240x180 but seqinfo.ini says 480x180"),
        ("seqinfo.ini", "[s]\nframeRate=5\nseqLength=25", "24 frames but seqinfo.ini says 25"),
        ("gt/gt.txt", None, "there is no"),
        ("gt/gt.txt", f"25,{CLEAR}", "goes on to frame 25"),
        ("gt/gt.txt", f"1,{CLEAR}", "has no target"),
        ("gt/gt.txt", f"1,{CLEAR}\n2,1", "line 2"),
    ],
)
def test_a_faulty_sequence_is_named_with_its_cause(tmp_path, name, text, fault):
    write_crowd(tmp_path / "hall", images=True)
    path = tmp_path / "hall" / name
    path.write_text(text) if text else path.unlink()
    ((clip, cause),) = evaluate(find_clips(tmp_path), STRCF, delivery=Delivery()).failed.items()
    assert clip.name == "hall"
    assert fault in cause


def test_the_given_rate_stands_in_for_seqinfo(tmp_path):
    write_crowd(tmp_path / "hall", images=True)
    (tmp_path / "hall/seqinfo.ini").unlink()
    assert [clip.open().fps for clip in find_clips(tmp_path, 7)] == [7]


@pytest.mark.parametrize(("delivery", "jobs"), [(None, 1), (Delivery(2, 0.4), 1), (Delivery(), 2)])
def test_targets_share_one_decoding_and_get_the_boxes_they_would_alone(
    tmp_path, monkeypatch, delivery, jobs
):
    write_crowd(tmp_path / "hall")
    clips, decodings, decode = find_clips(tmp_path), [], VideoReader.stamped
    monkeypatch.setattr(VideoReader, "stamped", lambda video: decodings.append(1) or decode(video))
    monkeypatch.setattr(runner, "CHUNK_BYTES", 2 * 240 * 180 * 3)
    outcome = evaluate(clips, STRCF, delivery=delivery, jobs=jobs)
    assert len(decodings) == (jobs == 1)
    for clip, run in zip(clips, outcome.runs, strict=True):
        alone = runner.run_clip(clip, STRCF, delivery=delivery)
        np.testing.assert_allclose(run.traces["strcf"][0].boxes, alone.traces["strcf"][0].boxes)


def test_a_refused_target_does_not_stop_the_others(tmp_path):
    write_crowd(tmp_path / "hall")
    with (tmp_path / "hall/gt/gt.txt").open("a") as file:
        file.writelines(f"{frame},3,200,20,2,50,1,1,1\n" for frame in range(1, 25))
    outcome = evaluate(find_clips(tmp_path), STRCF)
    assert [clip.name for clip in outcome.failed] == ["hall-3"]
    assert len(outcome.runs) == 2


def test_a_scenario_can_be_staged_for_each_target(tmp_path):
    write_crowd(tmp_path / "hall")
    runs = evaluate(find_clips(tmp_path), STRCF, "occlusion-1s").runs
    assert [run.traces["strcf"][0].reported[:10].all() for run in runs] == [True, True]


def test_results_are_reused_only_with_the_same_detections(tmp_path):
    write_crowd(tmp_path / "hall")
    clips, kept = find_clips(tmp_path), tmp_path / "kept"
    deliveries = None, Delivery(), Delivery(delay=0.2), Delivery()
    outcomes = [evaluate(clips, STRCF, delivery=each, resume=kept) for each in deliveries]
    assert [outcome.resumed for outcome in outcomes] == [0, 0, 0, 2]
    assert outcomes[-1].runs[0].fps == 5
    clips[0].detection_file.write_text("1,-1,5,5,20,20,0.5\n")
    assert evaluate(clips, STRCF, delivery=Delivery(), resume=kept).resumed == 0
