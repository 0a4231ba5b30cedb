"""The nodes on a machine that lacks something."""

import os
import sys

import pytest

from test.pipeline.footage import SCENE
from test.ros.robot import scene_image
from test.trackers.stage import MODELS, needs_models


@needs_models
def test_a_folder_without_the_network_is_refused_at_run_time(spawn_node, connect, tmp_path):
    robot = connect(spawn_node(tracker="hybrid", model_dir=MODELS))
    for folder in (str(tmp_path), "~nobody-at-all/models", "x" * 5000):
        refusal = robot.set_parameter("model_dir", folder)
        assert (refusal.successful, "cannot be read" in refusal.reason) == (False, True)
    assert robot.set_parameter("model_dir", f"{MODELS}/").successful
    robot.show(scene_image(0))
    assert robot.start(SCENE.box(0)).success


def test_it_is_also_refused_before_the_node_is_configured(spawn_node, connect, tmp_path):
    robot = connect(spawn_node(tracker="hcf", auto_activate=False), active=False)
    assert "has no model.safetensors" in robot.set_parameter("backbone_dir", str(tmp_path)).reason


@pytest.mark.parametrize("home", [["-u", "HOME"], [f"HOME={os.devnull}"]])
def test_a_node_starts_without_a_home_for_its_log(spawn, connect, namespace, home):
    command = ["env", "-u", "ROS_LOG_DIR", "-u", "ROS_HOME", *home, sys.executable, "-m"]
    process = spawn(
        *command, "cf_tracker_ros.follow_node", "--ros-args", "-r", f"__ns:={namespace}"
    )
    connect(process, active=False).wait_for_log(f"{namespace}/follow_node/enable starts it")
    assert "no log file is kept" in process.log()
