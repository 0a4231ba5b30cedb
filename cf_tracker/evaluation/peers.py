"""Other people's trackers behind our interface. Their libraries are optional."""

from __future__ import annotations

import functools
import importlib
import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2

from cf_tracker.box import Box
from cf_tracker.evaluation.botsort import BotSortPeer
from cf_tracker.evaluation.detector import Listener
from cf_tracker.imaging.frames import as_bgr
from cf_tracker.networks import nano_files
from cf_tracker.numeric.arrays import Frame
from cf_tracker.result import Result, State

_DLIB_MIN_PSR = 7.0
NANO_MIN_SCORE = 0.95
"""NanoTrack always gives a box. From this score, its right ones outnumber its wrong ones most."""


class Peer(ABC):
    """Reports `tracking` with confidence 1 when the peer claims success, else `lost` with 0."""

    def init(self, frame: Frame, box: Box, stamp: float | None = None) -> Result:
        self._start(as_bgr(frame), box)
        return Result(box, 1.0, State.TRACKING)

    def update(self, frame: Frame, stamp: float | None = None) -> Result:
        box, claimed = self._step(as_bgr(frame))
        return Result(box, float(claimed), State.TRACKING if claimed else State.LOST)

    @abstractmethod
    def _start(self, frame: Frame, box: Box) -> None: ...

    @abstractmethod
    def _step(self, frame: Frame) -> tuple[Box, bool]:
        """The best estimate, and whether the peer claims success."""


class _OpenCvPeer(Peer):
    def __init__(self, tracker: Any) -> None:
        self._tracker = tracker
        self._box = Box(0, 0, 0, 0)

    def _start(self, frame: Frame, box: Box) -> None:
        try:
            self._tracker.init(frame, tuple(round(value) for value in box))
        except cv2.error as error:
            raise ValueError(f"OpenCV refuses box {tuple(box)}: {error.err}") from None
        self._box = box

    def _step(self, frame: Frame) -> tuple[Box, bool]:
        try:
            claimed, box = self._tracker.update(frame)
        except cv2.error:
            # That is how these trackers fail once their box has left the image.
            return self._box, False
        if claimed:
            self._box = Box(*map(float, box))
        return self._box, bool(claimed)


class _OpenCvNanoPeer(_OpenCvPeer):
    def _step(self, frame: Frame) -> tuple[Box, bool]:
        box, ran = super()._step(frame)
        return box, ran and self._tracker.getTrackingScore() >= NANO_MIN_SCORE


class _OnnxNanoPeer(Peer):
    def __init__(self, models: Path | None) -> None:
        # Importing it compiles kernels, which other peers do without.
        module = importlib.import_module("cf_tracker.evaluation.nanotrack")
        self._tracker = module.BareNanoTrack(models)

    def _start(self, frame: Frame, box: Box) -> None:
        self._tracker.start(frame, box)

    def _step(self, frame: Frame) -> tuple[Box, bool]:
        box, log_odds = self._tracker.step(frame)
        return box, log_odds >= math.log(NANO_MIN_SCORE / (1 - NANO_MIN_SCORE))


class _DlibPeer(Peer):
    def __init__(self, models: Path | None) -> None:
        try:
            self._dlib = importlib.import_module("dlib")
        except ImportError:
            raise ImportError("dlib-dsst needs dlib: pip install dlib") from None
        self._tracker = self._dlib.correlation_tracker()

    def _start(self, frame: Frame, box: Box) -> None:
        # dlib's right and bottom are the last pixels inside the box.
        corners = self._dlib.drectangle(box.x, box.y, box.x + box.w - 1, box.y + box.h - 1)
        self._tracker.start_track(frame, corners)

    def _step(self, frame: Frame) -> tuple[Box, bool]:
        psr = self._tracker.update(frame)
        found = self._tracker.get_position()
        return Box(found.left(), found.top(), found.width(), found.height()), psr > _DLIB_MIN_PSR


def _from_opencv(name: str, needs: str) -> Any:
    try:
        return functools.reduce(getattr, name.split("."), cv2)
    except AttributeError:
        raise ImportError(
            f"OpenCV {cv2.__version__} here has no {name}; it needs {needs}"
        ) from None


def _contrib_peer(factory: str, models: Path | None) -> Peer:
    needs = "opencv-contrib-python-headless, installed in place of any other OpenCV wheel"
    return _OpenCvPeer(_from_opencv(factory, needs)())


def _nano_peer(models: Path | None) -> Peer:
    create = _from_opencv("TrackerNano_create", "OpenCV 4.7 or newer")
    parameters = _from_opencv("TrackerNano_Params", "OpenCV 4.7 or newer")()
    for field, file in (("backbone", nano_files.BACKBONE), ("neckhead", nano_files.HEAD)):
        setattr(parameters, field, str(nano_files.find(file, models)[0]))
    return _OpenCvNanoPeer(create(parameters))


PEERS: dict[str, Callable[[Path | None], Peer]] = {
    "opencv-csrt": functools.partial(_contrib_peer, "TrackerCSRT_create"),
    "opencv-kcf": functools.partial(_contrib_peer, "TrackerKCF_create"),
    "opencv-mosse": functools.partial(_contrib_peer, "legacy.TrackerMOSSE_create"),
    "opencv-nano": _nano_peer,
    "onnx-nano": _OnnxNanoPeer,
    "dlib-dsst": _DlibPeer,
}
"""Each takes the folder of model files, which only the two NanoTracks need."""

DETECTION_PEERS: dict[str, Callable[[float], Listener]] = {"botsort": BotSortPeer}
"""These need detections, and take their messages a second. Those in `PEERS` use none."""

PEER_NAMES = (*PEERS, *DETECTION_PEERS)
