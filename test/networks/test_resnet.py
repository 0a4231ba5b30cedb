import shutil

import numpy as np
import pytest
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file, save_file
from scipy.ndimage import maximum_filter

from cf_tracker import create_tracker
from cf_tracker.networks.resnet import FILE, REPOSITORY, BackboneSettings, resnet
from test.trackers.stage import TARGET, Run, walk


@pytest.fixture(scope="module")
def published():
    return hf_hub_download(REPOSITORY, FILE)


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
    with open(published, "rb") as whole:  # noqa: PTH123
        (tmp_path / FILE).write_bytes(whole.read(100_000))
    assert "does not hold ResNet-18's weights" in refusal()
    save_file({"conv1.weight": np.zeros((64, 3, 3, 3), np.float32)}, tmp_path / FILE)
    assert "no finite tensor" in refusal()
