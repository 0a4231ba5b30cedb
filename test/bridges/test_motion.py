import pytest
from hypothesis import given
from hypothesis import strategies as st

from cf_tracker.bridges.motion import odometry_message, reading_from
from cf_tracker.geometry.pose import Pose
from cf_tracker.recordings.bags.definitions import builder, known_types

POSE = Pose((1.0, -2.0, 3.0), Pose.turned(0.3, 0.2, 0.1).rotation)


def odometry(frame="odom", child="base_link"):
    header = builder().header(1_700_000_000_123_456_789, frame)
    return odometry_message(builder(), header, child, POSE, ((3.0, 4.0, 0.0), (0.0, 0.0, -0.5)))


def packed(message, little_endian=True):
    kind = message.__msgtype__
    return bytes(known_types().serialize_cdr(message, kind, little_endian=little_endian))


@given(st.text(max_size=12), st.text(max_size=12), st.booleans())
def test_odometry_reads_the_same_from_its_bytes(frame, child, little_endian):
    message = odometry(frame, child)
    reading = reading_from(packed(message, little_endian))
    assert reading == reading_from(message)
    assert (reading.pose.position, reading.speed, reading.turning) == (POSE.position, 5, 0.5)


@given(st.integers(0, 400))
def test_odometry_that_is_cut_short_is_refused(length):
    with pytest.raises(ValueError, match="not an Odometry"):
        reading_from(packed(odometry())[:length])
