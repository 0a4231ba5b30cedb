"""Play a bag's camera and detector to the tracker node, on the bag's clock."""

from pathlib import Path

from launch.actions import (
    ExecuteProcess,
    LogInfo,
    RegisterEventHandler,
    SetLaunchConfiguration,
    Shutdown,
)
from launch.event_handlers import OnProcessExit, OnProcessIO

from cf_tracker.bridges.topics import camera_info_topic
from cf_tracker.cli.values import box
from cf_tracker_ros.isolation import isolate
from cf_tracker_ros.launching import TRACKER_ARGUMENTS, launch_description, tracker_node

ARGUMENTS = {
    "bag": "The bag's folder or file.",
    "box": "The target in the first frame, X,Y,W,H; empty to start as recorded.",
    "rate": "A multiple of the recorded speed; empty for 1.",
    "loop": "true to play until interrupted.",
    "domain": "The ROS_DOMAIN_ID to run in; empty for a free one, out of a real robot's hearing.",
    **{name: text for name, text in TRACKER_ARGUMENTS.items() if name != "use_sim_time"},
}


def input_topics(values):
    """Only these are played: a flight's bag also holds its commands and its old tracks."""
    image = values["image"] or "image"
    names = [image, f"{image}/compressed", values["camera_info"] or camera_info_topic(image)]
    names += [values[name] or name for name in ("depth", "detections")]
    if not values["box"]:
        names += ["cf_tracker/select", values["click"] or "cf_tracker/click"]
    return [str(Path("/", values["namespace"], name)) for name in names]


def actions(values):
    if not values["bag"] or not Path(values["bag"]).exists():
        raise FileNotFoundError(f"there is no bag {values['bag']!r}; give bag:=PATH")
    domain = isolate(int(values["domain"]) if values["domain"] else None)
    fixed = {"use_sim_time": "true", "restart_on_time_jump": "true"}
    fixed["initial_box"] = str(list(box(values["box"]))) if values["box"] else ""
    tracker = tracker_node(values | fixed, restart_on_time_jump=bool, initial_box=list[float])

    command = ["ros2", "bag", "play", str(Path(values["bag"]).resolve()), "--clock", "100"]
    # The delay lets the node discover the player, so that it hears the first frame.
    command += ["--delay", "2", "--rate", values["rate"] or "1", "--disable-keyboard-controls"]
    command += ["--loop"] if values["loop"].lower() == "true" else []
    command += ["--topics", *input_topics(values)]
    waiting = [ExecuteProcess(cmd=command, output="screen", on_exit=Shutdown())]

    def play_when_ready(output):
        return waiting.pop() if waiting and b"ready: " in output.text else None

    on_output = {"on_stdout": play_when_ready, "on_stderr": play_when_ready}
    return [
        LogInfo(msg=f"ROS_DOMAIN_ID={domain}, on this machine only"),
        *(SetLaunchConfiguration(name, value) for name, value in fixed.items()),
        RegisterEventHandler(OnProcessIO(target_action=tracker, **on_output)),
        RegisterEventHandler(OnProcessExit(target_action=tracker, on_exit=Shutdown())),
        tracker,
    ]


def generate_launch_description():
    return launch_description(ARGUMENTS, actions)
