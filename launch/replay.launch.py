"""Play a bag's camera and detector to the tracker node, on the bag's clock."""

from pathlib import Path

from launch.actions import ExecuteProcess, LogInfo, RegisterEventHandler
from launch.event_handlers import OnProcessIO

from cf_tracker.bridges.topics import camera_info_topic
from cf_tracker.cli.values import box
from cf_tracker.settings import Declaration
from cf_tracker_ros.isolation import isolate
from cf_tracker_ros.launch_arguments import launch_description, parsed
from cf_tracker_ros.launching import TRACKER_ARGUMENTS, end_launch, tracker_node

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
    names += [values[name] or name for name in ("depth", "detections", "odom")]
    names += ["cf_tracker/mount", "/tf", "/tf_static"]
    if not values["box"]:
        names += ["cf_tracker/select", values["click"] or "cf_tracker/click"]
    elif values["click"]:
        names.append(values["click"])
    return [str(Path("/", values["namespace"], name)) for name in names]


def actions(values, parameters):
    if not values["bag"] or not Path(values["bag"]).exists():
        raise FileNotFoundError(f"there is no bag {values['bag']!r}; give bag:=PATH")
    domain = isolate(int(values["domain"]) if values["domain"] else None)
    fixed = {"use_sim_time": True}
    if values["box"]:
        fixed["initial_box"] = list(box(values["box"]))
    for name, value in fixed.items():
        # An including launch file may pass its own use_sim_time, if it agrees.
        if parameters.get(name, value) != value:
            raise ValueError(f"this replay sets {name} to {value}, not {parameters[name]}")
    tracker = tracker_node(values, {"restart_on_time_jump": True, **parameters, **fixed})
    loop = parsed("loop", values["loop"] or "false", Declaration(bool, ""))

    command = ["ros2", "bag", "play", str(Path(values["bag"]).resolve()), "--clock", "100"]
    # The delay lets the node discover the player, so that it hears the first frame.
    command += ["--delay", "2", "--rate", values["rate"] or "1", "--disable-keyboard-controls"]
    command += ["--loop"] if loop else []
    command += ["--topics", *input_topics(values)]
    waiting = [ExecuteProcess(cmd=command, output="screen", on_exit=end_launch)]

    def play_when_ready(output):
        return waiting.pop() if waiting and b"ready: " in output.text else None

    on_output = {"on_stdout": play_when_ready, "on_stderr": play_when_ready}
    return [
        LogInfo(msg=f"ROS_DOMAIN_ID={domain}, on this machine only"),
        RegisterEventHandler(OnProcessIO(target_action=tracker, **on_output)),
        tracker,
    ]


def generate_launch_description():
    return launch_description(ARGUMENTS, actions)
