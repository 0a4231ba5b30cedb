import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cf_tracker.recordings.box_file import MAX_BYTES, format_boxes, read_boxes

EXPECTED = [[9.5, 19, 30, 40], [np.nan] * 4, [-4, 21, 31, 41.25]]
seeded = settings(max_examples=150)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("boxes") / "boxes.txt"

    def read(content):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_boxes(path)

    return read


@pytest.mark.parametrize(
    "text",
    [
        "10.5,20,30,40\nNaN,NaN,NaN,NaN\n-3,22,31,41.25\n",
        "10.5\t20\t30\t40\r\nnan\tnan\tnan\tnan\r\n-3\t22\t31\t41.25",
        "  10.5  20 30 40\r0 0 0 0\r-3 22 31 4.125e1\r",
        "10.5, 20, 30, 40,\n\n-1,-1,-1,-1\n,,,\n-3 ,22 ,31 ,41.25\n\n",
        "\ufeffx;y;w;h\n10,5;20;30;40\nNaN;NaN;NaN;NaN\n-3;22;31;41,25\n",
        'Flight 7\n\n"x","y","w","h"\n"10.5","20","30","40"\nNA,NA,NA,NA\n-3,22,31,41.25\n',
        "frame,Width,Height,X,Y\n0,30,40,10.5,20\n1,NaN,NaN,NaN,NaN\n2,31,41.25,-3,22\n",
        "# h w y x\n40 30 20 10.5\n# hidden\n# 1 2 3 4\nnan nan nan nan\n41.25 31 22 -3\n",
        "10.5,20,30,40\nNaN NaN NaN NaN\n-3,\t22,\t31,\t41.25\n",
    ],
)
def test_each_way_of_saving_gives_the_same_zero_based_boxes(read, text):
    np.testing.assert_array_equal(read(text), EXPECTED)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,2,3,4\n1,2,3\n", "line 2: '1,2,3' has 3 values"),
        ("1,2,3,4,5,6,7,8\n", "has 8 values"),
        ("1O,2,3,4\n1,2,3,4\n", "line 1.*'1O', which is not a number"),
        ("#DIV/0!,2,3,4\n1,2,3,4\n", "line 1.*not a number"),
        ("1,2,NaN,4\n", "must be all NaN"),
        ("1,2,1e99,4\n", "within"),
        ("1,2,-3,4\n", "negative width"),
        ("x1,y1,x2,y2\n1,2,3,4\n", "corners or centres"),
        ("frame,stamp,id,x,y,w,h,confidence,state\n", "0-based"),
        ("1,234;2;3;4\n", "'1,234' could be a decimal or thousands"),
        ("1,5;2;3;4\n1.234;2;3;4\n", "line 2: '1.234' could be a decimal or thousands"),
        ("x,y,w,h\n", "has no x,y,w,h line"),
        ("1,2,3,4\n".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_doubtful_file_is_refused_with_its_cause(read, text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


def test_an_oversized_file_is_refused(read):
    with pytest.raises(ValueError, match="limit of 16 MB"):
        read(b"1" * (MAX_BYTES + 1))


places = st.integers(-9999, 99999).map(lambda eighths: eighths / 8)
sides = st.integers(1, 9999).map(lambda eighths: eighths / 8)


@seeded
@given(
    st.lists(st.tuples(places, places, sides, sides) | st.just((np.nan,) * 4), min_size=1),
    st.sampled_from([",", ";", "\t", " ", ", ", "; ", "   "]),
    st.sampled_from(["\n", "\r\n", "\n\n"]),
    st.sampled_from(["", "\ufeff", "x,y,w,h\n", "Boxes\n"]),
)
def test_written_boxes_are_read_back(read, boxes, separator, newline, start):
    text = start + format_boxes(np.array(boxes))
    np.testing.assert_array_equal(read(text.replace(",", separator).replace("\n", newline)), boxes)


@seeded
@given(st.text('0123456789,;. \t\n-eNa"#xywh\0', max_size=40) | st.binary(max_size=40))
def test_any_content_gives_valid_boxes_or_names_the_file(read, content):
    try:
        boxes, message = read(content), ""
    except ValueError as error:
        boxes, message = None, str(error)
    if boxes is None:
        assert "boxes.txt" in message
    else:
        assert (np.isnan(boxes).all(axis=1) | (boxes[:, 2:] > 0).all(axis=1)).all()
