import gc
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
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        with event.install_recorder("numba:compile") as compiles:
            early, late = restart(60), restart(180)
    finally:
        tracemalloc.stop()
    assert not compiles.buffer
    assert late - early < 1_000_000
