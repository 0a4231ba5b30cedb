import csv
import dataclasses
import json
import math
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
from rosbags import rosbag1
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from cf_tracker import Box
from cf_tracker.recordings.bags.camera import image_message
from cf_tracker.recordings.bags.reader import open_bag
from cf_tracker.recordings.box_file import format_boxes
from cf_tracker.recordings.track_file import COLUMNS, read_tracks
from cf_tracker.recordings.video import VideoReader, VideoWriter
from cf_tracker.simulation.crowd import Crowd
from test.pipeline.footage import ELSEWHERE, SCENE, frame, stamp
from test.replay import flights
from test.replay.flights import detection, detections, images, write_ros1, write_ros2

FRAMES = 12
BOX = "--box " + ",".join(map(str, SCENE.box(0)))
REFERENCE = Path(__file__).parents[3] / "shared/reference"


@pytest.fixture
def record(tmp_path):
    """Writes the bag `flight`: the camera's images and other (topic, time, message) entries."""
    return lambda *others: write_ros2(tmp_path / "flight", [*images(FRAMES), *others])


def followed(path="out.csv"):
    """The frames in which a track is on the scene's car."""
    return [
        index
        for index, rows in read_tracks(Path(path)).items()
        if any(row.box.overlap(SCENE.box(index)) > 0.5 for row in rows.values())
    ]


def messages(path):
    with open_bag(Path(path), pytest.fail) as bag:
        return {topic: [each.message() for each in bag.records([topic])] for topic in bag.topics}


def test_two_replays_write_the_same_table_video_and_bag(cli, record, tmp_path):
    depths = [("/depth", stamp(index) + 1, flights.depth(index, 7000)) for index in range(FRAMES)]
    record(("/camera/camera_info", stamp(0) - 1, flights.camera_info()), *depths)
    runs = []
    for _ in range(2):
        outputs = "--output out.csv --output out.mp4 --output out.mcap --overwrite"
        done = cli(f"replay flight {BOX} --node uav/cf_tracker {outputs}")
        assert (done.status, done.err) == (0, "")
        runs.append({path.name: path.read_bytes() for path in tmp_path.glob("out.*")})
    assert runs[0] == runs[1]

    header, *rows = csv.reader(runs[0]["out.csv"].decode().splitlines())
    assert tuple(header) == COLUMNS
    assert [float(row[1]) for row in rows] == pytest.approx(
        [stamp(index) / 1e9 for index in range(FRAMES)], abs=2e-6
    )
    assert followed() == list(range(FRAMES))
    video = VideoReader(tmp_path / "out.mp4")
    assert (sum(1 for _ in video), video.fps) == (FRAMES, pytest.approx(SCENE.fps))

    topics = messages("out.mcap")
    names = ("tracks", "status", "bearing", "pose")
    assert {topic: len(each) for topic, each in topics.items()} == {
        f"/uav/cf_tracker/{name}": FRAMES for name in names
    }
    last = topics["/uav/cf_tracker/tracks"][-1]
    assert last.detections[0].bbox.size_x == pytest.approx(float(rows[-1][5]), abs=1e-3)
    assert topics["/uav/cf_tracker/pose"][-1].pose.position.z == pytest.approx(7)


@pytest.mark.parametrize(
    ("topic", "message"),
    [
        (
            "/yolo/boxes",
            detections(2, detection(2, ELSEWHERE, score=0.6), detection(2, SCENE.box(2))),
        ),
        ("/cf_tracker/select", detection(2, SCENE.box(2))),
    ],
)
def test_a_late_detection_or_selection_starts_in_its_own_frame(cli, record, topic, message):
    own = ("/cf_tracker/tracks", stamp(0) + 1, detections(0, detection(0, ELSEWHERE)))
    record((topic, stamp(5) + 1, message), own)
    assert cli("replay flight --output out.csv").status == 0
    assert followed() == list(range(6, FRAMES))


def test_a_click_starts_a_track_unless_a_box_is_given(cli, record):
    record(("/camera/image_mouse_left", stamp(3) + 1, flights.point(*ELSEWHERE.centre)))
    cli("replay flight --set click_size=30 --output clicked.csv")
    rows = read_tracks(Path("clicked.csv"))
    assert min(rows) == 4
    assert math.dist(rows[4]["1"].box.centre, ELSEWHERE.centre) < 10
    cli(f"replay flight {BOX} --output out.csv")
    assert followed() == list(range(FRAMES))


def test_start_skips_the_take_off_and_keeps_the_frame_numbers(cli, record):
    record()
    box = ",".join(map(str, SCENE.box(6)))
    cli(f"replay flight --start {5.5 / SCENE.fps} --box {box} --output out.csv")
    assert followed() == list(range(6, FRAMES))


def test_the_parameter_file_is_obeyed_and_the_command_line_wins(cli, record, tmp_path):
    record(("/detections", stamp(0) + 1, detections(0, detection(0, SCENE.box(0), "2"))))
    (tmp_path / "p.yaml").write_text(
        "/**:\n  ros__parameters:\n    tracker: dsst\n    learning_rate: 9e-1\n"
        "    detection_classes: [0]\n    use_sim_time: true\n    give_up_afterr: 1.0\n"
    )
    done = cli("replay flight --params-file p.yaml")
    assert (done.status, "no track started" in done.err) == (2, True)
    done = cli("replay flight --params-file p.yaml --set detection_classes=[0,2] --output a.csv")
    assert done.err.count("\n") == 1
    assert "did you mean give_up_after?" in done.err
    cli("replay flight --tracker dsst:learning_rate=0.9 --output b.csv")
    cli("replay flight --tracker dsst --output c.csv")
    a, b, c = (read_tracks(Path(f"{name}.csv")) for name in "abc")
    assert a == b != c


def test_bad_images_are_skipped_and_a_new_size_still_makes_a_video(cli, tmp_path):
    flight = images(FRAMES)
    flight[3] = (*flight[3][:2], dataclasses.replace(flight[3][2], encoding="h264"))
    flight[-1] = (*flight[-1][:2], image_message(frame(0)[::2, ::2], flight[-1][1]))
    write_ros2(tmp_path / "flight", flight)
    done = cli(f"replay flight {BOX} --output out.csv --output out.avi")
    assert (done.status, done.err.count("\n")) == (0, 1)
    assert "frame 3: encoding 'h264'" in done.err
    assert followed()[:4] == [0, 1, 2, 4]
    assert sum(1 for _ in VideoReader("out.avi")) == FRAMES - 1


def test_blank_stamps_go_by_the_time_of_recording(cli, tmp_path):
    flight = [("/image", stamp(index), image_message(frame(index), 0)) for index in range(4)]
    write_ros2(tmp_path / "flight", flight)
    cli(f"replay flight {BOX} --output out.csv")
    assert followed() == [0, 1, 2, 3]
    assert f"\n0,{stamp(0) / 1e9:.6f},1," in Path("out.csv").read_text()


def test_a_power_loss_gives_the_frames_before_it_and_fails_a_regression_test(cli, record):
    folder = record()
    cli(f"replay flight {BOX} --output whole.csv")
    (folder / "metadata.yaml").unlink()
    file = folder / "flight.mcap"
    file.write_bytes(file.read_bytes()[: file.stat().st_size * 2 // 3])
    done = cli(f"replay flight {BOX} --output out.csv --expect whole.csv")
    assert "metadata.yaml" in done.err
    assert "cut short" in done.err
    assert Path("whole.csv").read_text().startswith(Path("out.csv").read_text())
    assert (done.status, f"the first is frame {len(followed())}:" in done.err) == (1, True)


def test_a_regression_names_its_first_frame_and_keeps_its_output(cli, record):
    record()
    cli(f"replay flight {BOX} --output before.csv")
    assert cli(f"replay flight {BOX} --expect before.csv --min-overlap 1").status == 0
    changed = cli(f"replay flight {BOX} --tracker dsst --expect before.csv --min-overlap 1")
    assert (changed.status, "the first is frame 1 " in changed.err) == (1, True)

    truth = np.array([SCENE.box(index) for index in range(FRAMES)])
    truth[7], truth[9] = ELSEWHERE, np.nan
    Path("truth.txt").write_text(format_boxes(truth))
    line = f"replay flight {BOX} --expect truth.txt"
    done = cli(f"{line} --output out.csv")
    assert (done.status, done.err.count("\n")) == (1, 1)
    assert "2 of 12 frames differ from truth.txt (0 allowed); the first is frame 7 " in done.err
    assert len(followed()) == FRAMES
    allowances = {"1": 1, "2": 0, "16%": 1, "17%": 0}
    assert {key: cli(f"{line} --max-differing {key}").status for key in allowances} == allowances


@pytest.mark.parametrize(
    "options", ["--output b.mcap", "--output b --format png --field-of-view 60"]
)
def test_a_video_made_into_a_bag_replays_as_it_tracks(cli, tmp_path, options):
    with VideoWriter(tmp_path / "clip.avi", SCENE.fps) as video:
        for index in range(6):
            video.write(frame(index))
    assert cli(f"bag clip.avi {options}").status == 0
    cli(f"track clip.avi {BOX} --output tracked.csv")
    done = cli(f"replay {options.split()[1]} {BOX} --expect tracked.csv --output result")
    assert (done.status, done.err) == (0, "")
    assert ("/cf_tracker/bearing" in messages("result")) == ("--field-of-view" in options)


def test_ros1_calibration_and_detections_are_understood(cli, tmp_path):
    flight = [("/camera/camera_info", stamp(0) - 1, flights.camera_info())]
    write_ros1(tmp_path / "f_1.bag", flight + images(4, "/camera/image/compressed", "jpeg"))
    store = get_typestore(Stores.ROS1_NOETIC)
    layouts = {
        "ObjectHypothesisWithPose": "int64 id\nfloat64 score",
        "BoundingBox2D": "geometry_msgs/Pose2D center\nfloat64 size_x\nfloat64 size_y",
        "Detection2D": "Header header\nObjectHypothesisWithPose[] results\nBoundingBox2D bbox",
        "Detection2DArray": "Header header\nDetection2D[] detections",
    }
    for name, text in layouts.items():
        store.register(get_types_from_msg(text, f"vision_msgs/msg/{name}"))
    result, bbox, single, array = (store.types[f"vision_msgs/msg/{name}"] for name in layouts)
    header = store.types["std_msgs/msg/Header"](0, flights.builder().time(stamp(0)), "")
    box = SCENE.box(0)
    centre = store.types["geometry_msgs/msg/Pose2D"](*box.centre, 0)
    found = array(header, [single(header, [result(2, 0.9)], bbox(centre, box.w, box.h))])
    with rosbag1.Writer(tmp_path / "f_0.bag") as writer:
        connection = writer.add_connection("/boxes", array.__msgtype__, typestore=store)
        writer.write(connection, stamp(0), store.serialize_ros1(found, array.__msgtype__))
    done = cli("replay . --set detection_classes=2 --output out.csv --output out")
    assert (done.status, done.err, followed()) == (0, "", [0, 1, 2, 3])
    assert len(messages("out")["/cf_tracker/bearing"]) == 4


@pytest.mark.skipif(not REFERENCE.is_dir(), reason="needs the real ROS 1 bags in ../shared")
@pytest.mark.parametrize(
    ("name", "topic"),
    [("fiducials__aruco_images", "")]
    + [
        (f"ros-utils__{kind}", f"--image /spot/{camera}/image")
        for kind in ("raw", "compressed")
        for camera in ("camera/hand_color", "camera/hand_mono", "depth/frontleft")
    ],
)
def test_real_ros1_bags_replay(cli, name, topic):
    shutil.copy(REFERENCE / f"{name}.bag", "real.bag")
    done = cli(f"replay real.bag {topic} --box 60,60,50,50 --output out.csv")
    assert (done.status, done.err) == (0, "")
    assert read_tracks(Path("out.csv"))[0]["1"].box == Box(60, 60, 50, 50)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (f"absent {BOX}", "there is no bag absent"),
        (f"mine.csv {BOX}", "mine.csv is not a bag"),
        (f"junk.mcap {BOX}", "nothing can be read from junk.mcap"),
        (f"junk.db3 {BOX}", "nothing can be read from junk.db3"),
        ("flight --output out.csv", "give --box"),
        (f"flight {BOX} --image /front", "the bag has /camera/image (12 Image)"),
        ("flight --box 900,900,40,40 --output out.mp4 --output out", "320x240 image is outside"),
        ("flight --box 0,0,0,0", "no area"),
        (f"flight {BOX} --start 60", "ends before the start"),
        (f"flight {BOX} --output mine.csv", "mine.csv exists"),
        (f"flight {BOX} --output flight/flight.mcap --overwrite", "also an input"),
        (f"flight {BOX} --output flight --overwrite", "also an input"),
        (f"flight {BOX} --output out.csv --output out.txt", "must end in .csv"),
        (f"flight {BOX} --expect mine.csv --output mine.csv --overwrite", "also an input"),
        (f"flight {BOX} --expect mine.csv", "has 1 boxes, but the recording has 12 frames"),
        (f"flight {BOX} --min-overlap 0.5", "need --expect"),
        (f"flight {BOX} --set give_up_aftr=1", "did you mean give_up_after?"),
        (f"flight {BOX} --set max_targets=many", "must be a whole number"),
        (f"flight {BOX} --tracker opencv-kcf", "tracker must be one of"),
        (f"flight {BOX} --params-file absent.yaml", "absent.yaml"),
        (f"flight {BOX} --params-file mine.csv", "not a ROS parameter file"),
    ],
)
def test_a_mistake_gives_one_line_and_no_file(refused, record, tmp_path, line, cause):
    record()
    for name in ("mine.csv", "junk.mcap", "junk.db3"):
        (tmp_path / name).write_text("1,1,20,20\n")
    refused(f"replay {line}", cause)


def test_rivals_are_in_the_decision_record_and_can_be_drawn(cli, tmp_path):
    crowd = Crowd(0, width=320, height=240, frames=FRAMES)
    entries = [
        entry
        for index, picture in enumerate(crowd)
        for entry in (
            (
                "/detections",
                stamp(index),
                detections(
                    index,
                    *(
                        detection(index, d.box, d.class_id, d.score)
                        for d in crowd.detections(index)
                    ),
                ),
            ),
            ("/image", stamp(index) + 1, image_message(picture, stamp(index))),
        )
    ]
    write_ros2(tmp_path / "flight", entries)
    command = f"replay flight --box {','.join(map(str, crowd.box(0)))}"
    assert cli(f"{command} --output out.jsonl --output plain.avi").status == 0
    last = json.loads(Path("out.jsonl").read_text().splitlines()[-1])
    others = [each.box for person, each in crowd.people(FRAMES - 1).items() if person]
    rivals = [Box(*rival["box"]) for rival in last["decision"]["rivals"]]
    assert sum(any(rival.overlap(box) > 0.5 for box in others) for rival in rivals) >= 2

    assert cli(f"{command} --output explained.avi --explain").status == 0
    plain, explained = (
        list(VideoReader(Path(f"{name}.avi")))[-1] for name in ("plain", "explained")
    )
    assert (cv2.absdiff(plain, explained) > 60).mean() > 0.005
    assert "needs one as an --output" in cli(f"{command} --explain").err
