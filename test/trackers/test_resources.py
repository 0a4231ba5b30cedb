import os
import subprocess
import sys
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
            early, late = restart(60), restart(180)
    finally:
        tracemalloc.stop()
    assert not compiles.buffer
    assert late - early < 1_000_000


def run_kernel(folder, **environment):
    """What a kernel that calls a helper in another file returns, and whether it was cached."""
    script = "from outer import outer; print(outer(), len(outer.stats.cache_hits))"
    inherited = {k: v for k, v in os.environ.items() if "CACHE" not in k}
    paths = os.pathsep.join([str(folder), *sys.path])
    output = subprocess.check_output(
        [sys.executable, "-B", "-c", script], env={**inherited, "PYTHONPATH": paths, **environment}
    )
    return tuple(map(int, output.split()))


def test_the_cache_survives_an_unwritable_home_and_is_never_stale(tmp_path):
    helper = "from cf_tracker.numeric.jit import helper\n@helper\ndef inner():\n    return {}\n"
    (tmp_path / "outer.py").write_text(
        "from cf_tracker.numeric.jit import kernel\nfrom inner import inner\n"
        "@kernel('i8()')\ndef outer():\n    return inner()\n"
    )
    places = {"HOME": os.devnull, "TMPDIR": str(tmp_path)}
    (tmp_path / "inner.py").write_text(helper.format(1))
    assert run_kernel(tmp_path, **places) == (1, 0)
    assert run_kernel(tmp_path, **places) == (1, 1)
    (tmp_path / "inner.py").write_text(helper.format(2))
    assert run_kernel(tmp_path, **places) == (2, 0)
    (tmp_path / f"cf_tracker-{os.getuid()}").chmod(0o777)  # now anyone could plant code there
    assert run_kernel(tmp_path, **places) == (2, 0)
