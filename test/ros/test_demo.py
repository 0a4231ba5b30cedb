import re
import sys
import xml.etree.ElementTree as ET

import pytest

from cf_tracker import Box
from cf_tracker.recordings.video import VideoReader
from test.pipeline.footage import SCENE

DEMO = (sys.executable, "-m", "cf_tracker_ros.demo")


def test_the_demo_follows_its_own_scene_and_keeps_an_earlier_video(spawn, tmp_path):
    (tmp_path / "demo-1.mp4").write_text("earlier")
    demo = spawn(*DEMO)
    assert demo.wait(300) == 0
    assert demo.log().count("  tracking\n") > 0.8 * len(SCENE)
    assert sum(1 for _ in VideoReader(tmp_path / "demo-2.mp4")) == len(SCENE)
    assert (tmp_path / "demo-1.mp4").read_text() == "earlier"


def test_the_demo_follows_a_users_video(spawn, clip):
    demo = spawn(*DEMO, "--tracker=dsst", f"--video={clip.path}", f"--box={clip.box}")
    assert demo.wait(300) == 0
    last = [line.split() for line in demo.log().splitlines() if line.endswith("tracking")][-1]
    assert int(last[0]) == clip.frames - 1
    assert Box(*map(float, last[1:5])).overlap(SCENE.box(clip.frames - 1)) > 0.5


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--video=missing.mp4", "--box=1,1,9,9"], "no video file missing.mp4"),
        (["--box=900,900,9,9"], "on a 640x480 image"),
        (["--follow", "--params=missing.yaml"], "missing.yaml"),
        (["--follow", "--seconds=1e9"], "seconds"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_no_video(spawn, tmp_path, options, cause):
    demo = spawn(*DEMO, *options)
    assert demo.wait(300) == 1
    assert cause in demo.log()
    assert "Traceback" not in demo.log()
    assert list(tmp_path.glob("*.mp4")) == []


def test_the_real_nodes_fly_a_users_parameters_in_the_simulator(spawn, tmp_path):
    (tmp_path / "mine.yaml").write_text(
        "/uav/cf_tracker: {ros__parameters: {target_height: 1.8, image_transport: compressed}}\n"
        "/uav/follow_node: {ros__parameters: {gimbal: true, stamped: true, distance: 4.0}}\n"
    )
    demo = spawn(*DEMO, "--follow", "--params=mine.yaml", "--route=stand", "--seconds=8")
    assert demo.wait(600) == 0
    assert "Traceback" not in demo.log()
    # It starts 6 m off and 3 m up, which is 6.7 m in a straight line.
    assert 4.5 < float(re.search(r"nearest ([\d.]+) m", demo.log())[1]) < 5.7
    assert sum(1 for _ in VideoReader(tmp_path / "demo-1.mp4")) > 150
    assert ET.parse(tmp_path / "demo-1.svg").getroot().tag.endswith("svg")
