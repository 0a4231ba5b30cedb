"""Starting and stopping rclpy."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Iterator

import rclpy


@contextlib.contextmanager
def ros_session() -> Iterator[None]:
    """rclpy's default context for the length of a block, which Ctrl-C or SIGTERM ends quietly."""
    rclpy.init()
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
