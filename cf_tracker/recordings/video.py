"""Video files, read and written through PyAV."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from fractions import Fraction
from pathlib import Path
from types import TracebackType
from typing import Any

import av
import cv2
import numpy as np

from cf_tracker.imaging.frames import as_bgr, check_size
from cf_tracker.numeric.arrays import Array, Frame
from cf_tracker.recordings.decoding import Damage, Decoding
from cf_tracker.recordings.output import new_file
from cf_tracker.recordings.spans import spans_text

VIDEO_SUFFIXES = (".mp4", ".mov", ".mkv", ".avi")
_MPEG4_SIDE = 8190
"""The longest even side that MPEG-4 can state. Larger frames are stored as Motion JPEG."""


class VideoReader:
    """The upright frames of a video file. Each iteration starts from the first frame.

    They are BGR of 8 bits, but grey and RGB video of more than 8 bits gives 16.
    """

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        with closing(Decoding(self.path)) as decoding:
            self.fps = decoding.fps
            if not 0 < self.fps < math.inf:
                raise ValueError(f"{self.path} has no usable frame rate ({self.fps:g})")
            self.declared_frames = max(round(decoding.duration * self.fps), 0)
            """What the container claims: an estimate in some formats, zero if it does not say."""
            codec = decoding.stream.codec_context
            check_size(str(self.path), codec.width or 1, codec.height or 1)
            first = next((frame for _, _, frame in decoding.frames()), None)
        if first is None:
            raise ValueError(f"{self.path} has no frame that can be decoded")
        self._format, self._turns = _pixel_format(first.format), round(first.rotation / 90) % 4
        self._stored_size = first.width, first.height
        self.width, self.height = self._stored_size[:: -1 if self._turns % 2 else 1]

    def __iter__(self) -> Iterator[Array]:
        return (frame for _, frame in self.stamped())

    def stamped(self) -> Iterator[tuple[float, Array]]:
        """Each frame with its presentation time in seconds. Damage is a ValueError."""
        return ((seconds, frame) for _, seconds, frame in self.numbered())

    def numbered(
        self, warn: Callable[[str], object] | None = None
    ) -> Iterator[tuple[int, float, Array]]:
        """Every frame that can be read, with its number and its time, which always increases.

        A lost frame keeps its number. `warn` hears of any damage, after the last frame.
        Without it, the first damage is a ValueError.
        """
        width, height = self._stored_size
        with closing(Decoding(self.path)) as decoding:
            for number, seconds, frame in decoding.frames():
                if warn is None and (decoding.damage.lost or decoding.damage.spoilt):
                    break
                pixels = frame.to_ndarray(format=self._format, width=width, height=height)
                yield number, seconds, np.ascontiguousarray(np.rot90(pixels, self._turns))
        if found := _described(decoding.damage, self.fps):
            problem = f"{self.path} is damaged or cut short: {found}"
            if warn is None:
                raise ValueError(problem)
            warn(problem)


def _pixel_format(stored: av.VideoFormat) -> str:
    """Deep YUV is graded for a screen, so its top eight bits are the picture."""
    if max((each.bits for each in stored.components), default=8) <= 8:
        return "bgr24"
    if stored.name.startswith("gray"):
        return "gray16le"
    return "bgr48le" if stored.is_rgb else "bgr24"


def _described(damage: Damage, fps: float) -> str:
    if damage.lost and damage.miscounted:
        return f"from frame {damage.lost[0][0]} on, frames are lost and cannot keep their numbers"
    parts = []
    if damage.lost:
        count = sum(map(len, damage.lost))
        parts += [f"{count} lost ({spans_text(damage.lost)}, from {damage.lost[0][0] / fps:.2f} s)"]
    if damage.spoilt:
        spans = [range(number, number + 1) for number in damage.spoilt]
        parts += [f"{len(spans)} partly wrong ({spans_text(spans)})"]
    if parts:
        return f"of its frames, counted from 0, {' and '.join(parts)}"
    return "some data cannot be read, and frames may be missing" if damage.unread else ""


class VideoWriter:
    """A context manager. The file appears only if the block ends without an exception.

    An existing file is a FileExistsError unless `overwrite` is set.
    """

    def __init__(self, path: str | Path, fps: float, overwrite: bool = False) -> None:
        self.path = Path(path)
        if self.path.suffix.lower() not in VIDEO_SUFFIXES:
            endings = ", ".join(VIDEO_SUFFIXES)
            raise ValueError(f"the name of video {self.path} must end in {endings}")
        if not 0 < fps < math.inf:
            raise ValueError(f"fps must be above zero, not {fps!r}")
        self.fps = fps
        self._overwrite = overwrite
        self._stack = ExitStack()
        self._scratch: Path | None = None
        self._stream: Any = None
        self.size: tuple[int, int] | None = None
        """Of the first frame. Until that is written, `fps` may change."""

    def __enter__(self) -> VideoWriter:
        self._scratch = self._stack.enter_context(new_file(self.path, self._overwrite))
        return self

    def write(self, frame: Frame) -> None:
        """Append a BGR or grey frame of the same size as the first."""
        height, width = frame.shape[:2]
        if self.size and (width, height) != self.size:
            first = "x".join(map(str, self.size))
            raise ValueError(f"a {width}x{height} frame does not fit the {first} video {self.path}")
        image: Any = as_bgr(frame)
        if width % 2 or height % 2:
            # The encoder needs even sides.
            image = cv2.copyMakeBorder(image, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE)
        with self._naming_errors():
            if self.size is None:
                self._start(image.shape[1], image.shape[0])
                self.size = width, height
            picture = av.VideoFrame.from_ndarray(image, format="bgr24").reformat(
                format=self._stream.codec_context.pix_fmt, interpolation="BICUBIC"
            )
            self._stream.container.mux(self._stream.encode(picture))

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        if error is not None:
            # Closing the file may fail too, and would hide the first error.
            with suppress(av.FFmpegError):
                self._stack.__exit__(kind, error, traceback)
            return
        with self._naming_errors(), self._stack:
            if self.size is None:
                raise ValueError(f"no frame was written to {self.path}")
            self._stream.container.mux(self._stream.encode(None))

    def _start(self, width: int, height: int) -> None:
        if self._scratch is None:
            raise RuntimeError("use VideoWriter in a `with` block")
        # Otherwise a Matroska file gets a random identifier, and two runs differ.
        output = av.open(str(self._scratch), "w", container_options={"fflags": "+bitexact"})
        container = self._stack.enter_context(output)
        jpeg = self.path.suffix.lower() == ".avi" or max(width, height) > _MPEG4_SIDE
        # MPEG-4 refuses a rate whose numerator needs more than 16 bits.
        rate = 1 / Fraction(1 / self.fps).limit_denominator(2**16 - 1)
        self._stream = container.add_stream("mjpeg" if jpeg else "mpeg4", rate)
        codec = self._stream.codec_context
        codec.width, codec.height = width, height
        codec.pix_fmt = "yuvj420p" if jpeg else "yuv420p"
        # So many bits that the finest allowed quantiser is the one in use.
        codec.bit_rate = min(round((4.5 if jpeg else 1.5) * self.fps * width * height), 2**31 - 1)
        codec.options = {"qmin": "3", "g": "12", "bt": str(codec.bit_rate), "threads": "1"}

    @contextmanager
    def _naming_errors(self) -> Iterator[None]:
        try:
            yield
        except av.FFmpegError as error:
            raise OSError(f"cannot write {self.path}: {error.strerror}") from None
