"""Start-up under every state of the kernel cache. Each start is a new process."""

import os
import pwd
import subprocess
import sys
from types import SimpleNamespace

import pytest

from cf_tracker.host.cache import cache_folders

HELPER = "from cf_tracker.numeric.jit import helper\n@helper\ndef inner():\n    return {}\n"
# A write beyond this limit fails as on a full disk, also for root.
NO_ROOM = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)); "


@pytest.fixture
def start(tmp_path):
    """Runs a kernel that calls a helper in another file. The home is `tmp_path`."""
    (tmp_path / "inner.py").write_text(HELPER.format(1))
    (tmp_path / "outer.py").write_text(
        "from cf_tracker.numeric.jit import kernel\nfrom inner import inner\n"
        "@kernel('i8()')\ndef outer():\n    return inner()\n"
        "@kernel('i8()')\ndef second():\n    return 0\n"
    )
    script = "from outer import outer; print(outer(), len(outer.stats.cache_hits))"
    environment = {name: value for name, value in os.environ.items() if "CACHE" not in name}
    environment["PYTHONPATH"] = os.pathsep.join([str(tmp_path), *sys.path])

    def run(before="", home=tmp_path):
        done = subprocess.run(
            [sys.executable, "-B", "-c", before + script],
            env={**environment, "HOME": str(home), "TMPDIR": str(tmp_path)},
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == 0, done.stderr
        value, cached = map(int, done.stdout.split())
        return SimpleNamespace(outcome=(value, "cached" if cached else "compiled"), err=done.stderr)

    return run


def test_the_cache_survives_an_unwritable_home_and_is_never_stale(start, tmp_path):
    assert start(home=os.devnull).outcome == (1, "compiled")
    assert start(home=os.devnull).outcome == (1, "cached")
    (tmp_path / "inner.py").write_text(HELPER.format(2))
    assert start(home=os.devnull).outcome == (2, "compiled")
    (tmp_path / f"cf_tracker-{os.getuid()}").chmod(0o777)  # now anyone could plant code there
    assert start(home=os.devnull).outcome == (2, "compiled")


def test_a_damaged_file_is_compiled_again_and_replaced(start, tmp_path):
    start()
    (file,) = tmp_path.rglob("outer.outer-*.nbc")
    whole = file.read_bytes()
    code = whole.index(b"\x7fELF") + 64
    # The last still unpickles, and its machine code would crash.
    for damaged in (b"", whole[:-1], whole[:code] + bytes(256) + whole[code + 256 :]):
        file.write_bytes(damaged)
        done = start()
        assert (done.outcome, done.err) == ((1, "compiled"), "")
    assert start().outcome == (1, "cached")


def test_a_full_disk_costs_one_warning_and_what_was_cached_is_still_read(start, tmp_path):
    done = start(NO_ROOM)
    assert done.outcome == (1, "compiled")
    assert (done.err.count("\n"), f"{tmp_path}/.cache/cf_tracker (" in done.err) == (1, True)
    assert not [path for path in (tmp_path / ".cache").rglob("*") if path.is_file()]
    start()
    done = start(NO_ROOM)
    assert (done.outcome, done.err) == ((1, "cached"), "")


def test_a_user_without_a_home_gets_no_folder_named_tilde(monkeypatch, tmp_path):
    for name in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    stranger = max(each.pw_uid for each in pwd.getpwall()) + 1
    monkeypatch.setattr(os, "getuid", lambda: stranger)
    assert cache_folders() == [tmp_path / f"cf_tracker-{stranger}"]
