import importlib.util
import itertools
import os
import signal
import subprocess
import sys
from types import SimpleNamespace

import pytest

from cf_tracker.recordings.video import VideoWriter
from test.pipeline.footage import SCENE, frame

_namespaces = (f"/test_{number}" for number in itertools.count())


def pytest_pycollect_makemodule(module_path, parent):
    if importlib.util.find_spec("rclpy") is None:
        return WithoutRos.from_parent(parent, path=module_path)
    return None


class WithoutRos(pytest.Module):
    def collect(self):
        pytest.skip("needs rclpy: run the tests through scripts/env")


@pytest.fixture(scope="session")
def ros():
    import rclpy

    rclpy.init()
    yield
    rclpy.try_shutdown()


@pytest.fixture
def namespace():
    return next(_namespaces)


@pytest.fixture
def spawn(tmp_path):
    """Starts processes whose output goes to their `log`, and ends them after the test."""
    processes = []

    def start(*command):
        log = tmp_path / f"process_{len(processes)}.log"
        environment = {**os.environ, "ROS_LOG_DIR": str(tmp_path)}
        with log.open("w") as output:
            process = subprocess.Popen(
                command,
                stdout=output,
                stderr=subprocess.STDOUT,
                cwd=tmp_path,
                env=environment,
                start_new_session=True,
            )
        process.log = log.read_text
        processes.append(process)
        return process

    yield start
    for process in processes:
        if process.poll() is None:
            process.send_signal(signal.SIGINT)
        try:
            process.wait(30)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            raise
        finally:
            print(process.log())


@pytest.fixture
def spawn_node(spawn, namespace):
    def start(executable="tracker_node", remaps=(), **parameters):
        # A test shows frames one by one, at the pace of a loaded machine.
        if executable == "tracker_node":
            parameters.setdefault("camera_timeout", 60.0)
        options = [word for item in parameters.items() for word in ("-p", "{}:={}".format(*item))]
        options += [word for remap in (f"__ns:={namespace}", *remaps) for word in ("-r", remap)]
        return spawn(sys.executable, "-m", f"cf_tracker_ros.{executable}", "--ros-args", *options)

    return start


@pytest.fixture
def connect(ros, namespace):
    """Gives a `Robot` that is connected to the tracker in a process."""
    import rclpy

    from test.ros.robot import Robot

    nodes = []

    def robot(process, remaps=(), **options):
        arguments = ["--ros-args", *(word for remap in remaps for word in ("-r", remap))]
        nodes.append(rclpy.create_node("robot", namespace=namespace, cli_args=arguments))
        return Robot(nodes[-1], process, **options)

    yield robot
    for node in nodes:
        node.destroy_node()


@pytest.fixture
def clip(tmp_path):
    """A short video whose name would not survive a shell, and its first box as text."""
    path, frames = tmp_path / "my $(clip); 1.avi", 12
    with VideoWriter(path, SCENE.fps) as video:
        for index in range(frames):
            video.write(frame(index))
    return SimpleNamespace(path=path, frames=frames, box=",".join(map(str, SCENE.box(0))))
