"""The nodes that a demo drives, each in a process of its own."""

from __future__ import annotations

import contextlib
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence


@contextlib.contextmanager
def running_nodes(names: Sequence[str], arguments: Sequence[str]) -> Iterator[Callable[[], None]]:
    """Gives a function that raises if one of them has ended. `arguments` are for ROS."""
    nodes: dict[str, subprocess.Popen[bytes]] = {}

    def check() -> None:
        for name, node in nodes.items():
            if node.poll() is not None:
                raise ChildProcessError(f"{name} exited with status {node.returncode}")

    try:
        for name in names:
            command = [sys.executable, "-m", f"cf_tracker_ros.{name}", "--ros-args", *arguments]
            nodes[name] = subprocess.Popen(command)
        yield check
    finally:
        for node in nodes.values():
            node.terminate()
        for node in nodes.values():
            with contextlib.suppress(subprocess.TimeoutExpired):
                node.wait(3)
            node.kill()  # one that is still compiling does not answer signals
            node.wait()
