import tracemalloc

import numpy as np
from numba.core import event

from cf_tracker import create_tracker
from test.trackers.stage import GROUND, target_at


def test_restarts_with_other_sizes_compile_nothing_and_level_off_in_memory():
    tracker, rng = create_tracker(), np.random.default_rng(0)
    frames = [target_at((300, 200, 40, 40)), GROUND[:, :, 0], GROUND[::-1]]

    def restart(times):
        for _ in range(times):
            tracker.init(frames[0], (280, 180, *rng.uniform(4, 200, 2)))
            for frame in frames:
                tracker.update(frame)
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        with event.install_recorder("numba:compile") as compiles:
            sizes = [restart(times) for times in (60, 90, 90)]
    finally:
        tracemalloc.stop()
    assert not compiles.buffer
    # A leak shows in every round, and one of Python's own tables growing only in one.
    assert min(np.diff(sizes)) < 500_000
