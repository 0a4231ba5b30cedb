"""Follow a target with the tracker node and a camera, as two processes that talk over DDS."""

from __future__ import annotations

import subprocess
import sys

from cf_tracker import tracker_names
from cf_tracker_ros.demo.camera import option_parser, run_camera
from cf_tracker_ros.isolation import isolate


def main() -> int:
    parser = option_parser("scripts/demo", __doc__)
    parser.add_argument("--tracker", choices=tracker_names(), help="default: the node's")
    options = parser.parse_args()

    print(f"ROS_DOMAIN_ID={isolate()}, on this machine only", flush=True)
    command = [sys.executable, "-m", "cf_tracker_ros.tracker_node"]
    if options.tracker:
        command += ["--ros-args", "-p", f"tracker:={options.tracker}"]
    with subprocess.Popen(command) as node:

        def check() -> None:
            if node.poll() is not None:
                raise ChildProcessError(f"the tracker node exited with status {node.returncode}")

        try:
            return run_camera(options, check)
        finally:
            node.terminate()
            try:
                node.wait(3)
            except subprocess.TimeoutExpired:
                # A node that is still compiling does not answer signals.
                node.kill()


if __name__ == "__main__":
    sys.exit(main())
