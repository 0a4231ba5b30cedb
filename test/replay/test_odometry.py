"""A recorded flight with odometry and a gimbal."""

import math
import os

from cf_tracker.bridges.motion import vector_from
from cf_tracker.cli import main
from cf_tracker.control.settings import FollowSettings
from cf_tracker.recordings.bags.camera import camera_info_message, image_message
from cf_tracker.recordings.bags.definitions import builder
from cf_tracker.recordings.bags.reader import open_bag
from cf_tracker.simulation.flight.lockstep import sensor_messages
from cf_tracker.simulation.flight.mission import Mission
from cf_tracker.simulation.flight.simulator import FIELD_OF_VIEW, SIZE, Simulator
from test.replay.flights import write_ros2


def test_a_replay_places_the_target_and_repeats_exactly(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", os.environ.copy())
    simulator = Simulator(Mission(route="stand", seconds=2), FollowSettings(gimbal=True), 1.7)
    records, boxes = [("/camera_info", 1, camera_info_message(*SIZE, FIELD_OF_VIEW, 0))], []
    while not simulator.is_over:
        sensed = simulator.tick()
        records += [(f"/{n}", sensed.stamp, each) for n, each in sensor_messages(builder(), sensed)]
        if shot := sensed.shot:
            records.append(("/image", sensed.stamp, image_message(shot.image, shot.stamp)))
            boxes.append(",".join(map(str, shot.target)))
    write_ros2(tmp_path / "flight", records)
    options, runs = f"--box {boxes[0]} --set target_height=1.7 --output a.mcap --overwrite", []
    for _ in range(2):
        assert main(f"replay flight {options}".split()) == 0
        runs.append((tmp_path / "a.mcap").read_bytes())
    assert runs[0] == runs[1]
    assert capsys.readouterr().err == ""
    with open_bag(tmp_path / "a.mcap", print) as bag:
        targets = [each.message() for each in bag.records(["/cf_tracker/target"])]
        assert len(list(bag.records(["/tf"]))) == len(targets) > 30
    assert math.dist(vector_from(targets[-1].pose.pose.position), simulator.truth().target) < 0.6
