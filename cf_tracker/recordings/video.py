"""Video files, read and written through OpenCV's FFmpeg."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from types import TracebackType
from typing import Any

import cv2

from cf_tracker.imaging.frames import check_size
from cf_tracker.numeric.arrays import Frame
from cf_tracker.recordings.output import new_file

_CODECS = {".mp4": "mp4v", ".mov": "mp4v", ".mkv": "mp4v", ".avi": "MJPG"}
VIDEO_SUFFIXES = tuple(_CODECS)


class VideoReader:
    """The BGR frames of a video file. Each iteration starts from the first frame."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        capture = self._open()
        self.fps = float(capture.get(cv2.CAP_PROP_FPS))
        self.width = int(capture.get(cv2.CAP_PROP_FRAME_WIDTH))
        self.height = int(capture.get(cv2.CAP_PROP_FRAME_HEIGHT))
        self.declared_frames = max(int(capture.get(cv2.CAP_PROP_FRAME_COUNT)), 0)
        """What the container claims: an estimate in some formats, zero if it does not say."""
        capture.release()
        if not 0 < self.fps < math.inf:
            raise ValueError(f"{self.path} has no usable frame rate ({self.fps:g})")
        check_size(str(self.path), self.width, self.height)

    def __iter__(self) -> Iterator[Frame]:
        return (frame for _, frame in self.stamped())

    def stamped(self) -> Iterator[tuple[float, Frame]]:
        """Each frame with its presentation time in seconds; the times always increase."""
        capture = self._open()
        previous: float | None = None
        try:
            while True:
                decoded, frame = capture.read()
                if not decoded:
                    break
                stamp = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
                # Raw streams carry no times, and OpenCV 4.5 gives zero for the last few frames.
                if previous is not None and not stamp > previous:
                    stamp = previous + 1 / self.fps
                previous = stamp
                yield stamp, frame
        finally:
            capture.release()
        if previous is None:
            raise ValueError(f"{self.path} has no frame that can be decoded")

    def _open(self) -> Any:
        if not self.path.is_file():
            raise FileNotFoundError(f"there is no video file {self.path}")
        # FFmpeg would take a relative name with a colon in it for a URL.
        capture = cv2.VideoCapture(str(self.path.resolve()), cv2.CAP_FFMPEG)
        if not capture.isOpened():
            raise ValueError(f"{self.path} is not a video that can be read, or it is damaged")
        return capture


class VideoWriter:
    """A context manager. The file appears only if the block ends without an exception.

    An existing file is a FileExistsError unless `overwrite` is set.
    """

    def __init__(self, path: str | Path, fps: float, overwrite: bool = False) -> None:
        self.path = Path(path)
        if self.path.suffix.lower() not in _CODECS:
            raise ValueError(f"the name of video {self.path} must end in {', '.join(_CODECS)}")
        if not 0 < fps < math.inf:
            raise ValueError(f"fps must be above zero, not {fps!r}")
        self.fps = fps
        self._overwrite = overwrite
        self._stack = ExitStack()
        self._scratch: Path | None = None
        self._encoder: Any = None
        self.size: tuple[int, int] | None = None
        """Of the first frame. Until that is written, `fps` may change."""
        self._written = 0

    def __enter__(self) -> VideoWriter:
        self._scratch = self._stack.enter_context(new_file(self.path, self._overwrite))
        return self

    def write(self, frame: Frame) -> None:
        """Append a BGR or grey frame of the same size as the first."""
        height, width = frame.shape[:2]
        if self._encoder is None:
            self._start(width, height)
        if self.size and (width, height) != self.size:
            first = "x".join(map(str, self.size))
            raise ValueError(f"a {width}x{height} frame does not fit the {first} video {self.path}")
        image: Any = cv2.cvtColor(frame, cv2.COLOR_GRAY2BGR) if frame.ndim == 2 else frame
        if width % 2 or height % 2:
            # The encoder would drop the odd row or column.
            image = cv2.copyMakeBorder(image, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE)
        self._encoder.write(image)
        self._written += 1

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        if self._encoder is not None:
            self._encoder.release()
        if error is not None:
            self._stack.__exit__(kind, error, traceback)
            return
        with self._stack:
            self._check_complete()

    def _start(self, width: int, height: int) -> None:
        if self._scratch is None:
            raise RuntimeError("use VideoWriter in a `with` block")
        codec = int.from_bytes(_CODECS[self.path.suffix.lower()].encode(), "little")
        even_size = (width + width % 2, height + height % 2)
        # MPEG-4 refuses a rate whose fraction needs more than 16 bits, such as 119.881.
        fps = round(self.fps, 2) if self.fps > 65 else self.fps
        encoder = cv2.VideoWriter(str(self._scratch), cv2.CAP_FFMPEG, codec, fps, even_size)
        if not encoder.isOpened():
            raise OSError(f"cannot encode {self.path} at {width}x{height} and {self.fps:g} fps")
        self._encoder, self.size = encoder, (width, height)

    def _check_complete(self) -> None:
        if self._scratch is None or not self._written:
            raise ValueError(f"no frame was written to {self.path}")
        # OpenCV reports no write errors, so a full disk shows only in the file.
        capture = cv2.VideoCapture(str(self._scratch), cv2.CAP_FFMPEG)
        stored = capture.get(cv2.CAP_PROP_FRAME_COUNT)
        capture.release()
        if stored < self._written:
            raise OSError(f"could not write all of {self.path}; is the disk full?")
