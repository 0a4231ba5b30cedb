"""The first three stages of ResNet-18, built as an ONNX graph from timm's weights."""

from __future__ import annotations

import contextlib
import functools
import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from cf_tracker.host.files import expanded
from cf_tracker.networks.downloads import HubRepository, PinnedFile
from cf_tracker.networks.runtime import optional_module, session
from cf_tracker.numeric.arrays import Array, Floats
from cf_tracker.settings import Settings, setting

REPOSITORY = HubRepository("timm/resnet18.a1_in1k", "491b427b45c94c7fb0e78b5474cc919aff584bbf")
FILE = "model.safetensors"
PUBLISHED = PinnedFile(
    f"resnet18/{FILE}",
    46_807_446,
    "80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612",
)
STRIDES = (4, 8, 16)
"""Of the three stages. Cell i of a stage is centred on pixel i times its stride."""

_EXTRA = "deep"
_MEAN = np.array([0.485, 0.456, 0.406], np.float32) * 255
_DEVIATION = np.array([0.229, 0.224, 0.225], np.float32) * 255


@dataclass(frozen=True)
class BackboneSettings(Settings):
    """Where the network's weights are."""

    backbone_dir: str = setting(
        "", f"Folder with ResNet-18's {FILE}; empty downloads {REPOSITORY} from Hugging Face, once."
    )


class ResNet:
    """Holds no state between calls."""

    def __init__(self, weights: bytes) -> None:
        """From a safetensors file, or a ValueError."""
        tensors = optional_module("safetensors.numpy", _EXTRA)
        damage = optional_module("safetensors", _EXTRA).SafetensorError
        try:
            graph = _Graph(tensors.load(weights)).serialised()
        except (KeyError, TypeError, damage) as error:
            raise ValueError(error) from None
        self._session = session(graph, _EXTRA)

    def __call__(self, image: Array) -> list[Floats]:
        """Each stage's (rows, columns, channels) output for a BGR or BGRA image."""
        planes = np.ascontiguousarray(image[:, :, 2::-1].transpose(2, 0, 1), np.float32)
        planes -= _MEAN[:, None, None]
        planes /= _DEVIATION[:, None, None]
        return [stage[0] for stage in self._session.run(None, {"image": planes[None]})]


def resnet(settings: BackboneSettings) -> ResNet:
    """The network, loaded once for each file, or a ValueError that says what is wrong."""
    if not settings.backbone_dir:
        return _published()
    path = expanded(settings.backbone_dir) / FILE
    try:
        return _loaded(path.absolute(), path.stat().st_mtime_ns)
    except OSError as error:
        raise ValueError(
            f"backbone_dir={settings.backbone_dir!r} has no {FILE} from {REPOSITORY}"
            f" ({error.strerror})"
        ) from None


@functools.lru_cache(maxsize=2)
def _loaded(path: Path, _modified: int) -> ResNet:
    try:
        return ResNet(path.read_bytes())
    except ValueError as error:
        raise ValueError(f"{path} does not hold ResNet-18's weights: {error}") from None


@functools.cache
def _published() -> ResNet:
    return ResNet(published_weights())


def published_weights() -> bytes:
    """From the cache, or downloaded if it has no intact copy."""
    with contextlib.suppress(ValueError):
        return PUBLISHED.find()[1]
    try:
        weights = PUBLISHED.download(REPOSITORY)
    except (OSError, ValueError) as error:
        raise ValueError(f"{error}; set backbone_dir to a folder with its {FILE}") from error
    try:
        PUBLISHED.keep(weights)
    except OSError as error:
        logging.getLogger(__name__).warning("%s was not kept: %s", REPOSITORY, error)
    return weights


class _Graph:
    """Each batch normalisation is folded into the convolution before it."""

    def __init__(self, weights: dict[str, Array]) -> None:
        self._onnx, self._weights = optional_module("onnx", _EXTRA), weights
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def serialised(self) -> bytes:
        x = self._node("Relu", self._convolution("image", "conv1", "bn1", (64, 3, 7, 7), 2))
        x = self._node("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
        outputs = []
        for stage, (before, after) in enumerate([(64, 64), (64, 128), (128, 256)], start=1):
            x = self._residual(x, f"layer{stage}.0", before, after)
            x = self._residual(x, f"layer{stage}.1", after, after)
            outputs.append(self._node("Transpose", x, perm=[0, 2, 3, 1]))
        helper, real = self._onnx.helper, self._onnx.TensorProto.FLOAT
        graph = helper.make_graph(
            self._nodes,
            "resnet18",
            [helper.make_tensor_value_info("image", real, [1, 3, "height", "width"])],
            [helper.make_tensor_value_info(name, real, None) for name in outputs],
            self._constants,
        )
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=7)
        return bytes(model.SerializeToString())

    def _residual(self, x: str, name: str, before: int, after: int) -> str:
        stride = after // before
        y = self._convolution(x, f"{name}.conv1", f"{name}.bn1", (after, before, 3, 3), stride)
        y = self._node("Relu", y)
        y = self._convolution(y, f"{name}.conv2", f"{name}.bn2", (after, after, 3, 3), 1)
        if stride > 1:
            names = f"{name}.downsample.0", f"{name}.downsample.1"
            x = self._convolution(x, *names, (after, before, 1, 1), stride)
        return self._node("Relu", self._node("Add", y, x))

    def _convolution(
        self, x: str, name: str, norm: str, shape: tuple[int, ...], stride: int
    ) -> str:
        scale, bias, mean, variance = (
            self._tensor(f"{norm}.{part}", shape[:1])
            for part in ("weight", "bias", "running_mean", "running_var")
        )
        gain = scale / np.sqrt(abs(variance) + np.float32(1e-5))
        folded = {
            f"{name}.weight": self._tensor(f"{name}.weight", shape) * gain[:, None, None, None],
            f"{name}.bias": bias - mean * gain,
        }
        self._constants += [self._onnx.numpy_helper.from_array(v, k) for k, v in folded.items()]
        return self._node("Conv", x, *folded, strides=[stride] * 2, pads=[shape[2] // 2] * 4)

    def _tensor(self, name: str, shape: tuple[int, ...]) -> Array:
        tensor = self._weights.get(name)
        if tensor is None or tensor.shape != shape or not np.isfinite(tensor).all():
            raise ValueError(f"it has no finite tensor {name} of shape {shape}")
        return tensor.astype(np.float32)

    def _node(self, operation: str, *inputs: str, **attributes: Any) -> str:
        name = f"{operation}{len(self._nodes)}"
        self._nodes.append(self._onnx.helper.make_node(operation, inputs, [name], **attributes))
        return name
