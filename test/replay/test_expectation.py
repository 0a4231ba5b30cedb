import pytest
from hypothesis import given
from hypothesis import strategies as st

from cf_tracker import Box, Result, State
from cf_tracker.recordings.track_file import Row, read_tracks, track_file
from cf_tracker.replay.expectation import read_expectation

HERE = Row(Box(10.5, 20, 30, 40), State.TRACKING)
LOST = Row(HERE.box, State.LOST)
TABLE = "frame,stamp,id,x,y,w,h,confidence,state\n0,1.5,1,10.5,20,30,40,1,tracking\n"

sides = st.floats(4, 4000)
rows = st.builds(Row, st.builds(Box, sides, sides, sides, sides), st.sampled_from(State))
runs = st.lists(st.dictionaries(st.sampled_from("123"), rows, min_size=1), min_size=1, max_size=6)


def compared(path, run, min_overlap=None):
    expectation = read_expectation(path, min_overlap)
    for number, frame in enumerate(run):
        expectation.check(number, 0.0, frame, "1")
    expectation.finish(len(run))
    return expectation


@given(run=runs, data=st.data())
def test_a_run_equals_its_own_file_and_no_run_with_a_track_less(tmp_path_factory, run, data):
    path = tmp_path_factory.getbasetemp() / "run.csv"
    with track_file(path, overwrite=True) as write_row:
        for number, frame in enumerate(run):
            for track_id, row in frame.items():
                write_row(number, 0.0, track_id, Result(row.box, 1.0, row.state))
    assert compared(path, run, 1.0).differing == 0
    number = data.draw(st.integers(0, len(run) - 1))
    run[number].popitem()
    changed = compared(path, run)
    assert (changed.differing, changed.first_difference.split()[1]) == (1, str(number))


@pytest.mark.parametrize(
    ("text", "frame", "fault"),
    [
        (TABLE, {"1": LOST}, "track 1 is lost, expected tracking"),
        (TABLE, {"1": HERE, "2": HERE}, "track 2 is tracking, expected absent"),
        (TABLE, {"1": HERE._replace(box=HERE.box.moved(10, 0))}, "overlap 0.5 is under 0.9"),
        (TABLE.replace("tracking", "lost"), {"1": LOST._replace(box=Box(0, 0, 4, 4))}, ""),
        ("11.5,21,30,40", {"1": HERE, "2": LOST}, ""),
        ("11.5,21,30,40", {"1": LOST, "2": HERE}, "track 1 is lost"),
        ("11.5,21,30,40", {}, "no track follows it"),
        ("NaN,NaN,NaN,NaN", {"1": LOST}, ""),
        ("NaN,NaN,NaN,NaN", {"1": HERE}, "the target is hidden"),
    ],
)
def test_what_counts_as_a_difference(tmp_path, text, frame, fault):
    (tmp_path / "expected").write_text(text)
    outcome = compared(tmp_path / "expected", [frame])
    assert outcome.differing == bool(fault)
    assert fault in outcome.first_difference


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + TABLE.replace("\n", "\r\n"),
        TABLE.replace(",", ";").replace(".", ","),
        "My run\n\n" + TABLE.upper().replace(",", "\t") + "\t\t\t\n",
        'state,"x",y,w,h,id,frame,note\ntracking,"10,5",20,30,40,1.0,0,fine\n',
    ],
)
def test_a_table_saved_by_a_spreadsheet_reads_the_same(tmp_path, text):
    (tmp_path / "run.csv").write_bytes(text.encode())
    assert read_tracks(tmp_path / "run.csv") == {0: {"1": HERE}}


@pytest.mark.parametrize(
    "row",
    ["1,2,1,10,20", "1,2,1,x,2,3,4,1,lost", '"1,000",2,1,1,2,3,4,1,lost', "0,2,1,1,2,3,4,1,lost"],
)
def test_a_doubtful_row_is_refused_by_its_line(tmp_path, row):
    (tmp_path / "run.csv").write_text(TABLE + row)
    with pytest.raises(ValueError, match="line 3"):
        read_tracks(tmp_path / "run.csv")


def test_a_table_without_its_states_is_not_taken_for_ground_truth(tmp_path):
    (tmp_path / "run.csv").write_text(TABLE.replace(",state", "").replace(",tracking", ""))
    with pytest.raises(ValueError, match="header with frame, id"):
        read_expectation(tmp_path / "run.csv")
