import json
import os
import re
import sys
from pathlib import Path

import numpy as np
import pytest
from rclpy.serialization import deserialize_message

from cf_tracker.cli import main
from cf_tracker.cli.parameters import LIVE_ONLY
from cf_tracker.recordings.bags.reader import open_bag
from cf_tracker_ros.msg import TrackStatusArray
from cf_tracker_ros.tracker.settings import NodeSettings
from test.pipeline.footage import SCENE
from test.replay import player
from test.replay.flights import images, write_ros2

FRAMES = 24
BOX = ",".join(map(str, SCENE.box(0)))


@pytest.fixture
def offline(tmp_path, monkeypatch):
    """The tracks of each frame of the bag `flight`, from the output bag as rclpy reads it."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", os.environ.copy())
    write_ros2(tmp_path / "flight", images(FRAMES, "/image"))
    Path("p.yaml").write_text(
        "/**:\n  ros__parameters:\n    tracker: dsst\n    learning_rate: 2e-1\n"
        f"    camera_timeout: 60.0\n    initial_box: [{BOX}]\n"
    )
    assert main(["replay", "flight", "--params-file", "p.yaml", "--output", "out.mcap"]) == 0
    monkeypatch.undo()
    with open_bag(tmp_path / "out.mcap", pytest.fail) as bag:
        records = bag.records(["/cf_tracker/status"])
        tracks = [player.tracks(deserialize_message(r.data, TrackStatusArray)) for r in records]
    assert np.shape(tracks) == (FRAMES, 1, 6)
    return tracks


def test_the_live_node_gives_the_boxes_of_a_replay(offline, spawn, connect, namespace, tmp_path):
    options = ["--params-file", "p.yaml", "-p", "use_sim_time:=true", "-r", f"__ns:={namespace}"]
    process = spawn(sys.executable, "-m", "cf_tracker_ros.tracker_node", "--ros-args", *options)
    statuses = player.play(connect(process), tmp_path / "flight", ["/image"])
    np.testing.assert_allclose([player.tracks(each) for each in statuses], offline, atol=1e-4)


def test_the_launch_file_starts_again_on_each_loop(offline, spawn, tmp_path, monkeypatch):
    pytest.importorskip("launch_ros", reason="needs launch and launch_ros, from a sourced ROS")
    from test.ros.test_launch import RUNNER

    command = tmp_path / "ros2"
    command.write_text(f"#!{sys.executable}\n{Path(player.__file__).read_text()}")
    command.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    # The launch argument must win over the file's box.
    file = tmp_path / "p.yaml"
    file.write_text(file.read_text().replace(BOX, "9.0,9.0,30.0,30.0"))
    arguments = ["bag:=flight", f"box:={BOX}", "params_file:=p.yaml", "loop:=true"]
    process = spawn(sys.executable, "-c", RUNNER, "replay.launch.py", *arguments)
    assert process.wait(300) == 0
    loops = [json.loads(text) for text in re.findall(r"played (\[.*\])", process.log())]
    np.testing.assert_allclose(loops, [offline, offline], atol=1e-3)


def test_replay_knows_the_parameters_that_only_the_node_has():
    assert {*NodeSettings.declarations(), "use_sim_time"} == LIVE_ONLY
