import logging
import shutil
from types import SimpleNamespace

import huggingface_hub
import numpy as np
import pytest
from safetensors.numpy import load_file, save_file
from scipy.ndimage import maximum_filter

from cf_tracker import create_tracker
from cf_tracker.networks.resnet import (
    FILE,
    PUBLISHED,
    REPOSITORY,
    BackboneSettings,
    published_weights,
    resnet,
)
from test.trackers.stage import TARGET, Run, walk


@pytest.fixture(scope="module")
def published():
    published_weights()
    return PUBLISHED.find()[0]


@pytest.fixture
def hub(published, tmp_path, monkeypatch):
    """A hub whose client has an empty file cached, and which serves `hub.file`."""

    def download(name, file, revision, **_):
        hub.revisions.append(revision)
        return str(hub.file)

    hub, empty = SimpleNamespace(file=published, revisions=[]), tmp_path / "empty"
    empty.touch()
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *_, **__: str(empty))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary"))
    return hub


def test_only_a_damaged_copy_is_downloaded_again_from_the_pinned_commit(hub):
    assert published_weights() == published_weights()
    assert hub.revisions == [REPOSITORY.commit]
    PUBLISHED.find()[0].write_bytes(b"")
    assert len(published_weights()) == PUBLISHED.size
    assert len(hub.revisions) == 2


def test_an_altered_download_is_refused_and_not_kept(hub, tmp_path):
    hub.file = tmp_path / "empty"
    with pytest.raises(ValueError, match=r"SHA-256 differs.*set backbone_dir"):
        published_weights()
    assert not (tmp_path / "cache").exists()


def test_a_download_that_cannot_be_kept_is_still_used(hub, tmp_path, caplog, monkeypatch):
    # Once ROS's `launch` is imported, new loggers no longer propagate.
    monkeypatch.setattr(logging.getLogger(resnet.__module__), "propagate", True)
    for name in ("cache", "temporary"):
        (tmp_path / name).write_text("not a folder")
    assert len(published_weights()) == PUBLISHED.size
    assert "was not kept" in caplog.text


def test_the_copy_in_the_hubs_cache_needs_no_network(hub, monkeypatch):
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *_, **__: str(hub.file))
    assert len(published_weights()) == PUBLISHED.size
    assert not hub.revisions


def test_the_graph_computes_resnet_18(published):
    weights = load_file(published)

    def layer(x, conv, norm, stride):
        kernel = weights[f"{conv}.weight"]
        side = kernel.shape[2]
        padded = np.pad(x, [(side // 2, side // 2)] * 2 + [(0, 0)])
        views = np.lib.stride_tricks.sliding_window_view(padded, (side, side), (0, 1))
        y = np.tensordot(views[::stride, ::stride], kernel, ([2, 3, 4], [1, 2, 3]))
        y = (y - weights[f"{norm}.running_mean"]) / np.sqrt(weights[f"{norm}.running_var"] + 1e-5)
        return y * weights[f"{norm}.weight"] + weights[f"{norm}.bias"]

    image = TARGET[:48, :36]
    x = (image[:, :, ::-1] / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
    x = maximum_filter(layer(x, "conv1", "bn1", 2).clip(0), (3, 3, 1), mode="constant")[::2, ::2]
    for stage, output in enumerate(resnet(BackboneSettings())(image), start=1):
        for name, stride in ((f"layer{stage}.0", min(stage, 2)), (f"layer{stage}.1", 1)):
            y = layer(x, f"{name}.conv1", f"{name}.bn1", stride).clip(0)
            if stride > 1:
                x = layer(x, f"{name}.downsample.0", f"{name}.downsample.1", stride)
            x = (x + layer(y, f"{name}.conv2", f"{name}.bn2", 1)).clip(0)
        np.testing.assert_allclose(output, x, atol=1e-4 * x.max())


def test_a_local_folder_gives_the_same_track(published, tmp_path):
    shutil.copy(published, tmp_path / FILE)
    box = 300, 220, 48, 40
    local, path = Run("hcf", box, backbone_dir=str(tmp_path)), walk(box, (3, 2), 2)
    assert local.follow(path) == Run("hcf", box).follow(path)


@pytest.mark.parametrize("name", ["hcf", "eco"])
def test_missing_damaged_and_foreign_weights_are_named_at_creation(name, published, tmp_path):
    def refusal():
        with pytest.raises(ValueError, match=str(tmp_path)) as caught:
            create_tracker(name, backbone_dir=str(tmp_path))
        return str(caught.value)

    assert f"has no {FILE}" in refusal()
    with published.open("rb") as whole:
        (tmp_path / FILE).write_bytes(whole.read(100_000))
    assert "does not hold ResNet-18's weights" in refusal()
    save_file({"conv1.weight": np.zeros((64, 3, 3, 3), np.float32)}, tmp_path / FILE)
    assert "no finite tensor" in refusal()
