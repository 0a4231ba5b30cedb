import os
from types import SimpleNamespace

import pytest

from cf_tracker.cli import main


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    """Runs a command line, split at spaces, in `tmp_path`."""
    monkeypatch.chdir(tmp_path)
    earlier = set(os.environ.items())

    def run(line):
        try:
            status = main(line.split())
        except SystemExit as stop:
            status = stop.code
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    yield run
    for name, _ in set(os.environ.items()) - earlier:
        del os.environ[name]
    os.environ.update(earlier)


@pytest.fixture
def refused(cli, tmp_path):
    """Checks that a command line is refused in one line with `cause`, and touches no file."""

    def files():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    def check(line, cause):
        before = files()
        done = cli(line)
        assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
        assert cause in done.err
        assert files() == before

    return check
