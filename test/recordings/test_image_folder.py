import os
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cf_tracker.recordings.frame_order import in_frame_order
from cf_tracker.recordings.image_folder import ImageFolder
from test.pipeline.footage import frame


def ordered(stems):
    return [path.stem for path in in_frame_order([Path(f"{stem}.png") for stem in stems])]


@pytest.mark.parametrize(
    "stems",
    [
        "img_0019 img_0020 IMG_0021 IMG_0022",
        "t_7.05 t_7.1 t_7.15 t_7.2 t_8 t_8.05",
        "9.95 10.0 10.05 10.1",
        "cam1.1 cam1.2 cam1.10 cam1.11",
        "cam1.01 cam1.99 cam1.100",
        "12.59.59.95 13.00.00.05 13.00.00.1 13.00.00.15",
        "1700000000.999999999 1700000001.000000001",
        "1 2 10 0011",
        "1_f3 2_a9 3_c1",
        "run1_9 run1_10 run2_1",
    ],
)
def test_names_put_frames_in_order(stems):
    assert ordered(stems.split()[::-1]) == stems.split()


@pytest.mark.parametrize(
    ("stems", "cause"),
    [
        ("1.1 1.15 1.2", "a count or a fraction"),
        ("img_1 IMG_01", "the same number"),
        ("001 001_mask", "the same number"),
        ("left_1 left_2 right_1 right_2", "words and their numbers disagree"),
        ("shot_1 frame_2", "words and their numbers disagree"),
    ],
)
def test_a_doubtful_order_is_refused(stems, cause):
    with pytest.raises(ValueError, match=f"cannot tell the order of .*png and .*png .*{cause}"):
        ordered(stems.split())


@settings(derandomize=True)
@given(st.sets(st.integers(0, 3000), min_size=2), st.sampled_from(["t{}", "{:.3f}", "{:g}"]))
def test_times_in_seconds_are_in_order_or_refused(milliseconds, style):
    stems = [style.format(each / 1000) for each in sorted(milliseconds)]
    try:
        outcome = ordered(stems)
    except ValueError as error:
        outcome = str(error)
    assert outcome == stems or "a count or a fraction" in outcome


def test_deep_images_keep_their_counts_under_any_name(tmp_path):
    counts = np.random.default_rng(0).integers(7700, 8200, (48, 64), dtype=np.uint16)
    (tmp_path / os.fsdecode(b"caf\xe9_1.png")).write_bytes(cv2.imencode(".png", counts)[1])
    np.testing.assert_array_equal(list(ImageFolder(tmp_path, 30)), [counts])


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".bmp"])
@pytest.mark.parametrize("share", [0, 0.6])
def test_a_truncated_image_is_named(tmp_path, suffix, share):
    data = cv2.imencode(suffix, frame(0))[1].tobytes()
    (tmp_path / f"1{suffix}").write_bytes(data)
    (tmp_path / f"2{suffix}").write_bytes(data[: int(share * len(data))])
    with pytest.raises(ValueError, match=rf"2\{suffix} is (truncated or )?damaged"):
        list(ImageFolder(tmp_path, 30))
