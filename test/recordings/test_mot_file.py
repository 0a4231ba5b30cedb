import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cf_tracker.recordings import mot_file
from cf_tracker.recordings.mot_file import read_annotations, read_detections
from cf_tracker.recordings.sequence_info import SequenceInfo, read_sequence_info


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("mot") / "table.txt"

    def save(content):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


def table(truth):
    columns = truth.frames, truth.ids, truth.boxes, truth.counted, truth.classes, truth.visibility
    return np.column_stack(columns).tolist()


def listed(path, origin=1):
    by_frame = read_detections(path, origin).by_frame
    return [(frame, *each.box, each.score) for frame in by_frame for each in by_frame[frame]]


@pytest.mark.parametrize(
    "text",
    [
        "2,7,-3,5,30,80,0,7,1\n1,4,10.5,20,30,40,1,1,0.25\n",
        "\ufeff1;4;10,5;20;30;40;1;1;0,25\r\n\r\n;;;\r\n2;7;-3;5;30;80;0;7;1;\r\n",
        "Hall, camera 2\n1.0 4.0 1.05e1 20 30 40 1 1 .25\n# moved\n2\t7\t-3\t5\t30\t80\t0\t7\t-1",
        (
            "Frame,ID,BB_Left,BB_Top,BB_Width,BB_Height,Conf,Class,Visibility\n"
            "1,4,10.5,20,30,40,1,1,0.25\n2,7,-3,5,30,80,0,7,1\n3,7,0,0,0,0,0,7,1\n"
        ),
        (
            "visibility,class,note,counted,h,w,y,x,track id,frame\n"
            "0.25,1,hat,1,40,30,20,10.5,4,1\n1,7,,0,80,30,5,-3,7,2\n"
        ),
    ],
)
def test_each_way_of_saving_gives_the_same_zero_based_truth(saved, text):
    expected = [[0, 4, 9.5, 19, 30, 40, 1, 1, 0.25], [1, 7, -4, 4, 30, 80, 0, 7, 1]]
    assert table(read_annotations(saved(text))) == expected


@pytest.mark.parametrize(
    "text",
    [
        "1,4,1,1,30,40,1,-4.13,7.5,0\n",
        "frame,id,bb_left,bb_top,bb_width,bb_height,conf,x,y,z\n1,4,1,1,30,40,1,7,0.5,0\n",
        "1,4,1,1,30,40,1,-1,-1\n",
        "1,4,1,1,30,40\n",
    ],
)
def test_without_class_and_visibility_a_row_is_a_visible_pedestrian(saved, text):
    assert table(read_annotations(saved(text))) == [[0, 4, 0, 0, 30, 40, 1, 1, 1]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0,1,1,1,9,9,1,1,1", "line 1.*frame 0.*count from 1"),
        ("1.5,1,1,1,9,9,1,1,1", "frame 1.5, which must be a whole number"),
        ("2000000,1,1,1,9,9,1,1,1", "from 1 to 1,000,000"),
        ("1,-1,1,1,9,9,0.8,-1,-1,-1", "the id -1"),
        ("1,1,1,1,9,9,1,1,1\n1,1,2,2,9,9,1,1,1", "line 2.*second box of id 1"),
        ("1,1,1,1,9,9,1,1,1\n2,1,1,1,9,9,1", "line 2.*7 values, not the 9 of the first row"),
        ("1,1,1,1,9,9,1,1,80", "visibility 80"),
        ("1,1,1,1,9,9,1,NaN,1", "'NaN' in place of its class"),
        ("1,1,1,1,-9,9,1,1,1", "negative width"),
        ("1,2,3,4", "4 values, not MOTChallenge's 6 to 10"),
        ("frame,x,y,w,h\n1,1,1,9,9", "without the column id"),
        ("frame,id,x,y,w,h,flag,class,seen\n1,1,1,1,9,9,1,1,1", "'seen' where visibility belongs"),
        ("frame,id,x1,y1,x2,y2\n1,1,1,1,9,9", "corners or centres"),
        ("1;1;1,234;1;9;9", "decimal or thousands"),
        ("", "has no frame,id,x,y,w,h line"),
        ("1,1,1,1,9,9".encode("utf-16"), "UTF-8"),
    ],
)
def test_doubtful_truth_is_refused_with_its_cause(saved, text, message):
    with pytest.raises(ValueError, match=message):
        read_annotations(saved(text))


@pytest.mark.parametrize(
    ("text", "origin"),
    [
        ("3,-1,11,21,30,40,0.5,-1,-1,-1\n", 1),
        ("3 -1 11 21 30 40 0,5\n", 1),
        ("Frame;X;Y;W;H;Score;Label\n3;11;21;30;40;0,5;person\n", 1),
        ("frame,x,y,w,h,confidence\n2,10,20,30,40,0.5\n", 0),
    ],
)
def test_detections_count_from_their_origin_with_or_without_a_header(saved, text, origin):
    assert listed(saved(text), origin) == [(2, 10, 20, 30, 40, 0.5)]
    assert not read_detections(saved(text), origin).warning


@pytest.mark.parametrize(
    ("text", "scores", "warning"),
    [
        ("frame,x,y,w,h\n1,1,1,9,9", [1], "no scores"),
        ("1,-1,1,1,9,9,-1", [1], "no scores"),
        ("1,-1,1,1,9,9,-0.4\n1,-1,1,1,9,9,0.5\n1,-1,1,1,9,9,2.3", [0, 0.5, 1], "from -0.4 to 2.3"),
    ],
)
def test_scores_that_are_no_probabilities_give_a_warning(saved, text, scores, warning):
    assert [row[-1] for row in listed(saved(text))] == scores
    assert warning in read_detections(saved(text)).warning


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,10,20,30,40,0.5", "need a header that names frame,x,y,w,h"),
        ("1,10,20,30,40,0.5,1", "no box of 4 pixels"),
        ("frame,x,y,w,h\n1,0.1,0.2,0.3,0.4", "boxes must be in pixels"),
        ("frame,x,y,w,h,score,conf\n1,1,1,9,9,1,1", "2 columns that could be the score"),
        ("1,-1,1,1,9,9,1\n" * 1001, "line 1001.*limit of 1000 detections"),
    ],
    ids=lambda text: text[:24],
)
def test_doubtful_detections_are_refused_with_their_cause(saved, text, message):
    with pytest.raises(ValueError, match=message):
        read_detections(saved(text))


def test_an_oversized_file_is_refused(saved, monkeypatch):
    monkeypatch.setattr(mot_file, "MAX_BYTES", 2**20)
    with pytest.raises(ValueError, match="limit of 1 MB"):
        read_annotations(saved(b"1" * (2**20 + 1)))


places = st.integers(-999, 9999).map(lambda quarters: quarters / 4)
sides = st.integers(16, 999).map(lambda quarters: quarters / 4)
shares = st.integers(0, 4).map(lambda quarters: quarters / 4)
labels = st.tuples(st.integers(0, 2000), st.integers(0, 50))
rest = st.tuples(places, places, sides, sides, st.integers(0, 1), st.integers(1, 13), shares)


@given(
    st.dictionaries(labels, rest, min_size=1),
    st.sampled_from([",", ";", "\t", " ", ", ", "; "]),
    st.sampled_from(["\n", "\r\n", "\n\n"]),
    st.sampled_from(["", "\ufeff", "FRAME,ID,X,Y,W,H,CONF,CLASS,VISIBILITY\n", "A hall\n"]),
)
def test_written_rows_are_read_back(saved, rows, separator, newline, start):
    text = start + "".join(
        ",".join(map(str, (frame + 1, person, x + 1, y + 1, *others))) + "\n"
        for (frame, person), (x, y, *others) in rows.items()
    )
    path = saved(text.replace(",", separator).replace("\n", newline))
    assert table(read_annotations(path)) == sorted([*key, *row] for key, row in rows.items())
    assert sorted(listed(path)) == sorted((key[0], *row[:5]) for key, row in rows.items())


cells = st.sampled_from(["1", "2", "9", "0", "-1", "0.5", "1e999", "nan", "", "x", "frame", '"'])
tables = st.lists(st.lists(cells, max_size=11).map(",".join), max_size=3).map("\n".join)


@pytest.mark.parametrize("read", [read_annotations, read_detections, read_sequence_info])
@given(content=tables | st.text("[]=:\n frameRate1.%", max_size=30) | st.binary(max_size=40))
def test_any_content_is_read_or_names_the_file(saved, read, content):
    message = "table.txt"
    try:
        read(saved(content))
    except ValueError as error:
        message = str(error)
    assert "table.txt" in message


@pytest.mark.parametrize(
    "text",
    [
        "[Sequence]\nname=5%\nimDir=img1\nframeRate=7.5\nseqLength=20\n",
        "\ufeff; hall\r\n[SEQUENCE]\r\nFRAMERATE = 7,5 ; measured\r\n  seqlength: '20'\r\nimWidth=",
    ],
)
def test_sequence_info_is_read_however_it_is_typed(saved, text):
    assert read_sequence_info(saved(text)) == SequenceInfo("img1", 7.5, 20)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[Sequence]\nframeRate=0", "frameRate must be a number above zero, not '0'"),
        ("[Sequence]\nseqLength=2.5", "seqLength must be a whole number"),
        ("[Sequence]\nframeRate=7\nframeRate=30", "line 3.*already exists"),
        ("[Sequence]".encode("utf-16"), "UTF-8"),
    ],
)
def test_doubtful_sequence_info_is_refused_with_its_cause(saved, text, message):
    with pytest.raises(ValueError, match=message):
        read_sequence_info(saved(text))
