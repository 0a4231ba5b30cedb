import os
import subprocess
import sys

SCRIPT = """
import numpy as np
from cf_tracker.numeric.jit import kernel
from cf_tracker.numeric.lanes import load, total

@kernel("f4(f4[::1], i8)")
def eight_from(array, index):
    return total(load(array, index))

# A view, so that an unchecked read past either end still finds memory of ours.
middle = np.ones(32, np.float32)[8:24]
for index in (-1, 0, 8, 9):
    try:
        print(eight_from(middle, index))
    except IndexError:
        print("refused")
"""


def test_checked_mode_refuses_a_vector_that_overhangs_even_after_an_unchecked_run(tmp_path):
    script = tmp_path / "overhang.py"
    script.write_text(SCRIPT)

    def run(checked):
        changes = {"NUMBA_BOUNDSCHECK": checked, "NUMBA_CACHE_DIR": str(tmp_path)}
        return subprocess.check_output([sys.executable, script], env=os.environ | changes).split()

    assert run("0") == [b"8.0"] * 4
    assert run("1") == [b"refused", b"8.0", b"8.0", b"refused"]
