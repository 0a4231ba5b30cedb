import sys
from pathlib import Path

import pytest
from geometry_msgs.msg import Point, TwistStamped
from rcl_interfaces.srv import GetParameters
from std_srvs.srv import SetBool

from cf_tracker.recordings.video import VideoReader
from test.pipeline.footage import SCENE
from test.ros.robot import scene_image

pytest.importorskip("launch_ros", reason="needs launch and launch_ros, from a sourced ROS")

CONFIG = Path(__file__).parents[2] / "config"

# What `ros2 launch` does, without needing the command-line packages.
RUNNER = """
import sys
from ament_index_python import get_package_share_path
from launch import LaunchDescription, LaunchService
from launch.actions import IncludeLaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource

path = get_package_share_path("cf_tracker_ros") / "launch" / sys.argv[1]
arguments = [argument.split(":=", 1) for argument in sys.argv[2:]]
source = PythonLaunchDescriptionSource(str(path))
service = LaunchService(noninteractive=True)
service.include_launch_description(
    LaunchDescription([IncludeLaunchDescription(source, launch_arguments=arguments)])
)
sys.exit(service.run())
"""


@pytest.fixture
def launch(spawn):
    return lambda name, **arguments: spawn(
        sys.executable, "-c", RUNNER, name, *(f"{key}:={value}" for key, value in arguments.items())
    )


def test_every_argument_reaches_the_node(launch, connect, namespace):
    process = launch(
        "tracker.launch.py",
        namespace=namespace,
        image="front/image_raw",
        detections="yolo/boxes",
        tracker="dsst",
        params_file=CONFIG / "follow_person.yaml",
        use_sim_time="true",
    )
    robot = connect(process, remaps=["image:=front/image_raw", "detections:=yolo/boxes"])
    service = robot.node.create_client(GetParameters, "cf_tracker/get_parameters")
    names = ["tracker", "auto_start", "use_sim_time"]
    tracker, auto_start, sim_time = robot.call(service, GetParameters.Request(names=names)).values
    assert (tracker.string_value, auto_start.string_value) == ("dsst", "never")
    assert sim_time.bool_value

    robot.show(scene_image(0))
    track_id = robot.start(SCENE.box(0)).id
    assert robot.track(scene_image(1)).detections[0].id == track_id


def test_the_parameter_file_can_choose_the_tracker(launch, connect, namespace, tmp_path):
    path = tmp_path / "mine.yaml"
    path.write_text((CONFIG / "tracker.yaml").read_text().replace("strcf", "dsst"))
    robot = connect(launch("tracker.launch.py", namespace=namespace, params_file=path))
    robot.wait_for_log("ready: dsst")


def test_a_missing_parameter_file_stops_the_launch(launch):
    process = launch("tracker.launch.py", params_file="missing.yaml")
    assert process.wait(120) != 0
    assert "'missing.yaml' is not a file" in process.log()


def test_the_demo_writes_its_video_and_exits(launch, clip, tmp_path):
    process = launch("demo.launch.py", video=clip.path, box=clip.box, output="out $HOME.mp4")
    assert process.wait(300) == 0
    assert f"tracking in {clip.frames} of {clip.frames} frames" in process.log()
    assert sum(1 for _ in VideoReader(tmp_path / "out $HOME.mp4")) == clip.frames


def test_the_follower_is_launched_disabled_on_the_given_topics(launch, connect, namespace):
    process = launch(
        "follow.launch.py",
        namespace=namespace,
        params_file=CONFIG / "follow_person.yaml",
        click="viewer/mouse_left",
        cmd_vel="autopilot/velocity",
        stamped="true",
    )
    robot = connect(process)
    commands = robot.listen(TwistStamped, "autopilot/velocity")
    robot.show(scene_image(0))
    with robot.repeating(robot.publisher(Point, "viewer/mouse_left"), Point(x=99.0, y=99.0)):
        robot.status_when(lambda status: status.selected_id)
    assert commands == []
    robot.wait(
        "control", lambda: robot.ask(SetBool, "follow_node/enable", data=True).success and commands
    )
    assert commands[0].header.frame_id == "base_link"
    assert "unknown parameter" not in process.log()
