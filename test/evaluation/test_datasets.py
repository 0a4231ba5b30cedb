import cv2
import numpy as np
import pytest

from cf_tracker.evaluation.datasets import find_clips, select_clips
from test.evaluation.clips import write_clip


def write_images(folder, count):
    """The first two pixels of each image spell its number."""
    folder.mkdir(parents=True)
    for number in range(1, count + 1):
        cv2.imwrite(str(folder / f"{number}.png"), np.array([divmod(number, 256)], np.uint8))


def write_boxes(path, count):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line + 1},1,8,8\n" for line in range(count)))


def numbers(clip):
    return [256 * int(frame[0, 0, 0]) + int(frame[0, 1, 0]) for frame in clip.frames()]


def names(clips):
    return [str(clip) for clip in clips]


def test_a_folder_may_be_groups_a_group_or_a_clip(tmp_path):
    for name in ("air/car10", "air/car2", "ground/dog"):
        write_clip(tmp_path / name, frames=2)
    (tmp_path / "clips.csv").write_text("group,name,attributes\nair,car2,SV FM\n")
    clips = find_clips(tmp_path)
    assert names(clips) == ["air/car2", "air/car10", "ground/dog"]
    assert find_clips(tmp_path / "air") == clips[:2]
    assert find_clips(tmp_path / "air/car2") == clips[:1]
    assert clips[0].attributes == ("SV", "FM")
    assert names(select_clips(clips, ["dog", "air/*0"])) == ["air/car10", "ground/dog"]
    with pytest.raises(ValueError, match="no clip matches 'cat'"):
        select_clips(clips, ["dog", "cat"])


def test_the_table_of_attributes_may_come_from_a_spreadsheet(tmp_path):
    write_clip(tmp_path / "air/car", frames=2)
    table = tmp_path / "clips.csv"
    table.write_text("My clips\r\nName; Group; Attributes\r\ncar; air; SV FM\r\n")
    assert find_clips(tmp_path)[0].attributes == ("SV", "FM")
    table.write_text("clip,attributes\ncar,SV\n")
    with pytest.raises(ValueError, match="needs a header with the columns group, name"):
        find_clips(tmp_path)


@pytest.mark.parametrize(
    ("name", "images", "boxes", "first", "last", "first_x"),
    [
        ("David", 770, 471, 300, 770, 0),
        ("Football1", 81, 74, 1, 74, 0),
        ("Tiger1", 354, 354, 6, 354, 5),
        ("Tiger1", 349, 349, 1, 349, 0),
        ("Football1", 90, 90, 1, 90, 0),
    ],
)
def test_otb_ranges_apply_only_to_the_distributed_clips(
    tmp_path, name, images, boxes, first, last, first_x
):
    write_images(tmp_path / name / "img", images)
    write_boxes(tmp_path / name / "groundtruth_rect.txt", boxes)
    (clip,) = find_clips(tmp_path)
    assert numbers(clip) == list(range(first, last + 1))
    assert clip.truth()[0, 0] == first_x


def test_otb_has_a_clip_for_each_annotated_target(tmp_path):
    for name, counts in (("Jogging", (3, 3)), ("Human4", (0, 3))):
        write_images(tmp_path / name / "img", 3)
        for target, count in enumerate(counts, 1):
            write_boxes(tmp_path / name / f"groundtruth_rect.{target}.txt", count)
    clips = find_clips(tmp_path)
    assert [clip.name for clip in clips] == ["Human4", "Jogging-1", "Jogging-2"]
    assert [len(clip.truth()) for clip in clips] == [3, 3, 3]


def test_temple_colour_gives_its_range_and_attributes(tmp_path):
    folder = tmp_path / "tc/Ball/Ball"
    write_images(folder / "img", 12)
    write_boxes(folder / "Ball_gt.txt", 3)
    (folder / "Ball_frames.txt").write_text("9,11")
    (folder / "Ball_att.txt").write_text("SV\r\nOCC\r\n")
    (clip,) = find_clips(tmp_path / "tc", image_rate=25)
    assert (str(clip), numbers(clip), clip.attributes) == ("tc/Ball", [9, 10, 11], ("SV", "OCC"))
    assert clip.open().fps == 25


def test_uav123_is_cut_as_its_configuration_says(tmp_path):
    write_images(tmp_path / "data_seq/UAV123_10fps/bird1", 12)
    write_boxes(tmp_path / "anno/UAV123_10fps/bird1_2.txt", 3)
    (tmp_path / "anno/UAV123_10fps/att").mkdir()
    (tmp_path / "anno/UAV123_10fps/att/bird1_2.txt").write_text("1,0,0,0,0,0,0,0,0,0,1,0")
    (tmp_path / "configSeqs.m").write_text(
        r"struct('name','bird1_2','path','D:\data_seq\UAV123_10fps\bird1\',"
        "'startFrame',8,'endFrame',10,'nz',6,'ext','jpg','init_rect',[0,0,0,0]),..."
    )
    (clip,) = find_clips(tmp_path)
    assert (str(clip), numbers(clip)) == ("UAV123_10fps/bird1_2", [8, 9, 10])
    assert (clip.attributes, clip.open().fps) == (("SV", "CM"), 10)


def test_videos_beside_box_files_are_one_group(tmp_path):
    folder = tmp_path / "flights"
    write_clip(folder, frames=3)
    (folder / "video.mp4").rename(folder / "monday.mp4")
    (folder / "groundtruth_rect.txt").rename(folder / "monday.txt")
    (clip,) = find_clips(folder)
    assert (str(clip), len(list(clip.frames()))) == ("flights/monday", 3)


@pytest.mark.parametrize("boxes", [3, 7])
@pytest.mark.parametrize("kind", ["video", "images"])
def test_a_count_mismatch_names_both_numbers(tmp_path, kind, boxes):
    if kind == "video":
        write_clip(tmp_path / "clip", frames=5)
    else:
        write_images(tmp_path / "clip", 5)
    write_boxes(tmp_path / "clip/groundtruth_rect.txt", boxes)
    with pytest.raises(ValueError, match=f"has {boxes} boxes but .* has 5 frames"):
        list(find_clips(tmp_path)[0].frames())


def test_a_clip_without_boxes_is_not_silently_missed(tmp_path):
    write_images(tmp_path / "clip/img", 2)
    with pytest.raises(ValueError, match=r"there is no .*groundtruth_rect"):
        find_clips(tmp_path)[0].open()


@pytest.mark.parametrize(
    ("images", "labels", "rate"),
    [
        ("img", {"full_occlusion.txt": "0,1,0,0", "out_of_view.txt": "0,0,0,1\n"}, 30),
        ("", {"absence.label": "0\r\n1\r\n0\r\n0\r\n", "cover.label": "8\n0\n1\n0\n"}, 10),
    ],
    ids=["LaSOT", "GOT-10k"],
)
def test_labels_of_absence_hide_the_target(tmp_path, images, labels, rate):
    write_images(tmp_path / "cat-1" / images, 4)
    write_boxes(tmp_path / "cat-1/groundtruth.txt", 4)
    for name, text in labels.items():
        (tmp_path / "cat-1" / name).write_text(text)
    (clip,) = find_clips(tmp_path)
    assert np.isnan(clip.truth()[:, 0]).tolist() == [False, True, False, True]
    assert clip.open().fps == rate


@pytest.mark.parametrize(
    ("text", "cause"),
    [("0,1", "has 2 labels for 3 boxes"), ("0,2,0", "label 2 is '2'"), ("1,0,0", "first frame")],
)
def test_bad_labels_of_absence_are_named(tmp_path, text, cause):
    write_images(tmp_path / "cat/img", 3)
    write_boxes(tmp_path / "cat/groundtruth.txt", 3)
    (tmp_path / "cat/out_of_view.txt").write_text(text)
    with pytest.raises(ValueError, match=f"out_of_view.txt.* {cause}"):
        find_clips(tmp_path)[0].truth()
