"""Starting and stopping rclpy."""

from __future__ import annotations

import contextlib
import os
import sys
import tempfile
from collections.abc import Iterator
from typing import Any

import rclpy

from cf_tracker.host.files import expanded


def start_ros(**options: Any) -> None:
    """`rclpy.init`, which would raise if it could not make its log file."""
    home = os.environ.get("ROS_HOME") or "~/.ros"
    logs = os.environ.get("ROS_LOG_DIR") or f"{home}/log"
    arguments = list(sys.argv)
    try:
        if logs.startswith("~") and not os.environ.get("HOME"):
            raise OSError(0, "HOME is not set")
        expanded(logs).mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=expanded(logs)).close()
    except OSError as error:
        print(f"no log file is kept in {logs} ({error.strerror}); see ROS_LOG_DIR", file=sys.stderr)
        arguments += ["--ros-args", "--disable-external-lib-logs"]
    rclpy.init(args=arguments, **options)


@contextlib.contextmanager
def ros_session() -> Iterator[None]:
    """rclpy's default context for the length of a block, which Ctrl-C or SIGTERM ends quietly."""
    start_ros()
    try:
        yield
    except KeyboardInterrupt:
        pass
    except Exception:
        # A signal shuts the context down from another thread, and whichever call was in progress
        # fails in its own way.
        if rclpy.ok():
            raise
    finally:
        with contextlib.suppress(RuntimeError):  # the signal's thread may get there first
            rclpy.try_shutdown()


def refuse_to_start(program: str, error: Exception) -> int:
    """Print the cause in one line, and return the exit status."""
    print(f"{program}: {error}", file=sys.stderr)
    return 2
