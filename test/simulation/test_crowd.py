import configparser
import itertools

import cv2
import numpy as np
import pytest

from cf_tracker.box import Box
from cf_tracker.recordings.video import VideoReader
from cf_tracker.simulation.crowd import CAMERAS, Crowd
from cf_tracker.simulation.cutouts import Cutout, Placed, exposures
from cf_tracker.simulation.mot_folder import write_mot_folder
from cf_tracker.simulation.outfits import choose_outfit
from cf_tracker.simulation.viewpoint import VIEWS


def test_the_seed_and_the_time_decide_a_frame():
    fast, slow = Crowd(1, camera="moving"), Crowd(1, camera="moving", fps=10, frames=20)
    assert fast.people(45) == slow.people(15)
    assert fast.detections(45) == slow.detections(15)
    first = fast.frame(7)
    fast.frame(100)
    assert np.array_equal(first, fast.frame(7))
    assert np.array_equal(first, Crowd(1, camera="moving").frame(7))
    assert not np.array_equal(first, Crowd(2, camera="moving").frame(7))


@pytest.mark.parametrize(("camera", "view"), list(itertools.product(CAMERAS, VIEWS)))
def test_person_0_starts_clear_stays_in_view_and_gets_hidden(camera, view):
    least = []
    for seed in range(4):
        crowd = Crowd(seed, camera=camera, view=view, fps=3, frames=36)
        assert crowd.visibility(0) > 0.95
        assert all(crowd.box(0).overlap(crowd.box(0, n)) < 0.1 for n in crowd.people(0) if n)
        seen = [crowd.people(index)[0] for index in range(len(crowd))]
        assert min(each.box.share_within(640, 480) for each in seen) > 0.5
        least.append(min(each.visibility for each in seen))
    assert np.median(least) < 0.5


@pytest.mark.parametrize("size", [(64, 64), (321, 555), (1280, 360)])
def test_any_shape_of_image_is_drawn(size):
    crowd = Crowd(camera="moving", view="high", width=size[0], height=size[1], fps=1, frames=5)
    assert {frame.shape for frame in crowd} == {(size[1], size[0], 3)}


def test_the_box_is_around_what_a_person_adds_to_the_picture():
    alone, pair = (Crowd(0, people, fps=2, frames=24) for people in (1, 2))
    clear = [index for index in range(24) if pair.visibility(index, 1) == 1]
    assert clear
    for index in clear:
        # A shadow changes the paving by less than this.
        added = cv2.absdiff(alone.frame(index), pair.frame(index)).max(axis=2) > 55
        assert pair.box(index, 1).overlap(Box(*cv2.boundingRect(added.astype(np.uint8)))) > 0.7


def test_nearer_people_are_larger_and_lower():
    nearest, *_, farthest = Crowd(0, 12, "alike").people(0).values()
    assert nearest.box.h > 1.3 * farthest.box.h
    assert nearest.box.y + nearest.box.h > farthest.box.y + farthest.box.h


def test_people_leave_and_enter():
    crowd = Crowd(0, fps=1, frames=20)
    pairs = list(itertools.pairwise(set(crowd.people(index)) for index in range(20)))
    assert any(before - after for before, after in pairs)
    assert any(after - before for before, after in pairs)


def test_visibility_counts_what_is_hidden_and_what_is_outside():
    block = Cutout(np.full((40, 20, 4), 255, np.uint8), (10, 40), 0.01)
    placed = [
        Placed(block, np.array([[1.0, 0, left], [0, 1, 10]]), 1.0, Box(0, 0, 100, 100))
        for left in (30, 35, -10)
    ]
    front, behind, leaving = exposures(placed, 100, 100)
    assert front.visibility == 1
    assert behind == (Box(35, 10, 20, 40), 0.25, Box(50, 10, 5, 40))
    assert leaving.visibility == pytest.approx(0.5)


def test_twins_are_identical_and_like_dressed_people_nearly():
    def difference(dress, person):
        first, other = (choose_outfit(0, each, dress).torso for each in (0, person))
        return cv2.absdiff(first, other).mean()

    assert difference("twins", 1) == difference("twins", 2) == 0
    assert 0 < difference("alike", 1) < 20 < difference("twins", 3)


def test_camera_motion_aligns_the_buildings():
    crowd = Crowd(0, 1, camera="moving", fps=5)
    before, after = crowd.frame(9), crowd.frame(10)
    aligned = cv2.warpPerspective(before, crowd.camera_motion(10), (640, 480))
    errors = [cv2.absdiff(each, after)[40:140, 60:-60] for each in (aligned, before)]
    assert np.median(errors[0]) <= 3
    assert errors[0].mean() < errors[1].mean() / 2
    assert np.allclose(crowd.camera_motion(0), np.eye(3))
    assert np.allclose(Crowd().camera_motion(10), np.eye(3))


def test_the_detector_is_good_on_clear_people_and_poor_on_hidden_ones():
    crowd = Crowd(0, 10, fps=5, frames=60)
    clear, hidden, false = [], [], 0
    for index in range(len(crowd)):
        people, found = crowd.people(index).values(), crowd.detections(index)
        false += sum(all(each.box.overlap(one.box) < 0.1 for one in people) for each in found)
        for person in people:
            best = max(found, key=lambda each: each.box.overlap(person.box))
            score = best.score if best.box.overlap(person.box) > 0.6 else 0
            if person.visibility > 0.9 or person.visibility < 0.5:
                (clear if person.visibility > 0.9 else hidden).append(score)
    assert 0.8 < np.mean(np.array(clear) > 0.5) < 1
    assert np.mean(hidden) < np.mean(clear) / 2
    assert 0 < false < len(crowd)


@pytest.mark.parametrize(
    "bad", [{"people": 0}, {"dress": "same"}, {"camera": "fast"}, {"view": "low"}, {"fps": 0}]
)
def test_a_bad_argument_is_quoted(bad):
    with pytest.raises(ValueError, match=repr(*bad.values())):
        Crowd(**bad)


def test_a_mot_folder_counts_from_one(tmp_path):
    crowd = Crowd(0, 3, fps=10, frames=4)
    write_mot_folder(crowd, tmp_path)
    truth, found = (np.loadtxt(tmp_path / f"{n}/{n}.txt", delimiter=",") for n in ("gt", "det"))
    assert truth[0] == pytest.approx([1, 1, *crowd.box(0).moved(1, 1), 1, 1, 1], abs=0.01)
    best = crowd.detections(0)[0]
    assert found[0, :7] == pytest.approx([1, -1, *best.box.moved(1, 1), best.score], abs=0.01)
    description = configparser.ConfigParser()
    description.read(tmp_path / "seqinfo.ini")
    assert description["Sequence"]["frameRate"] == "10"
    assert len(list(VideoReader(tmp_path / "video.mp4"))) == truth[-1, 0] == 4
    with pytest.raises(FileExistsError):
        write_mot_folder(crowd, tmp_path)
