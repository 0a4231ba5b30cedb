"""Write the standard generated crowds, as MOTChallenge sequences of 12 s.

scripts/env python benchmarks/make_crowds.py FOLDER
"""

import argparse
from pathlib import Path

from cf_tracker.simulation.crowd import Crowd
from cf_tracker.simulation.mot_folder import write_mot_folder

SECONDS = 12
CROWDS = [
    # Dress, camera, view, frames a second, people.
    ("varied", "still", "street", 30, 10),
    ("varied", "moving", "close", 30, 6),
    ("varied", "moving", "high", 10, 12),
    ("alike", "still", "close", 10, 6),
    ("alike", "moving", "street", 30, 10),
    ("alike", "moving", "close", 10, 6),
    ("twins", "still", "high", 10, 8),
    ("twins", "moving", "street", 30, 7),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=0, help="another number gives another set")
    parser.add_argument("--overwrite", action="store_true", help="replace existing sequences")
    arguments = parser.parse_args()
    for number, (dress, camera, view, fps, people) in enumerate(CROWDS):
        seed = arguments.seed * len(CROWDS) + number
        crowd = Crowd(seed, people, dress, camera, view, fps=fps, frames=SECONDS * fps)
        folder = arguments.folder / f"{dress}-{camera}-{view}-{fps}"
        try:
            write_mot_folder(crowd, folder, arguments.overwrite)
        except OSError as error:
            parser.error(str(error))
        print(folder)


if __name__ == "__main__":
    main()
