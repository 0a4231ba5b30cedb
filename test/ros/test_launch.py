import os
import re
import signal
import sys
from pathlib import Path

import pytest
import rclpy
from geometry_msgs.msg import Point, Twist, TwistStamped
from nav_msgs.msg import Odometry
from rcl_interfaces.srv import GetParameters
from std_srvs.srv import SetBool

from cf_tracker.recordings.video import VideoReader
from test.pipeline.footage import SCENE
from test.ros.robot import scene_image
from test.trackers.stage import MODELS, needs_models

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
        learning_rate="1e-1",
        give_up_after="inf",
        detection_classes="[0, car]",
        initial_box="[]",
    )
    robot = connect(process, remaps=["image:=front/image_raw", "detections:=yolo/boxes"])
    service = robot.node.create_client(GetParameters, "cf_tracker/get_parameters")
    names = ["tracker", "auto_start", "use_sim_time"]
    tracker, auto_start, sim_time = robot.call(service, GetParameters.Request(names=names)).values
    assert (tracker.string_value, auto_start.string_value) == ("dsst", "never")
    assert sim_time.bool_value
    names = ["learning_rate", "give_up_after", "detection_classes"]
    rate, patience, classes = robot.call(service, GetParameters.Request(names=names)).values
    assert (rate.double_value, patience.double_value) == (0.1, float("inf"))
    assert classes.string_array_value == ["0", "car"]

    robot.show(scene_image(0))
    track_id = robot.start(SCENE.box(0)).id
    assert robot.track(scene_image(1)).detections[0].id == track_id


def test_the_parameter_file_can_choose_the_tracker(launch, connect, namespace, tmp_path):
    path = tmp_path / "mine.yaml"
    path.write_text((CONFIG / "tracker.yaml").read_text().replace("strcf", "dsst"))
    robot = connect(
        launch("tracker.launch.py", namespace=namespace, params_file=path, learning_rate=0.1)
    )
    robot.wait_for_log("ready: dsst")


@pytest.mark.parametrize("order", [1, -1])
def test_an_argument_wins_over_every_section_of_the_file(
    launch, connect, namespace, tmp_path, order
):
    sections = ["/**", f"{namespace}/cf_tracker", "/**/cf_tracker"][::order]
    text = "".join(f"{name}:\n  ros__parameters:\n    tracker: dsst\n" for name in sections)
    (tmp_path / "mine.yaml").write_text(text)
    process = launch(
        "tracker.launch.py", namespace=namespace, params_file="mine.yaml", tracker="strcf"
    )
    connect(process).wait_for_log("ready: ")
    assert "ready: strcf" in process.log()


def test_a_parameter_file_for_other_nodes_gives_a_warning(launch, connect, namespace):
    process = launch("tracker.launch.py", namespace=namespace, params_file=CONFIG / "mavros.yaml")
    connect(process).wait_for_log(f"mavros.yaml sets no parameter of {namespace}/cf_tracker")


def test_a_missing_parameter_file_stops_the_launch(launch):
    process = launch("tracker.launch.py", params_file="missing.yaml")
    assert process.wait(120) != 0
    assert "'missing.yaml' is not a file" in process.log()


@needs_models
def test_the_network_is_read_from_the_given_folder(launch, connect, namespace):
    process = launch("tracker.launch.py", namespace=namespace, tracker="hybrid", model_dir=MODELS)
    connect(process).wait_for_log("ready: hybrid")


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("tracker", {"detection": "boxes"}, "did you mean detections?"),
        ("tracker", {"max_speed": 1}, "max_speed is no argument"),
        ("tracker", {"tracker": "hybrid", "model_dir": "123"}, "models fetch --models 123"),
        ("follow", {"max_sped": 1}, "did you mean max_speed?"),
        ("follow", {"max_speed": "fast"}, "max_speed must be a number"),
        ("demo", {"params_file": "mine.yaml"}, "params_file is no argument"),
        ("replay", {"bag": ".", "loop": "often"}, "loop must be true or false"),
        ("replay", {"bag": ".", "use_sim_time": "false"}, "sets use_sim_time to True"),
    ],
)
def test_an_argument_that_cannot_take_effect_stops_the_launch(launch, name, arguments, cause):
    process = launch(f"{name}.launch.py", **arguments)
    assert process.wait(120) != 0
    assert cause in process.log()


@pytest.mark.parametrize(
    "action", ["GroupAction([include])", "OpaqueFunction(function=lambda _: [include])"]
)
def test_an_including_file_keeps_its_own_arguments(launch, connect, namespace, tmp_path, action):
    (tmp_path / "robot.launch.py").write_text(f"""
from launch import LaunchDescription
from launch.actions import GroupAction, IncludeLaunchDescription, OpaqueFunction
from launch.launch_description_sources import PythonLaunchDescriptionSource

def generate_launch_description():
    source = PythonLaunchDescriptionSource("{CONFIG.parent}/launch/tracker.launch.py")
    include = IncludeLaunchDescription(source, launch_arguments=[("max_targets", "3")])
    return LaunchDescription([{action}])
""")
    robot = connect(launch(str(tmp_path / "robot.launch.py"), namespace=namespace, lidar="front"))
    (room,) = robot.ask(GetParameters, "cf_tracker/get_parameters", names=["max_targets"]).values
    assert room.integer_value == 3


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
        odom="autopilot/odometry",
        stamped="true",
        frame_id="body",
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
    assert commands[0].header.frame_id == "body"
    odometry = robot.publisher(Odometry, "autopilot/odometry")
    robot.wait("both nodes to read odometry", lambda: odometry.get_subscription_count() == 2)
    assert "unknown parameter" not in process.log()


def test_when_the_tracker_dies_the_launch_fails_after_a_zero_command(launch, connect, namespace):
    process = launch("follow.launch.py", namespace=namespace, camera_timeout=60)
    robot = connect(process)
    commands = robot.listen(Twist, "cmd_vel")
    robot.show(scene_image(0))
    assert robot.start(SCENE.box(0)).success
    robot.wait(
        "control", lambda: robot.ask(SetBool, "follow_node/enable", data=True).success and commands
    )
    tracker = re.search(r"tracker_node-\d\]: process started with pid \[(\d+)", process.log())
    os.kill(int(tracker[1]), signal.SIGKILL)
    assert process.wait(120) != 0
    assert re.search(r"(?s)ended with status -9.*shutting down.*finished cleanly", process.log())
    for _ in range(100):
        rclpy.spin_once(robot.node, timeout_sec=0)
    assert commands[-1] == Twist()
