"""Random flights at the level of messages: whatever comes in, what goes out can be acted on."""

import math

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cf_tracker import Box
from cf_tracker.bridges.messages import box_from, stamp_from
from cf_tracker.bridges.relay import Relay
from cf_tracker.pipeline import Detection
from cf_tracker.recordings.bags.camera import camera_info_message, image_message
from cf_tracker.recordings.bags.definitions import DETECTIONS, IMAGE, POINT, builder, message
from test.pipeline.footage import SCENE, frame, pipeline_with, stamp

SIZES = [(320, 240), (160, 120), (640, 360), (3, 2)]
INTERVAL = stamp(1) - stamp(0)

numbers = st.floats(-50, 400) | st.sampled_from([math.nan, math.inf, 1e300])
boxes = st.just(SCENE.box(0)) | st.builds(Box, *[numbers] * 4)
detections = st.builds(Detection, boxes, st.sampled_from(["", "car"]), numbers)
lateness = st.sampled_from([0, 0, 1, 3, -1, 1000])
usual_frame = st.tuples(st.just("image"), st.just(1), st.just(SIZES[0]), st.just(True))
steps = st.sampled_from([1, 0, -1, 5, 40, -40, 10**6, -(10**6)])
events = st.one_of(
    usual_frame,
    st.tuples(st.just("image"), steps, st.sampled_from(SIZES), st.booleans()),
    st.tuples(st.just("detections"), lateness, st.lists(detections, max_size=4)),
    st.tuples(st.just("select"), lateness, detections),
    st.tuples(st.just("click"), numbers, numbers),
    st.tuples(st.just("camera_info"), st.sampled_from(SIZES)),
    st.tuples(st.just("depth"), lateness, st.sampled_from(SIZES), numbers),
)


class Flight:
    """Builds each event's message on a clock that images move."""

    def __init__(self):
        self.now = stamp(0)

    def image(self, step, size, shown):
        self.now += step * INTERVAL
        return image_message(cv2.resize(frame(0), size) * np.uint8(shown), self.now)

    def detections(self, late, found):
        header = self._header(late)
        return message(DETECTIONS, header, [builder().detection(header, each) for each in found])

    def select(self, late, detection):
        return builder().detection(self._header(late), detection)

    def click(self, x, y):
        return message(POINT, x, y, 0.0)

    def camera_info(self, size):
        return camera_info_message(*size, 80.0, self.now)

    def depth(self, late, size, metres):
        data = np.full(size[::-1], min(metres, 1e30), "<f4").view(np.uint8).ravel()
        return message(IMAGE, self._header(late), size[1], size[0], "32FC1", 0, 4 * size[0], data)

    def _header(self, late):
        return builder().header(self.now - late * INTERVAL)


def relay_with(outputs, **values):
    pipeline = pipeline_with(warn=lambda text: None, **values)
    return Relay(pipeline, builder(), lambda *output: outputs.append(output))


@settings(max_examples=60)
@given(st.lists(events, min_size=15, max_size=40), st.integers(1, 3), st.booleans())
def test_any_messages_give_finite_outputs_for_the_right_frame(sequence, room, restart):
    flight, outputs = Flight(), []
    options = {"max_targets": room, "restart_on_time_jump": restart, "target_width": 2.0}
    relay = relay_with(outputs, auto_start="always", initial_box=list(SCENE.box(0)), **options)
    for name, *details in [("camera_info", SIZES[0]), ("image", 1, SIZES[0], True), *sequence]:
        outputs.clear()
        before = relay.pipeline.tracks
        try:
            used = getattr(relay, f"on_{name}")(getattr(flight, name)(*details))
        except ValueError:
            assert name not in ("image", "detections")
            assert (relay.pipeline.tracks, outputs) == (before, [])
            continue
        sent = dict(outputs)
        assert ("tracks" in sent) == (name == "image" and used)
        if "tracks" not in sent:
            continue
        assert stamp_from(sent["tracks"].header.stamp) == flight.now
        seen = {each.id: each for each in sent["tracks"].detections}
        assert list(seen) == [each.id for each in sent["status"].tracks if each.state == 2]
        for each in seen.values():
            assert math.isfinite(sum(box_from(each.bbox)))
            assert 0 <= each.results[0].hypothesis.score <= 1
        if "bearing" in sent:
            ray = sent["bearing"].vector
            assert sent["status"].selected_id in seen
            assert math.hypot(ray.x, ray.y, ray.z) == pytest.approx(1)
        if "pose" in sent:
            assert sent["status"].selected_id in seen
            assert 0 < sent["pose"].pose.position.z < math.inf


def test_a_stamp_beyond_what_a_header_can_hold_is_refused():
    image = image_message(frame(0), 0)
    image.header.stamp.sec, image.header.stamp.nanosec = 2**31 - 1, 2**32 - 1
    with pytest.raises(ValueError, match="stamp"):
        relay_with([]).on_image(image)
