import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cf_tracker.pipeline.history import MAX_FRAMES, FrameHistory, StampedFrame

MS = 1_000_000
IMAGE = np.zeros((10, 10), np.uint8)


def history_of(milliseconds, seconds=2.0, max_bytes=1 << 30):
    history = FrameHistory(seconds, max_bytes, tolerance=0.04)
    for time in milliseconds:
        history.add(StampedFrame(IMAGE, time * MS, time / 1000))
    return history


@pytest.mark.parametrize(("asked", "found"), [(0, 1300), (1000, 1000), (1100, 1100), (1130, 1100)])
def test_a_stamp_finds_its_frame_or_a_close_neighbour(asked, found):
    assert history_of([1000, 1100, 1300]).find(asked * MS).stamp == found * MS


@pytest.mark.parametrize(
    ("asked", "cause"),
    [(990, "older than the history"), (1200, "stamp_tolerance"), (1310, "ahead of the newest")],
)
def test_a_stamp_without_a_frame_is_refused_with_the_reason(asked, cause):
    with pytest.raises(ValueError, match=cause):
        history_of([1000, 1100, 1300]).find(asked * MS)


def test_a_stamp_rounded_through_a_float_finds_its_frame():
    history = history_of([1_700_000_000_033])
    for error in (-200, 200):
        assert history.find(history.newest.stamp + error) is history.newest


def test_each_bound_holds():
    assert len(history_of(range(0, 5000, 100), seconds=1.05)) == 11
    assert len(history_of(range(50), max_bytes=550)) == 5
    assert len(history_of([7] * 2 * MAX_FRAMES)) == MAX_FRAMES


@given(st.lists(st.integers(1, 10_000), min_size=1), st.integers(0, 1000))
def test_the_newest_frame_is_kept_whatever_the_stamps_do(times, max_bytes):
    history = history_of(times, max_bytes=max_bytes)
    assert history.find(times[-1] * MS) is history.newest
    assert len(history) <= max(max_bytes // IMAGE.nbytes, 1)
