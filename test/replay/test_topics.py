import pytest

from cf_tracker.recordings.bags import definitions as types
from cf_tracker.recordings.bags.reader import Topic
from cf_tracker.replay.topics import choose_topics

REALSENSE = {
    "/camera/color/image_raw": types.IMAGE,
    "/camera/color/image_raw/compressed": types.COMPRESSED_IMAGE,
    "/camera/color/camera_info": types.CAMERA_INFO,
    "/camera/depth/image_rect_raw": types.IMAGE,
    "/camera/depth/camera_info": types.CAMERA_INFO,
    "/camera/aligned_depth_to_color/image_raw": types.IMAGE,
    "/yolo/tracks": types.DETECTIONS,
    "/uav/follow/tracks": types.DETECTIONS,
    "/uav/follow/status": types.TRACK_STATUSES,
    "/uav/follow/debug_image": types.IMAGE,
    "/uav/follow/click": types.POINT,
    "/goal": types.POINT,
}


def choose(kinds, transport="raw", **given):
    return choose_topics({name: Topic(kind, 3) for name, kind in kinds.items()}, given, transport)


def test_a_whole_flights_inputs_are_told_from_its_outputs():
    assert choose(REALSENSE) == {
        "image": "/camera/color/image_raw",
        "camera_info": "/camera/color/camera_info",
        "depth": "/camera/aligned_depth_to_color/image_raw",
        "detections": "/yolo/tracks",
        "click": "/uav/follow/click",
    }


def test_the_transport_and_the_users_choices_hold():
    chosen = choose(REALSENSE, "compressed", detections="none", click="goal")
    assert (chosen["image"], chosen["click"]) == ("/camera/color/image_raw/compressed", "/goal")
    assert chosen["camera_info"] == "/camera/color/camera_info"
    assert "detections" not in chosen


@pytest.mark.parametrize(
    ("kinds", "cause"),
    [
        ({"/a": types.IMAGE, "/b": types.IMAGE}, r"--image from /a \(3 Image\), /b \(3 Image\)$"),
        ({**REALSENSE, "/faces": types.DETECTIONS}, "--detections from /faces.*/yolo.*or none"),
        ({"/goal": types.POINT}, "no images, only /goal"),
    ],
)
def test_a_doubt_lists_the_choices(kinds, cause):
    with pytest.raises(ValueError, match=cause):
        choose(kinds)
