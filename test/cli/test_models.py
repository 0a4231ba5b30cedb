"""`cf-tracker models fetch`, against a server on this machine."""

import functools
import hashlib
import http.server
import shutil
import threading
from types import SimpleNamespace

import pytest

from cf_tracker import create_tracker
from cf_tracker.networks import nano_files
from cf_tracker.networks.downloads import PinnedFile
from test.trackers.stage import MODELS, needs_models


class QuietHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture
def upstream(tmp_path_factory, tmp_path, monkeypatch):
    """An empty folder that is served at `url`; the user's cache is `tmp_path / 'cache'`."""
    folder = tmp_path_factory.mktemp("upstream")
    (folder / "nanotrackv2").mkdir()
    handler = functools.partial(QuietHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        create_tracker()  # fixes the kernels' cache before the variables change
        monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary"))
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(nano_files, "UPSTREAM", url)
        yield SimpleNamespace(folder=folder, url=url)
        server.shutdown()


@pytest.fixture
def small_files(upstream, monkeypatch):
    """Files of the right names, whose hashes stand in for those of the weights."""
    for role in ("BACKBONE", "HEAD"):
        name = getattr(nano_files, role).name
        (upstream.folder / name).write_bytes(role.encode())
        digest = hashlib.sha256(role.encode()).hexdigest()
        monkeypatch.setattr(nano_files, role, PinnedFile(name, len(role), digest))


def test_files_go_to_a_private_cache_and_only_damaged_ones_come_again(cli, small_files, tmp_path):
    assert cli("models fetch").out.count("downloaded") == 2
    assert (tmp_path / "cache/cf_tracker").stat().st_mode & 0o077 == 0
    (tmp_path / "cache/cf_tracker/models" / nano_files.HEAD.name).write_bytes(b"cut short")
    done = cli("models fetch")
    assert (done.status, done.out.count("downloaded"), done.out.count("already")) == (0, 1, 1)
    assert nano_files.HEAD.find()[1] == b"HEAD"


def test_a_mirror_and_a_folder_can_be_chosen(cli, upstream, small_files, tmp_path, monkeypatch):
    monkeypatch.setattr(nano_files, "UPSTREAM", f"{upstream.url}/nothing")
    assert cli(f"models fetch --models new/folder --source {upstream.url}/").status == 0
    assert nano_files.HEAD.find("new/folder")[1] == b"HEAD"
    assert not (tmp_path / "cache").exists()


def test_without_a_usable_home_files_are_kept_in_the_temporary_folder(cli, small_files, tmp_path):
    (tmp_path / "cache").write_text("not a folder")
    assert cli("models fetch").status == 0
    assert nano_files.HEAD.find()[0].is_relative_to(tmp_path / "temporary")


def test_a_folder_that_cannot_be_written_is_named(refused, small_files, tmp_path):
    for name in ("cache", "temporary"):
        (tmp_path / name).write_text("not a folder")
    refused("models fetch", f"cannot write to {tmp_path}/cache/cf_tracker (Not a directory) or")
    refused("models fetch --models cache", "cannot write cache/nanotrackv2/")


def test_a_missing_or_altered_download_is_refused_and_not_kept(refused, upstream):
    refused("models fetch", "404")
    (upstream.folder / nano_files.BACKBONE.name).write_bytes(b"<html>Sign in</html>")
    refused("models fetch", "SHA-256")


@pytest.mark.parametrize("name", ["hybrid", "siamese"])
def test_missing_or_corrupt_weights_name_the_command(name, tmp_path):
    folder = tmp_path / "my models"
    with pytest.raises(ValueError, match=r"cannot be read.*models fetch --models '.*my models'"):
        create_tracker(name, model_dir=folder)
    (folder / "nanotrackv2").mkdir(parents=True)
    (folder / nano_files.BACKBONE.name).write_bytes(b"cut short")
    with pytest.raises(ValueError, match=r"is corrupt.*cf-tracker models fetch"):
        create_tracker(name, model_dir=folder)


@needs_models
def test_fetched_weights_track_a_video(cli, refused, upstream, tmp_path):
    from cf_tracker.recordings.video import VideoWriter
    from test.pipeline.footage import SCENE, frame

    with VideoWriter(tmp_path / "clip.avi", SCENE.fps) as video:
        for index in range(10):
            video.write(frame(index))
    box = ",".join(map(str, SCENE.box(0)))
    track = f"track clip.avi --box {box} --tracker hybrid --models weights --output boxes.csv"
    refused(track, "cf-tracker models fetch --models weights")
    shutil.copytree(MODELS / "nanotrackv2", upstream.folder / "nanotrackv2", dirs_exist_ok=True)
    assert cli("models fetch --models weights").status == 0
    assert cli(track).status == 0
    assert (tmp_path / "boxes.csv").read_text().count("tracking") == 10
