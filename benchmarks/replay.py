"""What `cf-tracker replay` adds to reading and tracking, its memory, and the time of `--help`.

scripts/env python benchmarks/replay.py
"""

import argparse
import contextlib
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from cf_tracker.host.threads import limit_blas_threads

limit_blas_threads(override=True)

from rosbags.rosbag2 import Reader  # noqa: E402

from cf_tracker import create_tracker  # noqa: E402
from cf_tracker.cli import main as cf_tracker  # noqa: E402
from cf_tracker.imaging.encodings import decode  # noqa: E402
from cf_tracker.recordings.bags.camera import image_message  # noqa: E402
from cf_tracker.recordings.bags.definitions import known_types  # noqa: E402
from cf_tracker.recordings.bags.writer import new_bag  # noqa: E402
from cf_tracker.simulation.scene import Scene  # noqa: E402

SCENE = Scene(1280, 720)
BOX = ",".join(map(str, SCENE.box(0)))
COMMAND = [sys.executable, "-m", "cf_tracker.cli"]
# A child's own ru_maxrss starts from its parent's, so the child reports its high-water mark.
PEAK = (
    "import sys; from cf_tracker.cli import main; assert not main(sys.argv[1:]);"
    "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
)


def record(path, frames, compression):
    """The first two seconds of the scene, back and forth."""
    messages = [image_message(SCENE.frame(at), 0, compression) for at in range(min(frames, 61))]
    with new_bag(path) as write:
        for index in range(frames):
            message, stamp = messages[60 - abs(index % 120 - 60)], 10**9 + index * 10**9 // 30
            message.header.stamp.sec, message.header.stamp.nanosec = divmod(stamp, 10**9)
            write("/image", stamp, message)
    return path


def read_and_track(path):
    """The least that any replay must do."""
    tracker = create_tracker("strcf")
    with Reader(path) as reader:
        for index, (connection, stamp, data) in enumerate(reader.messages()):
            frame = decode(known_types().deserialize_cdr(memoryview(data), connection.msgtype))
            if index:
                tracker.update(frame, stamp / 1e9)
            else:
                tracker.init(frame, SCENE.box(0), stamp / 1e9)


def replay_words(path):
    output = str(path.with_suffix(".csv"))
    return ["replay", str(path), "--box", BOX, "--output", output, "--overwrite", "--quiet"]


def replay(path):
    with Path(os.devnull).open("w") as silence, contextlib.redirect_stdout(silence):
        assert cf_tracker(replay_words(path)) == 0


def seconds(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def peak_megabytes(path):
    output = subprocess.check_output([sys.executable, "-c", PEAK, *replay_words(path)])
    return int(output.split()[-1]) / 1024


def report(name, measured, target, detail):
    verdict = "met" if measured <= target else "MISSED"
    print(f"{name:28} {measured:5.2f}  target <= {target:<4}  {verdict:6}  {detail}", flush=True)
    return measured <= target


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, default=600, help="a raw frame takes 2.8 MB of disk")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    frames, met = arguments.frames, []
    for compression in ("", "jpeg"):
        name = compression or "raw"
        with tempfile.TemporaryDirectory() as folder:
            short = record(Path(folder, "short.mcap"), frames // 10, compression)
            long = record(Path(folder, "long.mcap"), frames, compression)
            replay(short)
            rounds = [
                (seconds(read_and_track, long), seconds(replay, long))
                for _ in range(arguments.rounds)
            ]
            floor, whole = (
                1000 * statistics.median(each) / frames for each in zip(*rounds, strict=True)
            )
            detail = f"{whole:.2f} against {floor:.2f} ms a frame, without imports"
            met.append(report(f"time / floor, 720p {name}", whole / floor, 1.25, detail))
            low, high = peak_megabytes(short), peak_megabytes(long)
            detail = f"{high:.0f} against {low:.0f} MB"
            met.append(report(f"memory at 10x length, {name}", high / low, 1.05, detail))
    times = [seconds(subprocess.check_output, [*COMMAND, "--help"]) for _ in range(5)]
    met.append(report("--help, seconds", statistics.median(times), 0.3, "median of 5"))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
