"""Follow a target with the real nodes and a camera, as processes that talk over DDS."""

from __future__ import annotations

import sys

from cf_tracker import tracker_names
from cf_tracker_ros.demo import follow
from cf_tracker_ros.demo.camera import exit_status, free_name, option_parser, run_camera
from cf_tracker_ros.demo.processes import running_nodes
from cf_tracker_ros.isolation import isolate


def main() -> int:
    parser = option_parser("scripts/demo", __doc__)
    parser.add_argument("--tracker", choices=tracker_names(), help="default: the node's")
    follow.add_options(parser)
    options = parser.parse_args()
    if options.follow and (options.video or options.box):
        parser.error("--follow flies in a generated scene, so it takes no --video or --box")
    if not options.follow and (options.params or follow.mission_values(options)):
        parser.error("the options of a simulated flight need --follow")

    print(f"ROS_DOMAIN_ID={isolate()}, on this machine only", flush=True)
    if options.follow:
        return exit_status(lambda: follow.fly(options, options.output or free_name()))
    arguments = ["-p", f"tracker:={options.tracker}"] if options.tracker else []
    with running_nodes(["tracker_node"], arguments) as check:
        return exit_status(lambda: run_camera(options, check))


if __name__ == "__main__":
    sys.exit(main())
