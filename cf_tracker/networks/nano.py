"""NanoTrack v2, a Siamese network: given a template, it scores places and draws a box at each.

It is convolutional, so it also runs on a crop smaller than the 16 cells it was exported for.
"""

from __future__ import annotations

import functools
from typing import Any, NamedTuple

import numpy as np

from cf_tracker.box import Box
from cf_tracker.imaging.sampling import sample, unpacked
from cf_tracker.networks import nano_files
from cf_tracker.networks.runtime import optional_module, session
from cf_tracker.numeric.arrays import Array, Floats, Frame

FULL_CELLS = 16
_TEMPLATE_CELLS = 8
_FEATURE_CELLS = 6
_POOLING = np.array([[0, 3, 3, 1, 0, 0], [0, 0, 1, 3, 3, 0]], np.float32)
"""From those cells to two that cover the box, which fills the middle three or so."""
_STRIDE = 16
_EXTRA = "hybrid"
_SMOOTH_ABOVE = 2.0


class Scan(NamedTuple):
    """The network's answer at each cell of a crop around `around`, row by row."""

    around: Box
    log_odds: Floats
    edges: Floats
    """(4, cells): left, top, right and bottom, in frame pixels from the crop's centre."""
    places: Floats
    """(2, cells): the cells' own x and y, likewise."""

    def box(self, cell: int) -> Box:
        left, top, right, bottom = self.edges[:, cell].tolist()
        x, y = self.around.centre
        return Box(x + left, y + top, right - left, bottom - top)


def padded_side(width: Any, height: Any) -> Any:
    """The side of the square, a box with its context, that a template shows."""
    context = (width + height) / 2
    return ((width + context) * (height + context)) ** 0.5


class NanoTrack:
    """Holds only constants, so all tracks share one."""

    def __init__(self, model_dir: str, cells: int) -> None:
        onnx = optional_module("onnx", _EXTRA)
        backbone, head = (
            nano_files.find(file, model_dir)[1] for file in (nano_files.BACKBONE, nano_files.HEAD)
        )
        self._backbones = {
            each: session(_resized(onnx, backbone, each, each * _STRIDE - 1), _EXTRA)
            for each in (_FEATURE_CELLS, _TEMPLATE_CELLS, cells)
        }
        self._head, self._cells = session(_resized(onnx, head, cells, cells), _EXTRA), cells
        self._places = (np.mgrid[:cells, :cells][::-1].reshape(2, -1) - cells // 2).astype("f4")

    def template(self, frame: Frame, box: Box) -> Floats:
        return self._features(frame, box, _TEMPLATE_CELLS)

    def features(self, frame: Frame, box: Box) -> Floats:
        """The backbone's features in each quarter of a box."""
        pooled: Floats = _POOLING @ self._features(frame, box, _FEATURE_CELLS)[0] @ _POOLING.T
        return pooled.ravel()

    def scan(self, frame: Frame, template: Floats, around: Box) -> Scan:
        """Look at a grid of places, about a quarter of the box's side apart."""
        inputs = {"input1": template, "input2": self._features(frame, around, self._cells)}
        classes, distances = self._head.run(None, inputs)
        zoom = _zoom(around)
        places = self._places * np.float32(_STRIDE * zoom)
        reach = distances.reshape(2, 2, -1) * np.float32(zoom)
        edges = np.concatenate([places - reach[0], places + reach[1]])
        return Scan(around, (classes[0, 1] - classes[0, 0]).ravel(), edges, places)

    def crop(self, frame: Frame, region: Box, pixels: int) -> Array:
        """A square region as an image of that many pixels each way, with blue, green and red."""
        return unpacked(sample(frame, region, pixels, pixels, 0, _SMOOTH_ABOVE))

    def _features(self, frame: Frame, box: Box, cells: int) -> Floats:
        pixels = cells * _STRIDE - 1
        side = pixels * _zoom(box)
        image = self.crop(frame, Box.from_centre(*box.centre, side, side), pixels)
        planes = image.transpose(2, 0, 1)[None, :3].astype(np.float32, order="C")
        features: Floats = self._backbones[cells].run(None, {"input": planes})[0]
        return features


@functools.lru_cache(maxsize=4)
def nano_track(model_dir: str, cells: int) -> NanoTrack:
    """The network, ready for crops of so many cells each way."""
    return NanoTrack(model_dir, cells)


def _zoom(box: Box) -> float:
    """Frame pixels in one pixel of a crop."""
    return float(padded_side(box.w, box.h)) / (_TEMPLATE_CELLS * _STRIDE - 1)


def _resized(onnx: Any, file: bytes, cells: int, side: int) -> bytes:
    """A graph for another side of its last input, with the head's one built-in size replaced."""
    model = onnx.load_from_string(file)
    del model.graph.value_info[:]
    for dimension in model.graph.input[-1].type.tensor_type.shape.dim[2:]:
        dimension.dim_value = side
    for tensor in model.graph.output:
        for dimension in tensor.type.tensor_type.shape.dim[2:]:
            dimension.Clear()
    for constant in model.graph.initializer:
        values = onnx.numpy_helper.to_array(constant)
        if np.array_equal(values, [1, -1, FULL_CELLS, FULL_CELLS]):
            shape = np.array([1, -1, cells, cells], np.int64)
            constant.CopyFrom(onnx.numpy_helper.from_array(shape, constant.name))
    return bytes(model.SerializeToString())
