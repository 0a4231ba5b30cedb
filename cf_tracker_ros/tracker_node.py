"""The `tracker_node` executable."""

from __future__ import annotations

import signal
import sys

from cf_tracker_ros.support.process import tune_process


def main() -> int:
    try:
        tune_process()
        # Imported late: NumPy's BLAS reads its thread limit when it is loaded.
        from cf_tracker_ros.tracker.node import run

        return run()
    except KeyboardInterrupt:
        return 0
    finally:
        # Ctrl-C can arrive twice, from the terminal and from launch.
        signal.signal(signal.SIGINT, signal.SIG_IGN)


if __name__ == "__main__":
    sys.exit(main())
